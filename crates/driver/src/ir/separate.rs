//! Optimizes each kernel that starts the runtime in a module of its own.
//!
//! OpenMPOpt deletes a value of the runtime's state only if no kernel of the module reads it, and its time
//! grows faster than their number. Each kernel gets a copy of that state, and of the functions that it calls.
//! The program's variables stay in the first module, into which the others are linked again.

use std::collections::BTreeMap;

use abi::entry;
use llvm::{
    Context, Error, Machine, Module,
    ir::{Editor, Function, Ir, Linkage, Opcode, Slot, Value, Visibility},
};
use rewrite::analysis::{Action, CallGraph, PointerUses};
use targets::Family;

/// Whether each function of a program, still without the runtime, runs only in the kernels that call it, and could
/// have another address in each.
pub fn is_possible<'m>(ir: Ir<'m>) -> bool {
    let is_alias_of_variable =
        |it: &Value<'_>| !it.is_variable() && it.value_type().signature().is_none();
    let is_harmless = |function: Function<'m>, user: Value<'m>| match user.callee() {
        Some(callee) if callee.name().starts_with(entry::CONSTRUCT_PREFIX) => true,
        _ if user.is_instruction() => {
            user.is(Opcode::Call) && !user.arguments().contains(&function)
        }
        _ => !user.is_global() && user.referrers().iter().all(|it| it.is_reserved()),
    };
    let keeps_address = |it: Function<'m>| {
        !it.is_kernel() && !it.users().into_iter().all(|user| is_harmless(it, user))
    };
    !ir.definitions().into_iter().any(keeps_address)
        && !calls_through_pointers(ir)
        && !ir.globals().iter().any(is_alias_of_variable)
}

pub fn calls_through_pointers(ir: Ir<'_>) -> bool {
    let mut instructions = ir.definitions().into_iter().flat_map(Function::instructions);
    instructions.any(|it| it.is(Opcode::Call) && it.callee().is_none() && !it.is_assembly_call())
}

pub struct Separation<'a, 'c> {
    pub context: &'c Context,
    pub machine: &'a Machine,
    pub family: Family,
    pub optimize: &'a dyn Fn(&mut Module<'c>) -> Result<(), Error>,
}

impl<'c> Separation<'_, 'c> {
    /// `module` has the runtime, and only what the host looks up is visible.
    pub fn run(&self, module: &mut Module<'c>) -> Result<(), Error> {
        let kernels = runtime_kernels(module.ir());
        if kernels.len() < 2 {
            return (self.optimize)(module);
        }
        self.prune(module)?;
        let shared = module.edit(|ir| publish_variables(ir, self.family));
        let mut rest = self.copy(module)?;
        rest.edit(|ir| leave_only(ir, &kernels, &shared));
        module.edit(|ir| drop_kernels(ir, &kernels));
        (self.optimize)(module)?;
        module.link(self.each_apart(rest, &kernels, 1)?)?;

        module.edit(|ir| {
            let locals = shared.iter().filter(|(_, was_local)| **was_local);
            locals.filter_map(|(name, _)| ir.variable(name)).for_each(|it| ir.internalize(it));
        });
        self.machine.run_passes(module, "globaldce")
    }

    /// Halving keeps the time that copying takes from growing with the square of their number. The first
    /// of `kernels` has this `number` in the program.
    fn each_apart(
        &self,
        mut module: Module<'c>,
        kernels: &[String],
        number: usize,
    ) -> Result<Module<'c>, Error> {
        self.prune(&mut module)?;
        if kernels.len() == 1 {
            (self.optimize)(&mut module)?;
            // The suffix that linking gives a name for NVPTX would keep it from being demangled.
            module.edit(|ir| {
                let own =
                    ir.variables().into_iter().filter(|it| it.is_local() && !it.name().is_empty());
                own.for_each(|it| ir.rename(it, &format!("{}.{number}", it.name())));
            });
            return Ok(module);
        }
        let ((first, second), mut other) =
            (kernels.split_at(kernels.len() / 2), self.copy(&module)?);
        module.edit(|ir| drop_kernels(ir, second));
        other.edit(|ir| drop_kernels(ir, first));
        let mut module = self.each_apart(module, first, number)?;
        module.link(self.each_apart(other, second, number + first.len())?).map(|()| module)
    }

    fn copy(&self, module: &Module<'c>) -> Result<Module<'c>, Error> {
        self.context.parse(&module.name(), &module.bitcode())
    }

    /// Deletes what nothing uses, unless OpenMPOpt may come to.
    fn prune(&self, module: &mut Module<'c>) -> Result<(), Error> {
        let mut kept = entry::CALLED_BY_OPTIMIZER.to_vec();
        module.edit(|ir| {
            kept.retain(|name| ir.function(name).is_some_and(|it| it.is_local()));
            kept.iter()
                .filter_map(|name| ir.function(name))
                .for_each(|it| ir.set_linkage(*it, Linkage::External));
        });
        self.machine.run_passes(module, "globaldce")?;
        module.edit(|ir| {
            kept.iter().filter_map(|name| ir.function(name)).for_each(|it| ir.internalize(*it))
        });
        Ok(())
    }
}

