//! Walks a module, and numbers what it meets.

use std::collections::HashMap;

use llvm::ir::{self, Ir, Slot, TypeKind};

use super::{Function, Global, Location, Parameter, Passing, Program, Shape, Type, TypeId};
use crate::{arithmetic::FloatFormat, device::Scope};

const SCOPES: [(&str, Scope); 7] = [
    ("singlethread", Scope::Thread),
    ("wavefront", Scope::Warp),
    ("workgroup", Scope::Team),
    ("block", Scope::Team),
    // Every team of an OpenMP kernel is a cluster of its own.
    ("cluster", Scope::Team),
    ("agent", Scope::Device),
    ("device", Scope::Device),
];

pub(super) struct Reader<'m> {
    pub module: Ir<'m>,
    pub reads_marks: bool,
    pub program: Program,
    types: HashMap<ir::Type<'m>, TypeId>,
    locations: HashMap<ir::Location<'m>, usize>,
    pub constants: HashMap<ir::Value<'m>, usize>,
    /// Globals and functions, each by its index in its own list.
    pub symbols: HashMap<ir::Value<'m>, usize>,
    /// The values and the blocks of the function being read.
    pub locals: HashMap<ir::Value<'m>, usize>,
    pub blocks: HashMap<ir::Block<'m>, usize>,
    pub scopes: HashMap<u32, Scope>,
}

impl Program {
    /// Copies a module out of LLVM.
    pub fn read(module: &llvm::Module, reads_marks: bool) -> Self {
        let module = module.ir();
        let (globals, functions) = (module.variables(), module.functions());
        let scopes = SCOPES.iter().flat_map(|&(name, scope)| {
            [name, &format!("{name}-one-as")].map(|name| (module.scope_id(name), scope))
        });
        let mut reader = Reader {
            module,
            reads_marks,
            program: Self::default(),
            types: HashMap::new(),
            locations: HashMap::new(),
            constants: HashMap::new(),
            symbols: (globals.iter().copied().zip(0..))
                .chain(functions.iter().map(|function| **function).zip(0..))
                .collect(),
            locals: HashMap::new(),
            blocks: HashMap::new(),
            scopes: scopes.collect(),
        };
        reader.program.globals = globals.iter().map(|&global| reader.global(global)).collect();
        reader.program.functions = functions.iter().map(|&each| reader.function(each)).collect();
        reader.program
    }
}

impl<'m> Reader<'m> {
    fn global(&mut self, global: ir::Value<'m>) -> Global {
        let ty = self.ty(global.value_type());
        Global {
            name: global.name(),
            ty,
            space: global.ty().address_space().unwrap_or(0),
            alignment: global.alignment().max(self.program.types[ty].alignment),
            is_constant: global.is_constant_variable(),
            initializer: global.initializer().map(|value| self.operand(value)),
            fixed_address: self.module.metadata_number(global, "absolute_symbol"),
        }
    }

