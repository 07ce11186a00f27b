//! Types, declarations and updates of variables.

use super::statement::Printer;
use crate::{
    print::Place,
    scope::{Access, Scope},
    tree::{Field, Guard, KEY_FACTOR, Operand, Operator, Scalar, Shape, Variable, VariableId},
};

impl<'a> Printer<'a> {
    fn variable(&self, id: VariableId) -> &'a Variable {
        &self.kernel.variables[id]
    }

    fn element_type(&self, id: VariableId) -> String {
        match self.variable(id).fields[..] {
            [only] => type_name(only.scalar).into(),
            _ => format!("{}_type{id}", self.name),
        }
    }

    /// The kernel's structs, with their reductions.
    pub fn types(&self) -> String {
        let mut text = String::new();
        for id in
            self.kernel.root.variables().into_iter().filter(|id| self.variable(*id).is_struct())
        {
            let each = |separator: &str, print: &dyn Fn(usize, Field) -> String| {
                let fields = self.variable(id).fields.iter().enumerate();
                Vec::from_iter(fields.map(|(index, field)| print(index, *field))).join(separator)
            };
            let name = self.element_type(id);
            let members = each(" ", &|index, it| format!("{} m{index};", type_name(it.scalar)));
            text += &format!("typedef struct {{ {members} }} {name};\n");
            if self.variable(id).commutes() {
                let combiner = each(", ", &|index, it| {
                    combine(it.operator, &format!("omp_out.m{index}"), &format!("omp_in.m{index}"))
                });
                let identity = each(", ", &|_, it| literal(it.scalar, it.identity()));
                text += &format!(
                    "#pragma omp declare reduction(merge : {name} : {combiner}) initializer(omp_priv = {{{identity}}})\n"
                );
            }
        }
        text
    }

    pub fn reduction_name(&self, id: VariableId) -> &'static str {
        match self.variable(id).fields[..] {
            [only] => symbol(only.operator),
            _ => "merge",
        }
    }

    /// The variable as a `map` or `reduction` clause names it.
    pub fn list_item(&self, id: VariableId, scope: &Scope) -> String {
        let variable = self.variable(id);
        match variable.shape {
            _ if scope.is_pointer(id, variable) => format!("v{id}[0:{}]", variable.elements()),
            Shape::Section(length) => format!("v{id}[1:{length}]"),
            _ => format!("v{id}"),
        }
    }

    fn element(&self, id: VariableId, scope: &Scope, index: &str) -> String {
        match (self.variable(id).shape, scope.variables[id].is_parameter) {
            (Shape::Single, false) => format!("v{id}"),
            (Shape::Single, true) => format!("v{id}[0]"),
            (Shape::Section(_), false) => format!("v{id}[1 + {index}]"),
            _ => format!("v{id}[{index}]"),
        }
    }

    /// Each field of one element, with its name.
    fn fields(&self, id: VariableId, scope: &Scope, index: &str) -> Vec<(Field, String)> {
        let (variable, element) = (self.variable(id), self.element(id, scope, index));
        let name = |member| {
            if variable.is_struct() { format!("{element}.m{member}") } else { element.clone() }
        };
        variable.fields.iter().enumerate().map(|(member, field)| (*field, name(member))).collect()
    }

    /// Evaluates an expression for each field of each element, whose index is `e`.
    fn for_all(&mut self, id: VariableId, scope: &Scope, print: impl Fn(Field, &str) -> String) {
        let each =
            Vec::from_iter(self.fields(id, scope, "e").iter().map(|(it, name)| print(*it, name)));
        let head = match self.variable(id).shape {
            Shape::Single => String::new(),
            _ => format!("for (int e = 0; e < {}; e++) ", self.variable(id).elements()),
        };
        self.line(format!("{head}{};", each.join(", ")));
    }

    pub fn declare(&mut self, id: VariableId, scope: &Scope) {
        let element = self.element_type(id);
        self.line(match self.variable(id).shape {
            Shape::Single => format!("{element} v{id};"),
            Shape::Array(length) => format!("{element} v{id}[{length}];"),
            Shape::Section(length) => format!("{element} v{id}[{}];", length + 1),
            Shape::Pointer(length) => format!("{element} data{id}[{length}], *v{id} = data{id};"),
        });
        self.for_all(id, scope, |it, name| {
            format!("{name} = {}", value(it.scalar, literal(it.scalar, it.initial())))
        });
        if let Some(kind) = self.variable(id).lock() {
            self.line(format!("omp_{kind}_t lock{id}[1];"));
            self.line(format!("omp_init_{kind}(lock{id});"));
        }
    }

    pub fn destroy(&mut self, id: VariableId) {
        if let Some(kind) = self.variable(id).lock() {
            self.line(format!("omp_destroy_{kind}(lock{id});"));
        }
    }

    /// The parameters that pass it to a function, each with its argument.
    pub fn parameters(&self, id: VariableId, scope: &Scope) -> Vec<(String, String)> {
        let data = (
            format!("{} *v{id}", self.element_type(id)),
            format!("&{}", self.element(id, scope, "0")),
        );
        let lock = self
            .variable(id)
            .lock()
            .map(|kind| (format!("omp_{kind}_t *lock{id}"), format!("lock{id}")));
        [data].into_iter().chain(lock).collect()
    }

    /// An expression for the variable's checksum, for which it may declare `sum`.
    pub fn checksum(&mut self, id: VariableId, scope: &Scope, sum: &str) -> String {
        let number = |field: Field, name: &str| match field.scalar {
            it if it.is_complex() => format!("(long long)(3 * __real__ {name} - __imag__ {name})"),
            it if it.is_integer() => name.into(),
            _ => format!("(long long){name}"),
        };
        if let ([only], Shape::Single) = (&self.variable(id).fields[..], self.variable(id).shape) {
            return number(*only, &format!("v{id}"));
        }
        self.line(format!("unsigned long long {sum} = 0;"));
        self.for_all(id, scope, |it, name| {
            format!("{sum} = {sum} * {KEY_FACTOR} + {}", number(it, name))
        });
        sum.into()
    }

    pub fn assign_all(&mut self, id: VariableId, place: &Place) {
        let is_single = self.variable(id).shape == Shape::Single;
        let key = if is_single { place.key.clone() } else { format!("({} + e)", place.key) };
        self.for_all(id, &place.scope, |it, name| format!("{name} = {}", operand(it, &key)));
    }

    pub fn update(&mut self, id: VariableId, salt: u32, place: &Place) {
        let (variable, key) = (self.variable(id), format!("({} + {salt})", place.key));
        let guard =
            variable.guard.filter(|_| place.scope.variables[id].access != Access::Exclusive);
        let mut updates = Vec::new();
        for (field, name) in
            self.fields(id, &place.scope, &format!("{key} % {}", variable.elements()))
        {
            let mut new = operand(field, &key);
            let compares = matches!(field.operator, Operator::Min | Operator::Max);
            if compares {
                let temporary = format!("x{salt}_{}", updates.len());
                self.line(format!("{} {temporary} = {new};", type_name(field.scalar)));
                new = temporary;
            }
            updates.push((compares, combine(field.operator, &name, &new) + ";"));
        }
        let all = Vec::from_iter(updates.iter().map(|(_, text)| text.as_str())).join(" ");
        match guard {
            None => self.line(all),
            Some(Guard::Atomic | Guard::SeqCstAtomic) => {
                let order = if guard == Some(Guard::Atomic) { "" } else { " seq_cst" };
                for (compares, update) in updates {
                    self.pragma(format!("atomic{}{order}", if compares { " compare" } else { "" }));
                    self.line(update);
                }
            }
            Some(Guard::Critical | Guard::NamedCritical) => {
                let is_named = guard == Some(Guard::NamedCritical);
                self.pragma(if is_named {
                    format!("critical(name{id})")
                } else {
                    "critical".into()
                });
                self.line(format!("{{ {all} }}"));
            }
            Some(Guard::Lock) => {
                self.line(format!("omp_set_lock(lock{id});"));
                self.line(all);
                self.line(format!("omp_unset_lock(lock{id});"));
            }
            Some(Guard::NestLock) => {
                self.line(format!("omp_set_nest_lock(lock{id}), omp_set_nest_lock(lock{id});"));
                self.line(format!("omp_unset_nest_lock(lock{id});"));
                self.line(all);
                self.line(format!("omp_unset_nest_lock(lock{id});"));
            }
            Some(Guard::PolledLock) => {
                self.line("for (volatile int done = 0; !done;)");
                self.line(format!(
                    "  if (omp_test_lock(lock{id})) {{ {all} done = 1; omp_unset_lock(lock{id}); }}"
                ));
            }
        }
    }
}

