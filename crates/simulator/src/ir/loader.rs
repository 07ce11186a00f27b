//! Loads a device image: finds its IR, gives its variables addresses, and decodes its functions.

use std::{collections::HashMap, rc::Rc};

use targets::Arch;

use super::{
    decode::{Constants, Types, decode},
    execute::{Entry, Interpreter, Parameter, SpareRegisters},
    image::{EMBED_FLAGS, embedded_ir, kernel_names},
    plain::{self, Global, Passing, Program},
    structors::add_structor_kernels,
    unsupported::Unsupported,
};
use crate::{
    device::{
        Executor, Kernel, Module,
        memory::{GlobalMemory, Owner, RED_ZONE, SHARED_WINDOW, SharedLayout, window_of_space},
    },
    names::variable_name,
    options::Options,
};

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(
        "the program's device code has no embedded IR, which is what the simulator runs; build it \
         with `devicertl cc`, or add `{}` to its compile and link commands",
        EMBED_FLAGS.join(" ")
    )]
    NoEmbeddedIr,
    #[error(
        "the program has only machine code for kernel `{0}`; compile its source with `devicertl cc`, \
         or, in C and C++, with `-foffload-lto`"
    )]
    KernelWithoutIr(String),
    #[error(transparent)]
    Ir(#[from] llvm::Error),
    #[error("the device variable `{0}` does not fit")]
    VariableTooLarge(String),
    #[error("the device variable `{0}` holds {1}")]
    Initializer(String, Unsupported),
}

pub struct Loader {
    arch: Arch,
    /// Whether a profile or the check of maps will ask for the facts of instructions.
    wants_facts: bool,
    spare_registers: SpareRegisters,
}

impl Loader {
    pub fn new(options: &Options) -> Self {
        Self {
            arch: options.arch,
            wants_facts: options.profile || options.check_maps,
            spare_registers: SpareRegisters::default(),
        }
    }

    pub fn load(
        &self,
        image: &[u8],
        memory: &mut GlobalMemory,
    ) -> Result<(Module, Rc<dyn Executor>), LoadError> {
        let (arch, ir) = (self.arch, embedded_ir(image).ok_or(LoadError::NoEmbeddedIr)?);
        let context = llvm::Context::new();
        let mut program =
            Program::read(&context.parse("the program's device code", ir)?, self.wants_facts);
        add_structor_kernels(&mut program, &arch.capabilities().structor_kernels);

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
                    global.alignment.max(32),
                    owner,
                    Some(&variable_name(&global.name)),
                ))
                .ok_or_else(|| LoadError::VariableTooLarge(global.name.clone()))?;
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
                    .map_err(|part| LoadError::Initializer(global.name.clone(), part))?;
            }
        }

        let mut code = decode(&constants, self.wants_facts);
        code.locations = std::mem::take(&mut program.locations);
        let (code, shared) = (Rc::new(code), Rc::new(shared));
        let (mut module, mut entries) = (Module { kernels: Vec::new(), variables }, Vec::new());
        for (routine, function) in
            program.functions.iter().enumerate().filter(|(_, it)| it.is_kernel)
        {
            let (parameters, argument_bytes) = lay_out_arguments(&program, function);
            module.kernels.push(Rc::new(Kernel {
                index: entries.len(),
                name: function.name.clone(),
                argument_bytes,
                shared: shared.clone(),
                fixed_shared_bytes: function.fixed_shared_bytes,
                fixed_teams: function.fixed_teams,
                source: code.clone(),
            }));
            entries.push(Entry { routine, parameters, lds_kernel_id: function.lds_kernel_id });
        }
        if let Some(name) = kernel_names(image).into_iter().find(|it| module.kernel(it).is_none()) {
            return Err(LoadError::KernelWithoutIr(name));
        }
        Ok((module, Rc::new(Interpreter::new(code, entries, arch, self.spare_registers.clone()))))
    }
}

/// Where a kernel's parameters lie in its argument buffer, and the buffer's size.
fn lay_out_arguments(program: &Program, function: &plain::Function) -> (Vec<Parameter>, u64) {
    let (mut parameters, mut end) = (Vec::new(), 0u64);
    for &plain::Parameter { ty, passing } in &function.parameters {
        let (stored, alignment) = match passing {
            Passing::Direct => (ty, program.types[ty].alignment),
            Passing::Copied { ty, alignment } | Passing::InPlace { ty, alignment } => {
                (ty, alignment)
            }
        };
        let start = end.next_multiple_of(alignment);
        end = start + program.size(stored);
        parameters.extend(program.leaves(ty).iter().flatten().map(|leaf| match passing {
            Passing::Direct => Parameter::Value { offset: start + leaf.offset, bits: leaf.bits },
            _ => Parameter::Address { offset: start },
        }));
    }
    (parameters, end)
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
                layout.variables.push((start..end, format!("`{}`", variable_name(&global.name))));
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
