//! clang tells LLVM that no iteration depends on another if a loop's schedule is dynamic, guided or
//! `nonmonotonic`, or if a `distribute` loop has a chunk size. OpenMP promises no such thing: a thread runs
//! its own iterations one after the other, and may count them into a histogram of its own. The vectorizer
//! then loses updates.
//!
//! The claim is taken off, except where the program makes it with `simd` or `vectorize(assume_safety)`.

use llvm::ir::Function;

use crate::pass::{Pass, Phase, Rewrite};

pub const REWRITE: Rewrite = Rewrite {
    name: "dependent-iterations",
    summary: "Undo clang's claim that the iterations of a dynamic loop are independent.",
    without: "A thread that updates one element in several iterations may lose updates.",
    phase: Phase::AsCompiled,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for latch in ir.definitions().into_iter().flat_map(Function::blocks) {
        // Those two ask for vectors as well.
        if ir.has_loop_hint(latch, "llvm.loop.parallel_accesses")
            && !ir.has_loop_hint(latch, "llvm.loop.vectorize.enable")
        {
            pass.attempt(latch.terminator(), |_| {
                ir.remove_metadata(latch.terminator(), "llvm.loop");
                Ok(())
            });
        }
    }
}
