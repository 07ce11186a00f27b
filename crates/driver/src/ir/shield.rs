//! Keeping passes away from some of a module's functions.

use llvm::{
    Error, Machine, Module,
    ir::{Editor, Function, Slot},
};

/// What a function's place in the optimizer depends on.
const INLINING: [&str; 3] = ["alwaysinline", "noinline", "optnone"];
/// Holds those of `INLINING` that a function has, while it is kept from the passes.
const SHIELDED: &str = "devicertl-shielded";

/// Runs `passes` as if the functions that `is_shielded` picks were compiled at -O0.
pub fn run_around(
    module: &mut Module<'_>,
    machine: &Machine,
    passes: &str,
    is_shielded: fn(Function<'_>) -> bool,
) -> Result<(), Error> {
    module.edit(|ir| {
        ir.definitions().into_iter().filter(|&it| is_shielded(it)).for_each(|it| shield(ir, it))
    });
    machine.run_passes(module, passes)?;
    module.edit(|ir| ir.definitions().into_iter().for_each(|function| unshield(ir, function)));
    Ok(())
}

fn shield<'m>(ir: Editor<'m>, function: Function<'m>) {
    let own = INLINING.into_iter().filter(|name| function.has_attribute(Slot::Whole, name));
    ir.set_string_attribute(function, SHIELDED, &Vec::from_iter(own).join(","));
    set_inlining(ir, function, "noinline,optnone");
}

fn unshield<'m>(ir: Editor<'m>, function: Function<'m>) {
    if let Some(own) = function.string_attribute(SHIELDED) {
        ir.remove_string_attribute(function, SHIELDED);
        set_inlining(ir, function, &own);
    }
}

fn set_inlining<'m>(ir: Editor<'m>, function: Function<'m>, names: &str) {
    for name in INLINING {
        match names.contains(name) {
            true => ir.add_attribute(*function, Slot::Whole, name),
            false => ir.remove_attribute(*function, Slot::Whole, name),
        }
    }
}
