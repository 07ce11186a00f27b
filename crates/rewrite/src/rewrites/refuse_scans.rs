//! For `reduction(inscan, …)` on a worksharing loop, clang gives each thread its own copy of the buffer
//! through which the threads should pass their sums. The link refuses that. A scan on a `simd` loop has
//! no buffer, and works.

use llvm::ir::{Opcode, Value};

use crate::{
    analysis::Dominators,
    openmp::calls::calls_in,
    pass::{Pass, Phase, Rewrite},
    remark::Reason,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "refuse-scans",
    summary: "Refuse a `scan` in a worksharing loop, which clang compiles wrongly.",
    without: "The scan gives wrong sums.",
    phase: Phase::AsCompiled,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    for logarithm in pass.ir.calls_to("llvm.log2.f64") {
        if counts_rounds(logarithm) && is_between_two_loops(logarithm) {
            pass.attempt(logarithm, |_| {
                Err(Reason::refusal(
                    "clang 22 compiles a `scan` in a `for` construct wrongly for a GPU; put the scan \
                     on a `simd` loop, or write the two passes by hand",
                ))
            });
        }
    }
}

/// clang's pass over the buffer makes `(unsigned)ceil(log2(iterations))` rounds.
fn counts_rounds(logarithm: Value<'_>) -> bool {
    let ceiling = logarithm.only_user().filter(|it| it.is_call_to("llvm.ceil.f64"));
    ceiling.and_then(Value::only_user).is_some_and(|it| {
        it.is(Opcode::FPToUI) && it.only_user().is_some_and(|it| it.is(Opcode::ICmp))
    })
}

/// That pass is in a `master` construct after the loop's first half, and before its second.
fn is_between_two_loops(logarithm: Value<'_>) -> bool {
    let function = logarithm.function();
    let dominators = Dominators::of(function);
    let starts_loop = |it: &Value<'_>| {
        it.callee().is_some_and(|it| {
            it.name().starts_with("__kmpc_for_static_init")
                || it.name().starts_with("__kmpc_dispatch_init")
        })
    };
    calls_in(function, "__kmpc_master")
        .into_iter()
        .any(|master| dominators.precedes(master, logarithm))
        && function.instructions().iter().filter(|it| starts_loop(it)).count() >= 2
}
