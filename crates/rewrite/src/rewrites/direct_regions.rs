//! In an SPMD kernel every thread is running already, and starting a parallel region only records
//! the team in shared memory, between barriers. If a single-pass loop calls nothing of the runtime
//! but thread and team numbers, which the hardware knows too, and has no `num_threads` or `if`
//! clause, the kernel calls its region directly. That state and those barriers then go.

use abi::entry;
use llvm::ir::{Function, Ir, Opcode, Value};

use crate::{
    analysis::CallGraph,
    openmp::{
        calls::{TeamsReduce, calls_in, require_only_calls},
        combiner::combining_block,
        kernel::{RUNS_ONCE, whole_team_call},
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "direct-regions",
    summary: "Call a single-pass loop's region directly, if it asks nothing of the runtime.",
    without: "Starting and ending a region costs barriers, and state in shared memory.",
    phase: Phase::Optimized,
    run,
};

/// What the kernel may call around the region. None of them changes the size of a team.
const AROUND: [&str; 7] = [
    entry::TargetInit::NAME,
    entry::TARGET_DEINIT,
    entry::Parallel::NAME,
    entry::HARDWARE_NUM_THREADS,
    entry::HARDWARE_THREAD_ID,
    entry::REDUCTION_BUFFER,
    entry::TeamsReduce::NAME,
];
/// What the region may call, and what does the same for a team that is the whole block.
const WITHIN: [(&str, &str); 5] = [
    ("omp_get_thread_num", "ompx_thread_id"),
    ("omp_get_num_threads", "ompx_block_dim"),
    (entry::BARRIER, entry::ALIGNED_BARRIER),
    (entry::SHUFFLE_32, entry::SHUFFLE_32),
    (entry::SHUFFLE_64, entry::SHUFFLE_64),
];

fn run(pass: &mut Pass<'_, '_>) {
    let graph = CallGraph::of(*pass.ir);
    for region in pass.ir.definitions() {
        if region.string_attribute(RUNS_ONCE).is_some() {
            let start = region.only_user().filter(|it| it.is_instruction());
            let construct = start.unwrap_or(region.entry().first());
            pass.attempt(construct, |pass| call_directly(pass, &graph, region));
        }
    }
}

fn call_directly<'m>(
    pass: &Pass<'_, 'm>,
    graph: &CallGraph<'m>,
    region: Function<'m>,
) -> Result<(), Reason> {
    let ir = pass.ir;
    let (parallel, _) = whole_team_call(*ir, region)?;
    let (kernel, parameters) = (parallel.call.function(), region.parameters());
    let captured = parameters.get(2..).filter(|captured| {
        Some(captured.len() as i64) == parallel.capture_count.as_int()
            && captured.iter().all(|it| it.ty() == ir.pointer() || it.ty() == ir.int(64))
    });
    let captured = captured.ok_or(Reason::UNRECOGNIZED)?;
    require_only_calls(graph, ("the code around the loop", kernel), &AROUND)?;
    require_only_calls(graph, ("the loop", region), &WITHIN.map(|(name, _)| name))?;
    require(
        writes_only_locals(*ir, kernel),
        "the code around the loop may write memory that other threads read",
    )?;

    let int = ir.int(32);
    for (name, replacement) in WITHIN.into_iter().filter(|(name, other)| name != other) {
        for call in calls_in(region, name) {
            // A query takes the dimension, and a barrier the same arguments as before.
            let arguments = Some(call.arguments()).filter(|it| !it.is_empty());
            let arguments = arguments.unwrap_or(vec![int.constant(0)]);
            ir.replace(call, ir.before(call).call(replacement, call.ty(), &arguments));
        }
    }
    // What the two leading parameters point to would only be passed on to the runtime.
    let unused = ir.at_start(kernel).alloca(int);
    let builder = ir.before(parallel.call);
    builder.store(int.constant(0), unused);
    let mut arguments = vec![builder.flatten(unused); 2];
    for (index, parameter) in captured.iter().enumerate() {
        let slot = builder.element(ir.pointer(), parallel.captures, int.constant(index as u64));
        arguments.push(builder.load(parameter.ty(), slot));
    }
    builder.call(&region.name(), ir.void(), &arguments);
    ir.erase(parallel.call);
    Ok(())
}

/// Whether the kernel's own code needs no barrier between it and the region. The result of a
/// cross-team reduction is written by the thread that already holds it.
fn writes_only_locals<'m>(ir: Ir<'m>, kernel: Function<'m>) -> bool {
    let reductions = TeamsReduce::all_in(kernel).into_iter();
    let combining: Vec<_> = reductions.filter_map(|it| combining_block(it.call)).collect();
    let is_local = |address: Value<'m>| ir.place(address).base.is(Opcode::Alloca);
    let others = kernel.instructions().into_iter().filter(|it| !combining.contains(&it.block()));
    others.into_iter().all(|it| match it.callee() {
        Some(callee) if callee.name().starts_with("llvm.mem") => is_local(it.operand(0)),
        Some(callee) => callee.is_declaration(),
        None => !it.is(Opcode::Store) || is_local(it.operand(1)),
    })
}
