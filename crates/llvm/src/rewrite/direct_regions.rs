//! Calling a parallel region directly, where nothing could tell.
//!
//! In an SPMD kernel every thread is running already. `__kmpc_parallel_60` only records the new
//! team in shared memory, between barriers, for whatever may ask about it. A loop that has been
//! made a single pass often asks for nothing but thread numbers, which the hardware knows too.

use super::{
    abi::{TEAMS_REDUCE, calls_in, calls_only, whole_team_call},
    combiner::combining_block,
    distribute::RUNS_ONCE,
};
use crate::edit::{Builder, Ir, Opcode, Value};

/// What the kernel may call around the region. None of them changes the size of a team.
const AROUND: [&str; 7] = [
    "__kmpc_target_init",
    "__kmpc_target_deinit",
    "__kmpc_parallel_60",
    "__kmpc_get_hardware_num_threads_in_block",
    "__kmpc_get_hardware_thread_id_in_block",
    "__kmpc_reduction_get_fixed_buffer",
    TEAMS_REDUCE,
];
/// What the region may call, and what does the same for a team that is the whole block.
const WITHIN: [(&str, &str); 5] = [
    ("omp_get_thread_num", "ompx_thread_id"),
    ("omp_get_num_threads", "ompx_block_dim"),
    ("__kmpc_barrier", "__kmpc_barrier_simple_spmd"),
    ("__kmpc_shuffle_int32", "__kmpc_shuffle_int32"),
    ("__kmpc_shuffle_int64", "__kmpc_shuffle_int64"),
];

pub fn run(ir: Ir<'_>) -> Vec<Value<'_>> {
    let regions = ir.functions().into_iter().filter(|it| it.string_attribute(RUNS_ONCE).is_some());
    regions.filter_map(|region| call_directly(ir, region)).collect()
}

fn call_directly<'m>(ir: Ir<'m>, region: Value<'m>) -> Option<Value<'m>> {
    let (parallel, _) = whole_team_call(ir, region)?;
    let [_, _, _, _, _, _, _, captures, count, _] = parallel.arguments()?;
    let (kernel, parameters) = (parallel.function(), region.parameters());
    let captured = parameters.get(2..).filter(|it| Some(it.len() as i64) == count.as_int())?;
    let fits = captured.iter().all(|it| it.ty() == ir.pointer() || it.ty() == ir.int(64))
        && calls_only(kernel, &AROUND)
        && calls_only(region, &WITHIN.map(|(name, _)| name))
        && writes_only_locals(ir, kernel);
    if !fits {
        return None;
    }

    let int = ir.int(32);
    for (name, replacement) in WITHIN.into_iter().filter(|(name, other)| name != other) {
        for call in calls_in(region, name) {
            let arguments = call.arguments::<2>().map_or(vec![int.constant(0)], Vec::from);
            call.replace_uses(Builder::before(ir, call).call(replacement, call.ty(), &arguments));
            call.erase();
        }
    }
    // What the two leading parameters point to would only be passed on to the runtime.
    let unused = Builder::before(ir, kernel.blocks()[0].first()).alloca(int);
    let builder = Builder::before(ir, parallel);
    builder.store(int.constant(0), unused);
    let mut arguments = vec![builder.flatten(unused); 2];
    for (index, parameter) in captured.iter().enumerate() {
        let slot = builder.element(ir.pointer(), captures, int.constant(index as u64));
        arguments.push(builder.load(parameter.ty(), slot));
    }
    builder.call(&region.name(), ir.void(), &arguments);
    parallel.erase();
    Some(kernel)
}

/// Whether the kernel's own code needs no barrier between it and the region. The result of a
/// cross-team reduction is written by the thread that already holds it.
fn writes_only_locals<'m>(ir: Ir<'m>, kernel: Value<'m>) -> bool {
    let reductions = calls_in(kernel, TEAMS_REDUCE);
    let combining: Vec<_> = reductions.into_iter().filter_map(combining_block).collect();
    let is_local = |address| ir.place(address).base.has_opcode(Opcode::LLVMAlloca);
    let others = kernel.instructions().into_iter().filter(|it| !combining.contains(&it.block()));
    others.into_iter().all(|it| match it.callee() {
        Some(callee) if callee.name().starts_with("llvm.mem") => is_local(it.operand(0)),
        Some(callee) => callee.is_declaration(),
        None => !it.has_opcode(Opcode::LLVMStore) || is_local(it.operand(1)),
    })
}
