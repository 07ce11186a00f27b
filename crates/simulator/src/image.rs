//! Loads a device image: finds its IR, gives its variables addresses, and decodes its functions.

use std::collections::HashMap;

use crate::plain::{
    Constant, Function, Global, Instruction, Operand, Operation, Parameter, Passing, Program,
    Shape, Type, Value,
};
use object::{Object, ObjectSection, ObjectSymbol};
use targets::{Arch, Family};

use crate::{
    Error,
    code::Code,
    decode::{Constants, Types, decode},
    lanes::low_bits,
    memory::{
        GlobalMemory, Owner, RED_ZONE, SHARED_WINDOW, SharedLayout, value_of, window_of_space,
    },
};

pub struct Module {
    pub code: Code,
    pub shared: SharedLayout,
    pub kernels: Vec<Kernel>,
    /// The address and the size of each variable in global memory.
    variables: HashMap<String, (u64, u64)>,
}

pub struct Kernel {
    pub routine: usize,
    /// How each register of the parameters comes out of the argument buffer.
    parameters: Vec<Source>,
    pub argument_bytes: u64,
    pub fixed_shared_bytes: u64,
    pub shared_table_row: u64,
}

enum Source {
    Value { offset: u64, bits: u32 },
    Address { offset: u64 },
}

/// The IR that `-lto-embed-bitcode=optimized` leaves in a code object or a cubin.
pub fn embedded_ir(image: &[u8]) -> Option<&[u8]> {
    let file = object::File::parse(image).ok()?;
    if let Some(section) = file.section_by_name(".llvmbc") {
        return section.data().ok();
    }
    let symbol = file.symbol_by_name("llvm_$_embedded_$_module")?;
    let section = file.section_by_index(symbol.section_index()?).ok()?;
    section.data_range(symbol.address(), symbol.size()).ok()?
}

/// The kernels that an image has machine code for, by the environment that OpenMP gives each.
pub fn kernel_names(image: &[u8]) -> Vec<String> {
    let file = object::File::parse(image).ok();
    let symbols = file.iter().flat_map(|file| file.symbols());
    let names = symbols
        .filter_map(|it| Some(it.name().ok()?.strip_suffix("_kernel_environment")?.to_owned()));
    names.collect()
}

impl Module {
    pub fn load(ir: &[u8], arch: Arch, memory: &mut GlobalMemory) -> Result<Self, Error> {
        let context = llvm::Context::new();
        let mut program = Program::read(&context.parse("the program's device code", ir)?);
        add_structor_kernels(&mut program, arch.family);

        let (shared, mut addresses) = lay_out_shared(&program);
        let mut variables = HashMap::new();
        let in_global_memory = |global: &Global| {
            window_of_space(global.space) == 0
                && global.initializer.is_some()
                && !["llvm.used", "llvm.compiler.used"].contains(&&*global.name)
        };
        for (global, address) in program.globals.iter().zip(&mut addresses) {
            if in_global_memory(global) {
                let owner = if global.is_constant { Owner::Constant } else { Owner::Variable };
                let bytes = program.size(global.ty);
                let start = (memory.allocate(
                    bytes,
                    global.alignment.max(16),
                    owner,
                    Some(&global.name),
                ))
                .ok_or_else(|| Error::Variable(global.name.clone(), "does not fit".into()))?;
                variables.insert(global.name.clone(), (start, bytes));
                *address = Some(start);
            }
        }
        let constants = Constants { program: &program, arch, addresses: &addresses };
        for (global, address) in program.globals.iter().zip(&addresses) {
            if let (true, Some(value), Some(start)) =
                (in_global_memory(global), global.initializer, *address)
            {
                (constants.write(value, start, &mut |at, bytes| memory.arena.write_all(at, bytes)))
                    .map_err(|part| {
                        Error::Variable(global.name.clone(), format!("holds {part}"))
                    })?;
            }
        }

        let mut code = decode(&constants);
        let kernels = program.functions.iter().enumerate().filter(|(_, each)| each.is_kernel);
        let kernels = kernels.map(|(routine, _)| Kernel::new(&program, routine)).collect();
        code.locations = program.locations;
        Ok(Self { code, shared, kernels, variables })
    }

    pub fn kernel(&self, name: &str) -> Option<usize> {
        self.kernels.iter().position(|kernel| self.code.routines[kernel.routine].name == name)
    }

    pub fn uses_rpc(&self) -> bool {
        self.variables.contains_key("__llvm_rpc_client")
    }

    pub fn variable(&self, name: &str, memory: &mut GlobalMemory) -> Option<(u64, u64)> {
        // NVPTX's code generator adds these for libomptarget to list the constructors in.
        let is_list = name.starts_with("__init_array_") || name.starts_with("__fini_array_");
        let unused = || Some((memory.allocate(8, 8, Owner::Variable, Some(name))?, 8));
        self.variables.get(name).copied().or_else(|| is_list.then(unused)?)
    }
}

