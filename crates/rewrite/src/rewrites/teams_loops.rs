//! For a `teams loop` that is written apart from its `target`, clang makes an SPMD kernel and deals the
//! teams chunks of one iteration a thread, but starts no region. Every thread then runs the first
//! iteration of each chunk, and none runs the rest.
//!
//! The kernel becomes a generic one with chunks of one iteration, as the combined `target teams loop` is
//! when its body has a call.

use abi::{entry, environment::ExecutionMode};
use llvm::ir::{Editor, ValueKind};

use crate::{
    analysis::{CallGraph, without_resizing},
    openmp::{
        calls::{DistributeStaticInit, Parallel},
        kernel::KernelEnvironment,
        static_loop::takes_bounds,
        wrapper::wrapper,
    },
    pass::{Pass, Phase, Rewrite},
    remark::Reason,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "teams-loops",
    summary: "Have each iteration of a `teams loop` inside a separate `target` run once.",
    without: "Some iterations run in every thread of a team, and the others not at all.",
    phase: Phase::AsCompiled,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let (ir, graph) = (pass.ir, CallGraph::of(*pass.ir));
    for site in DistributeStaticInit::all(*ir) {
        let mut callers = graph.reaching(site.call.function()).into_iter();
        let environment = callers.find_map(|function| KernelEnvironment::of(*ir, function));
        let is_for_threads = without_resizing(site.chunk).is_call_to(entry::HARDWARE_NUM_THREADS);
        if let Some(environment) = environment.filter(|it| it.mode() == ExecutionMode::SPMD)
            && is_for_threads
            && !Parallel::all_in(site.call.function())
                .into_iter()
                .any(|it| takes_bounds(*ir, it, site.lower))
        {
            pass.attempt(site.call, |_| make_generic(ir, site, environment));
        }
    }
}

fn make_generic<'m>(
    ir: Editor<'m>,
    site: DistributeStaticInit<'m>,
    environment: KernelEnvironment<'m>,
) -> Result<(), Reason> {
    let mut parallels = Parallel::all_in(site.call.function());
    parallels.retain(|it| it.wrapper.kind() == ValueKind::Zero);
    let regions: Option<Vec<_>> = parallels.iter().map(|it| it.region.as_function()).collect();
    let refusal =
        "clang 22 compiles this `teams loop` wrongly; write `target teams loop` as one directive";
    let regions = regions.ok_or(Reason::refusal(refusal))?;

    for (parallel, region) in parallels.into_iter().zip(regions) {
        ir.set_operand(parallel.call, entry::Parallel::POSITIONS.wrapper, *wrapper(ir, region));
    }
    ir.set_operand(
        site.call,
        entry::DistributeStaticInit::POSITIONS.chunk,
        site.chunk.ty().constant(1),
    );
    environment.make_generic(ir);
    Ok(())
}
