//! Walks a module, and numbers what it meets.

use std::collections::HashMap;

use inkwell::llvm_sys::{LLVMCallConv, LLVMTypeKind::*};

use super::{
    FloatFormat, Function, Global, Location, Parameter, Passing, Program, Scope, Shape, Type,
    TypeId,
    handle::{LocationHandle, ModuleHandle, TypeHandle, ValueHandle},
};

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
    module: ModuleHandle<'m>,
    pub program: Program,
    types: HashMap<TypeHandle<'m>, TypeId>,
    locations: HashMap<LocationHandle<'m>, usize>,
    pub constants: HashMap<ValueHandle<'m>, usize>,
    /// Globals and functions, each by its index in its own list.
    pub symbols: HashMap<ValueHandle<'m>, usize>,
    /// The values and the blocks of the function being read.
    pub locals: HashMap<ValueHandle<'m>, usize>,
    pub scopes: HashMap<u32, Scope>,
}

impl Program {
    /// Copies a module out of LLVM.
    pub fn read(module: &crate::Module) -> Self {
        let module = ModuleHandle::new(module.raw());
        let (globals, functions) = (module.globals(), module.functions());
        let scopes = SCOPES.iter().flat_map(|&(name, scope)| {
            [name, &format!("{name}-one-as")].map(|name| (module.scope_id(name), scope))
        });
        let mut reader = Reader {
            module,
            program: Self::default(),
            types: HashMap::new(),
            locations: HashMap::new(),
            constants: HashMap::new(),
            symbols: [&globals, &functions]
                .into_iter()
                .flat_map(|list| list.iter().copied().zip(0..))
                .collect(),
            locals: HashMap::new(),
            scopes: scopes.collect(),
        };
        reader.program.globals = globals.iter().map(|&global| reader.global(global)).collect();
        reader.program.functions = functions.iter().map(|&each| reader.function(each)).collect();
        reader.program
    }
}

impl<'m> Reader<'m> {
    fn global(&mut self, global: ValueHandle<'m>) -> Global {
        let ty = self.ty(global.subject_type());
        Global {
            name: global.name(),
            ty,
            space: global.ty().number() as u32,
            alignment: global.alignment().max(self.program.types[ty].alignment),
            is_constant: global.is_constant_global() != 0,
            initializer: global.operands().first().map(|&value| self.operand(value)),
            fixed_address: self.module.metadata_number(global, "absolute_symbol"),
        }
    }

    fn function(&mut self, function: ValueHandle<'m>) -> Function {
        let (parameters, blocks) = (function.parameters(), function.blocks());
        let instructions = blocks.iter().flat_map(|(_, instructions)| instructions);
        self.locals = parameters.iter().chain(instructions).copied().zip(0..).collect();
        self.locals.extend(blocks.iter().map(|(block, _)| *block).zip(0..));

        let kernels = [LLVMCallConv::LLVMAMDGPUKERNELCallConv, LLVMCallConv::LLVMPTXKernelCallConv];
        let fixed_shared_bytes = function.function_attribute("amdgpu-lds-size");
        let table_row = self.module.metadata_number(function, "llvm.amdgcn.lds.kernel.id");
        Function {
            name: function.name(),
            parameters: (parameters.iter().enumerate())
                .map(|(index, parameter)| Parameter {
                    ty: self.ty(parameter.ty()),
                    passing: self.passing(function, index),
                })
                .collect(),
            is_kernel: kernels.map(|kind| kind as u32).contains(&function.calling_convention()),
            is_variadic: function.subject_type().fixed_parameters().is_some(),
            is_aligned_barrier: (function.function_attribute("llvm.assume"))
                .is_some_and(|list| list.split(',').any(|name| name == "ompx_aligned_barrier")),
            fixed_shared_bytes: fixed_shared_bytes
                .and_then(|range| range.split(',').next()?.parse().ok())
                .unwrap_or(0),
            shared_table_row: table_row.unwrap_or(0),
            blocks: (blocks.iter())
                .map(|(_, block)| block.iter().map(|&each| self.instruction(each)).collect())
                .collect(),
        }
    }

    pub fn passing(&mut self, function_or_call: ValueHandle<'m>, index: usize) -> Passing {
        let mut pointee = |name| {
            let (ty, alignment) = function_or_call.pointee(index, name)?;
            let ty = self.ty(ty);
            Some((ty, alignment.unwrap_or(self.program.types[ty].alignment)))
        };
        match (pointee("byval"), pointee("byref")) {
            (Some((ty, alignment)), _) => Passing::Copied { ty, alignment },
            (_, Some((ty, alignment))) => Passing::InPlace { ty, alignment },
            _ => Passing::Direct,
        }
    }

    pub fn ty(&mut self, ty: TypeHandle<'m>) -> TypeId {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let measured = self.module.measure(ty);
        let (size, alignment) = measured.unwrap_or((0, 1));
        let length = ty.number() as usize;
        let shape = match ty.kind() {
            LLVMVoidTypeKind | LLVMMetadataTypeKind => Shape::Void,
            LLVMIntegerTypeKind => Shape::Integer { bits: ty.number() as u32 },
            LLVMHalfTypeKind => Shape::Float(FloatFormat::Half),
            LLVMBFloatTypeKind => Shape::Float(FloatFormat::BFloat),
            LLVMFloatTypeKind => Shape::Float(FloatFormat::Single),
            LLVMDoubleTypeKind => Shape::Float(FloatFormat::Double),
            LLVMPointerTypeKind if size <= 8 => {
                Shape::Pointer { space: ty.number() as u32, bits: size as u32 * 8 }
            }
            LLVMVectorTypeKind => Shape::Vector { element: self.ty(ty.element()), length },
            LLVMArrayTypeKind => Shape::Array { element: self.ty(ty.element()), length },
            LLVMStructTypeKind if measured.is_some() => {
                let fields = self.module.fields(ty).into_iter();
                Shape::Struct(fields.map(|(offset, field)| (offset, self.ty(field))).collect())
            }
            _ => Shape::Other(ty.print()),
        };
        self.program.types.push(Type { shape, size, alignment });
        *self.types.entry(ty).or_insert(self.program.types.len() - 1)
    }

    pub fn location(&mut self, location: LocationHandle<'m>) -> usize {
        if let Some(&known) = self.locations.get(&location) {
            return known;
        }
        let (line, column) = location.line_and_column();
        let inlined_at = location.inlined_at().map(|caller| self.location(caller));
        self.program.locations.push(Location { file: location.file(), line, column, inlined_at });
        *self.locations.entry(location).or_insert(self.program.locations.len() - 1)
    }
}
