//! Types, declarations and updates of variables.

use super::statement::{Printer, cut};
use crate::{
    print::Place,
    scope::Access,
    tree::{Field, Guard, Operand, Operator, Scalar, Shape, VariableId},
};

impl Printer<'_> {
    pub fn field(&self, id: VariableId) -> Field {
        self.kernel.variables[id].fields[0]
    }

    fn element(&self, id: VariableId, index: &str) -> String {
        let is_single = self.kernel.variables[id].shape == Shape::Single;
        if is_single { format!("v{id}") } else { format!("v{id}({index})") }
    }

    /// The type and the name of the variable, and of its lock.
    pub fn parts(&self, id: VariableId) -> Vec<(String, String)> {
        let (variable, Field { scalar, operator }) = (&self.kernel.variables[id], self.field(id));
        let name = match scalar {
            _ if operator.is_logical() => "logical",
            _ if scalar.is_integer() => "integer",
            _ if scalar.is_complex() => "complex",
            _ => "real",
        };
        let shape = match variable.shape {
            Shape::Single => String::new(),
            _ => format!(", dimension(0:{})", variable.elements() - 1),
        };
        let data = (format!("{name}({}){shape}", kind(scalar)), format!("v{id}"));
        let lock =
            variable.lock().map(|it| (format!("integer(omp_{it}_kind)"), format!("lock{id}")));
        [data].into_iter().chain(lock).collect()
    }

    /// Gives it its first value. Several places of a procedure may do that for one variable.
    pub fn create(&mut self, id: VariableId) {
        for (kind, name) in self.parts(id) {
            if !self.is_declared(&format!("{kind} :: {name}")) {
                self.declare(&kind, &name);
            } else {
                // Even if a construct further out will name it too: its copy is shared in here.
                self.current.temporaries.push(name);
            }
        }
        let field = self.field(id);
        self.line(format!("v{id} = {}", value(field, &literal(Scalar::I64, field.initial()))));
        self.lock_routine("init", id);
    }

    pub fn destroy(&mut self, id: VariableId) {
        self.lock_routine("destroy", id);
    }

    fn lock_routine(&mut self, verb: &str, id: VariableId) {
        if let Some(kind) = self.kernel.variables[id].lock() {
            self.line(format!("call omp_{verb}_{kind}(lock{id})"));
        }
    }

    /// One element as an `integer(8)`.
    pub fn number(&self, id: VariableId, index: &str) -> String {
        let (field, name) = (self.field(id), self.element(id, index));
        match field.scalar {
            _ if field.operator.is_logical() => format!("merge(1_8, 0_8, {name})"),
            it if it.is_complex() => format!("int(3 * real({name}) - aimag({name}), 8)"),
            _ => format!("int({name}, 8)"),
        }
    }

    pub fn assign_all(&mut self, id: VariableId, place: &Place) {
        for index in 0..self.kernel.variables[id].elements() {
            let new = operand(self.field(id), &cut(&format!("{} + {index}", place.key)));
            self.line(format!("{} = {new}", self.element(id, &index.to_string())));
        }
    }

    pub fn update(&mut self, id: VariableId, salt: u32, place: &Place) {
        let (variable, field) = (&self.kernel.variables[id], self.field(id));
        let key = cut(&format!("{} + {salt}", place.key));
        let old = self.element(id, &format!("mod({key}, {}_8)", variable.elements()));
        let (new, symbol) = (operand(field, &key), symbol(field.operator));
        let update = match field.operator {
            Operator::Assign => format!("{old} = {new}"),
            Operator::Chain => format!("{old} = {}", cut(&format!("{old} * 3 + {new}"))),
            _ if symbol.starts_with(char::is_alphabetic) => {
                format!("{old} = {symbol}({old}, {new})")
            }
            _ => format!("{old} = {old} {symbol} {new}"),
        };
        match variable.guard.filter(|_| place.scope.variables[id].access != Access::Exclusive) {
            None => self.line(update),
            Some(guard @ (Guard::Atomic | Guard::SeqCstAtomic)) => {
                self.omp(if guard == Guard::Atomic { "atomic" } else { "atomic seq_cst" });
                self.line(update);
            }
            Some(guard @ (Guard::Critical | Guard::NamedCritical)) => {
                let name = if guard == Guard::Critical { "" } else { &format!(" (name{id})") };
                self.open(format!("!$omp critical{name}"));
                self.line(update);
                self.close(format!("!$omp end critical{name}"));
            }
            Some(guard @ (Guard::Lock | Guard::NestLock)) => {
                let verbs = ["set", "set", "unset"];
                let count = if guard == Guard::Lock { 1 } else { verbs.len() };
                verbs[..count].iter().for_each(|verb| self.lock_routine(verb, id));
                self.line(update);
                self.lock_routine("unset", id);
            }
            Some(Guard::PolledLock) => {
                self.declare("logical, volatile", &format!("done{salt}"));
                self.line(format!("done{salt} = .false."));
                self.open(format!("do while (.not. done{salt})"));
                self.open(format!("if (omp_test_lock(lock{id})) then"));
                self.line(update);
                self.line(format!("done{salt} = .true."));
                self.lock_routine("unset", id);
                self.close("end if");
                self.close("end do");
            }
        }
    }
}

/// An unsigned value is held in a wider integer, as a key is.
pub fn kind(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::U32 => 8,
        _ => scalar.bits() / if scalar.is_complex() { 16 } else { 8 },
    }
}

pub fn literal(scalar: Scalar, value: i128) -> String {
    let text =
        if scalar == Scalar::I32 { value.to_string() } else { format!("{value}_{}", kind(scalar)) };
    if value < 0 { format!("({text})") } else { text }
}

/// What a variable holds when its value is the `integer(8)` `number`.
fn value(Field { scalar, operator }: Field, number: &str) -> String {
    let kind = kind(scalar);
    match scalar {
        _ if operator.is_logical() => format!("logical({number} /= 0, {kind})"),
        Scalar::U32 => cut(number),
        _ if scalar.is_integer() => format!("int({number}, {kind})"),
        _ if scalar.is_complex() => format!("cmplx({number}, 2 * ({number}), {kind})"),
        _ => format!("real({number}, {kind})"),
    }
}

fn operand(field: Field, key: &str) -> String {
    let number = match field.operand() {
        Operand::Small { modulus, bias, scale } => {
            format!("(mod({key}, {modulus}_8) - {bias}) * {scale}_8")
        }
        Operand::Odd => format!("ior({key}, 1_8)"),
        Operand::Sign => format!("1 - 2 * mod({key}, 2_8)"),
        Operand::Bit { bits, is_inverted: false } => format!("ibset(0_8, mod({key}, {bits}_8))"),
        Operand::Bit { bits, is_inverted: true } => format!("ibclr(-1_8, mod({key}, {bits}_8))"),
        Operand::Divides { modulus, is_inverted } => {
            format!(
                "merge(1_8, 0_8, mod({key}, {modulus}_8) {} 0)",
                if is_inverted { "/=" } else { "==" }
            )
        }
    };
    value(field, &number)
}

pub fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "+",
        Operator::Multiply => "*",
        Operator::Min => "min",
        Operator::Max => "max",
        Operator::And => "iand",
        Operator::Or => "ior",
        Operator::Xor => "ieor",
        Operator::LogicalAnd => ".and.",
        Operator::LogicalOr => ".or.",
        Operator::Assign | Operator::Chain => "",
    }
}