    fn function(&mut self, function: ir::Function<'m>) -> Function {
        let (parameters, blocks) = (function.parameters(), function.blocks());
        let instructions = function.instructions();
        self.locals =
            parameters.iter().copied().chain(instructions.iter().copied()).zip(0..).collect();
        self.blocks = blocks.iter().copied().zip(0..).collect();

        let has_debug_information = function.has_subprogram();
        let fixed_shared_bytes = function.string_attribute("amdgpu-lds-size");
        let table_row = self.module.metadata_number(*function, "llvm.amdgcn.lds.kernel.id");
        Function {
            name: function.name(),
            parameters: (parameters.iter().enumerate())
                .map(|(index, parameter)| Parameter {
                    ty: self.ty(parameter.ty()),
                    passing: self.passing(*function, index),
                })
                .collect(),
            is_kernel: function.is_kernel(),
            is_variadic: function.value_type().signature().is_some_and(|it| it.is_variadic),
            is_aligned_barrier: (function.string_attribute("llvm.assume"))
                .is_some_and(|list| list.split(',').any(|name| name == "ompx_aligned_barrier")),
            flushes_floats: function.flushes_floats(),
            fixed_teams: (function.string_attribute("omp_target_num_teams"))
                .and_then(|count| count.parse().ok())
                .filter(|&count| count > 1),
            fixed_shared_bytes: fixed_shared_bytes
                .and_then(|range| range.split(',').next()?.parse().ok())
                .unwrap_or(0),
            lds_kernel_id: table_row.unwrap_or(0),
            variables: (instructions.iter().filter(|_| has_debug_information))
                .flat_map(|&each| self.module.declared_before(each))
                .filter_map(|(address, name)| {
                    let is_cast = address.opcode() == Some(ir::Opcode::AddrSpaceCast);
                    let object = if is_cast { address.operand(0) } else { address };
                    Some((*self.locals.get(&object)?, name.into()))
                })
                .collect(),
            blocks: (blocks.iter())
                .map(|block| {
                    block.instructions().into_iter().map(|each| self.instruction(each)).collect()
                })
                .collect(),
        }
    }

    pub fn passing(&mut self, function_or_call: ir::Value<'m>, index: usize) -> Passing {
        let mut pointee = |name| {
            let ty = self.ty(function_or_call.attribute_type(Slot::Parameter(index), name)?);
            let alignment = function_or_call.attribute_number(Slot::Parameter(index), "align");
            Some((ty, alignment.unwrap_or(self.program.types[ty].alignment)))
        };
        match (pointee("byval"), pointee("byref")) {
            (Some((ty, alignment)), _) => Passing::Copied { ty, alignment },
            (_, Some((ty, alignment))) => Passing::InPlace { ty, alignment },
            _ => Passing::Direct,
        }
    }

    pub fn ty(&mut self, ty: ir::Type<'m>) -> TypeId {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let measure = || (self.module.size_of(ty), self.module.alignment_of(ty));
        let (size, alignment) = if ty.is_sized() { measure() } else { (0, 1) };
        let shape = match ty.kind() {
            TypeKind::Void | TypeKind::Metadata => Shape::Void,
            TypeKind::Integer { bits } => Shape::Integer { bits },
            TypeKind::Half => Shape::Float(FloatFormat::Half),
            TypeKind::BFloat => Shape::Float(FloatFormat::BFloat),
            TypeKind::Float => Shape::Float(FloatFormat::Single),
            TypeKind::Double => Shape::Float(FloatFormat::Double),
            TypeKind::Pointer { address_space } if size <= 8 => {
                Shape::Pointer { space: address_space, bits: size as u32 * 8 }
            }
            TypeKind::Vector { element, length } => {
                Shape::Vector { element: self.ty(element), length: length as usize }
            }
            TypeKind::Array { element, length } => {
                Shape::Array { element: self.ty(element), length: length as usize }
            }
            TypeKind::Struct if ty.is_sized() => {
                let fields = self.module.fields(ty).into_iter();
                Shape::Struct(fields.map(|(offset, field)| (offset, self.ty(field))).collect())
            }
            _ => Shape::Other(ty.to_string()),
        };
        self.program.types.push(Type { shape, size, alignment });
        *self.types.entry(ty).or_insert(self.program.types.len() - 1)
    }

    pub fn location(&mut self, location: ir::Location<'m>) -> usize {
        if let Some(&known) = self.locations.get(&location) {
            return known;
        }
        let (line, column) = location.line_and_column();
        let inlined_at = location.inlined_at().map(|caller| self.location(caller));
        self.program.locations.push(Location {
            function: self.module.function_at(location).unwrap_or_default(),
            file: location.file(),
            folder: location.folder(),
            line,
            column,
            inlined_at,
        });
        *self.locations.entry(location).or_insert(self.program.locations.len() - 1)
    }
}