pub fn type_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::I8 => "signed char",
        Scalar::U8 => "unsigned char",
        Scalar::I16 => "short",
        Scalar::U16 => "unsigned short",
        Scalar::I32 => "int",
        Scalar::U32 => "unsigned",
        Scalar::I64 => "long",
        Scalar::U64 => "unsigned long",
        Scalar::F16 => "_Float16",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
        Scalar::ComplexF32 => "float _Complex",
        Scalar::ComplexF64 => "double _Complex",
    }
}

pub fn literal(scalar: Scalar, value: i128) -> String {
    match scalar {
        Scalar::U32 => format!("{value}u"),
        Scalar::I64 => format!("{value}l"),
        Scalar::U64 => format!("{value}ul"),
        _ => value.to_string(),
    }
}

/// What a variable holds when its value is the integer `number`.
fn value(scalar: Scalar, number: String) -> String {
    match scalar {
        Scalar::ComplexF32 => format!("{number} * __builtin_complex(1.0f, 2.0f)"),
        Scalar::ComplexF64 => format!("{number} * __builtin_complex(1.0, 2.0)"),
        _ => number,
    }
}

fn operand(field: Field, key: &str) -> String {
    let number = match field.operand() {
        Operand::Small { modulus, bias, scale: 1 } => format!("(int)({key} % {modulus}) - {bias}"),
        Operand::Small { modulus, bias, scale } => {
            format!("((int)({key} % {modulus}) - {bias}) * {scale}")
        }
        Operand::Odd => format!("{key} | 1"),
        Operand::Sign => format!("{key} % 2 ? -1 : 1"),
        Operand::Bit { bits, is_inverted: false } => format!("1ul << {key} % {bits}"),
        Operand::Bit { bits, is_inverted: true } => format!("~(1ul << {key} % {bits})"),
        Operand::Divides { modulus, is_inverted } => {
            format!("{key} % {modulus} {} 0", if is_inverted { "!=" } else { "==" })
        }
    };
    let real = type_name(field.scalar).trim_end_matches(" _Complex");
    value(field.scalar, format!("({real})({number})"))
}

fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "+",
        Operator::Multiply => "*",
        Operator::Min => "min",
        Operator::Max => "max",
        Operator::And => "&",
        Operator::Or => "|",
        Operator::Xor => "^",
        Operator::LogicalAnd => "&&",
        Operator::LogicalOr => "||",
        Operator::Assign | Operator::Chain => "",
    }
}

/// An expression that applies `operator` to `old`, in a form that `atomic` takes if there is one.
fn combine(operator: Operator, old: &str, new: &str) -> String {
    match operator {
        Operator::Min => format!("{old} = {new} < {old} ? {new} : {old}"),
        Operator::Max => format!("{old} = {new} > {old} ? {new} : {old}"),
        Operator::LogicalAnd | Operator::LogicalOr => {
            format!("{old} = {old} {} {new}", symbol(operator))
        }
        Operator::Chain => format!("{old} = {old} * 3 + {new}"),
        _ => format!("{old} {}= {new}", symbol(operator)),
    }
}