impl Kernel {
    fn new(program: &Program, routine: usize) -> Self {
        let function = &program.functions[routine];
        let (mut parameters, mut end) = (Vec::new(), 0u64);
        for &Parameter { ty, passing } in &function.parameters {
            let (stored, alignment) = match passing {
                Passing::Direct => (ty, program.types[ty].alignment),
                Passing::Copied { ty, alignment } | Passing::InPlace { ty, alignment } => {
                    (ty, alignment)
                }
            };
            let start = end.next_multiple_of(alignment);
            end = start + program.size(stored);
            parameters.extend(program.leaves(ty).iter().flatten().map(|leaf| match passing {
                Passing::Direct => Source::Value { offset: start + leaf.offset, bits: leaf.bits },
                _ => Source::Address { offset: start },
            }));
        }
        let Function { fixed_shared_bytes, shared_table_row, .. } = *function;
        Self { routine, parameters, argument_bytes: end, fixed_shared_bytes, shared_table_row }
    }

    /// The first registers of each thread, from arguments that lie at `address`.
    pub fn parameters(&self, arguments: &[u8], address: u64) -> Vec<u64> {
        let value = |source: &Source| match *source {
            Source::Address { offset } => address + offset,
            Source::Value { offset, bits } => {
                value_of(&arguments[offset as usize..][..bits.div_ceil(8) as usize])
                    & low_bits(bits)
            }
        };
        self.parameters.iter().map(value).collect()
    }
}

/// Variables with fixed addresses keep them, the others follow apart, and every variable of
/// unknown size is the dynamic memory at the end.
fn lay_out_shared(program: &Program) -> (SharedLayout, Vec<Option<u64>>) {
    let mut layout = SharedLayout::default();
    let mut end = program.functions.iter().map(|each| each.fixed_shared_bytes).max().unwrap_or(0);
    let is_shared = |global: &Global| window_of_space(global.space) == SHARED_WINDOW;
    let is_dynamic = |global: &Global| global.initializer.is_none() && is_shared(global);
    let place = |global: &Global| {
        (is_shared(global) && !is_dynamic(global)).then(|| {
            global.fixed_address.unwrap_or_else(|| {
                let start = (end + RED_ZONE).next_multiple_of(global.alignment);
                end = start + program.size(global.ty);
                layout.variables.push((start..end, format!("`{}`", global.name)));
                start
            })
        })
    };
    let mut addresses: Vec<_> = program.globals.iter().map(place).collect();
    layout.dynamic_start = (end + RED_ZONE).next_multiple_of(256);
    for (_, address) in program.globals.iter().zip(&mut addresses).filter(|(g, _)| is_dynamic(g)) {
        *address = Some(layout.dynamic_start);
    }
    (layout, addresses)
}

/// Adds the kernels that run global constructors and destructors, as code generation does.
fn add_structor_kernels(program: &mut Program, family: Family) {
    let ty = program.types.len();
    program.types.push(Type { shape: Shape::Void, size: 0, alignment: 1 });
    for (list, ending) in [("llvm.global_ctors", "init"), ("llvm.global_dtors", "fini")] {
        let name = match family {
            Family::Amdgpu => format!("amdgcn.device.{ending}"),
            Family::Nvptx => format!("nvptx$device${ending}"),
        };
        let mut callees = structors(program, list);
        if ending == "fini" {
            callees.reverse();
        }
        let instruction =
            |operation, operands| Instruction { operation, ty, operands, location: None };
        let call = || Operation::Call { passing: Vec::new(), fixed_arguments: None };
        let mut block: Vec<_> =
            callees.into_iter().map(|each| instruction(call(), vec![each])).collect();
        block.push(instruction(Operation::Return, Vec::new()));
        // With no kernel of their own to go by, they get the largest kernel's shared memory.
        let fixed_shared_bytes = program.functions.iter().map(|each| each.fixed_shared_bytes).max();
        program.functions.push(Function {
            name,
            is_kernel: true,
            fixed_shared_bytes: fixed_shared_bytes.unwrap_or(0),
            blocks: vec![block],
            ..Function::default()
        });
    }
}

/// The functions of `llvm.global_ctors` or its like, in order of priority.
fn structors(program: &Program, list: &str) -> Vec<Operand> {
    let constant = |operand: Operand| match operand.value {
        Value::Constant(index) => program.constants.get(index),
        Value::Local(_) => None,
    };
    let parts = |operand| match constant(operand) {
        Some(Constant::Aggregate(parts)) => parts.as_slice(),
        _ => &[],
    };
    let list = program.globals.iter().find(|global| global.name == list);
    let entries = list.and_then(|list| list.initializer).map_or(&[][..], parts);
    let mut entries: Vec<_> =
        entries.iter().flat_map(|&entry| parts(entry).first_chunk()).collect();
    entries.sort_by_key(|[priority, _]| match constant(*priority) {
        Some(Constant::Bytes(bytes)) => value_of(bytes),
        _ => 0,
    });
    entries.into_iter().map(|&[_, function]| function).collect()
}