/// Nothing would be deleted from one that is compiled at `-O0`.
fn runtime_kernels(ir: Ir<'_>) -> Vec<String> {
    let Some(start) = ir.function(entry::TargetInit::NAME) else { return Vec::new() };
    let callers = CallGraph::of(ir).reaching(start);
    let mut kernels = ir.definitions();
    kernels.retain(|it| {
        it.is_kernel() && callers.contains(it) && !it.has_attribute(Slot::Whole, "optnone")
    });
    kernels.iter().map(|it| it.name()).collect()
}

/// OpenMPOpt changes it, so it goes with its kernel.
fn environment_of(kernel: &str) -> String {
    format!("{kernel}{}", abi::environment::SUFFIX)
}

fn drop_kernels(ir: Editor<'_>, kernels: &[String]) {
    for name in kernels {
        let parts = [ir.function(name).map(|it| *it), ir.variable(&environment_of(name))];
        for part in parts.into_iter().flatten() {
            ir.internalize(part);
            ir.rename(part, "dropped");
        }
    }
}

/// Makes visible each variable of which there may be only one, and says whether it was local.
fn publish_variables(ir: Editor<'_>, family: Family) -> BTreeMap<String, bool> {
    let of_team = Some(family.capabilities().address_spaces.shared);
    let mut variables = ir.variables();
    variables.retain(|&it| {
        !it.is_declaration()
            && !it.is_reserved()
            && it.ty().address_space() != of_team
            && !may_be_copied(*ir, it)
    });
    let publish = |variable: Value<'_>| (variable.name(), variable.is_local());
    for &variable in variables.iter().filter(|it| it.name().is_empty()) {
        ir.rename(variable, "unnamed");
    }
    let published = variables.iter().copied().map(publish).collect();
    for variable in variables.into_iter().filter(|it| it.is_local()) {
        ir.set_linkage(variable, Linkage::External);
        ir.set_visibility(variable, Visibility::Hidden);
    }
    published
}

/// Whether it is only read, and its address means nothing. A copy is then folded as the one would be.
fn may_be_copied<'m>(ir: Ir<'m>, variable: Value<'m>) -> bool {
    let is_only_read = || {
        let uses = PointerUses::of(ir, variable, &|_| false);
        uses.all.iter().all(|it| {
            matches!(it.action, Action::Read | Action::Pass)
                || it.action == Action::Atomic && it.instruction.is(Opcode::Load)
        })
    };
    variable.is_local()
        && (variable.is_constant_variable() && !variable.has_significant_address()
            || is_only_read())
}

/// Takes from a copy of the program all that the first module keeps.
fn leave_only(ir: Editor<'_>, kernels: &[String], shared: &BTreeMap<String, bool>) {
    let environments = Vec::from_iter(kernels.iter().map(|it| environment_of(it)));
    for global in ir.globals().into_iter().filter(|it| !it.is_declaration() && !it.is_local()) {
        let name = global.name();
        // The first module may lose its client. It is weak, so those that stay become one again.
        if kernels.contains(&name) || environments.contains(&name) || name == entry::RPC_CLIENT {
            continue;
        } else if shared.contains_key(&name) {
            ir.define_elsewhere(global);
        } else {
            // Lists such as `llvm.global_ctors` are kept by their names.
            ir.internalize(global);
            ir.rename(global, &name.replace("llvm.", ""));
        }
    }
}
