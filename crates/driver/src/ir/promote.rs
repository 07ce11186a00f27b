//! Brings a program into the form that the rewrites for speed read: see `rewrite::Phase::Promoted`.

use llvm::{
    Error, Machine, Module,
    ir::{Function, Ir, Slot, Value},
};

/// Marks a call that is only kept from being inlined for now.
const HELD_BACK: &str = "devicertl-held-back";

/// Inlines the functions that clang made of constructs, and promotes variables to registers.
pub fn constructs(module: &mut Module<'_>, machine: &Machine) -> Result<(), Error> {
    module.edit(|ir| {
        for function in ir.definitions() {
            if is_construct(function) {
                ir.add_attribute(*function, Slot::Whole, "alwaysinline");
            } else if function.has_attribute(Slot::Whole, "alwaysinline") {
                let calls = function.calls().into_iter();
                for call in calls.filter(|it| !it.has_attribute(Slot::Whole, "noinline")) {
                    ir.add_attribute(call, Slot::Whole, "noinline");
                    ir.mark(call, HELD_BACK);
                }
            }
        }
    });
    machine.run_passes(module, "always-inline,function(sroa<preserve-cfg>)")?;
    module.edit(|ir| {
        held_back(*ir).for_each(|call| ir.remove_attribute(call, Slot::Whole, "noinline"))
    });
    Ok(())
}

/// A region is not one, since the runtime is given its address.
fn is_construct(function: Function<'_>) -> bool {
    let name = function.name();
    let is_outlined = name.contains("omp_outlined") || name.ends_with("_debug__");
    is_outlined
        && !name.contains("$reduction$")
        && function.is_local()
        && !function.has_attribute(Slot::Whole, "noinline")
        && function.only_user().is_some_and(|it| it.callee() == Some(function))
}

fn held_back(ir: Ir<'_>) -> impl Iterator<Item = Value<'_>> {
    ir.definitions().into_iter().flat_map(Function::calls).filter(|it| it.has_mark(HELD_BACK))
}
