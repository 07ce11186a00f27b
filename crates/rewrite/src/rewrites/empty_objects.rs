//! clang emits no device copy of a constant such as `std::ranges::size`, which exists only to be called.
//! Unoptimized code still passes its address. A one-byte C++ object that nothing accesses gets a definition.

use crate::{
    analysis::{Action, PointerUses},
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "empty-objects",
    summary: "Define the empty constants of C++ that clang leaves out of device code.",
    without: "At `-O0`, `std::span` and C++20's iterators need undefined symbols.",
    phase: Phase::AsCompiled,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for variable in ir.variables() {
        let ty = variable.value_type();
        let is_candidate = variable.is_declaration()
            && variable.name().starts_with("_Z")
            && ty.is_sized()
            && ir.size_of(ty) == 1;
        if !is_candidate {
            continue;
        }
        let uses = PointerUses::of(*ir, variable, &|_| false).all;
        let is_unread = uses.iter().all(|it| it.action == Action::Pass);
        if let Some(first) = uses.first().filter(|_| is_unread) {
            pass.attempt(first.instruction, |_| {
                ir.set_initializer(variable, ty.zero());
                ir.internalize(variable);
                Ok(())
            });
        }
    }
}
