//! clang marks the body of every construct `norecurse`, even if it calls the function that it is in.
//! The optimizer may then keep a global in that body's registers, and AMDGPU's back end saves none of
//! them across the call. The mark is taken off each function that can be entered twice.

use llvm::ir::Slot;

use crate::{
    analysis::CallGraph,
    openmp::contexts::reentered,
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "recursive-regions",
    summary: "Undo clang's claim that a region in a recursive function is never entered twice.",
    without: "The inner call of the region can overwrite the outer one's registers.",
    phase: Phase::AsCompiled,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let reentered = reentered(*pass.ir, &CallGraph::of(*pass.ir));
    for function in pass.ir.definitions() {
        if reentered.contains(&function) && function.has_attribute(Slot::Whole, "norecurse") {
            pass.attempt(function.entry().terminator(), |pass| {
                pass.ir.remove_attribute(*function, Slot::Whole, "norecurse");
                Ok(())
            });
        }
    }
}
