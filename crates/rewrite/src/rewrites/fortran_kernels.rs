//! flang has every thread of a team run the code around a parallel region, even where that writes memory
//! or keeps a variable for the region. Where it does not, it gives the team's other threads no way into
//! the region.
//!
//! A kernel stays SPMD if it only computes its one region's arguments. Every other becomes a generic
//! one, as clang would have made it, which OpenMPOpt makes SPMD again where it can.

use abi::{entry, environment::ExecutionMode};
use llvm::ir::{Editor, Function, Ir, Opcode, Value, ValueKind};

use crate::{
    analysis::{CallGraph, Loops},
    flang,
    openmp::{
        calls::{Parallel, TargetInit, TeamsReduce},
        contexts::SequentialCode,
        kernel::KernelEnvironment,
        wrapper::wrapper,
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "fortran-kernels",
    summary: "Have one thread run the sequential part of a Fortran kernel, and the whole team its regions.",
    without: "Every thread repeats the sequential part, on variables of its own, or a region has one thread.",
    phase: Phase::AsCompiled,
    run,
};

/// These change nothing, and give every thread the same answer outside a region.
const HARMLESS: [&str; 5] = [
    entry::TargetInit::NAME,
    entry::TARGET_DEINIT,
    entry::GLOBAL_THREAD_NUM,
    "omp_get_team_num",
    "omp_get_num_teams",
];

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for kernel in flang::functions(*ir) {
        let (Some(init), Some(environment)) =
            (TargetInit::only_in(kernel), KernelEnvironment::of(*ir, kernel))
        else {
            continue;
        };
        let mode = environment.mode();
        if mode != ExecutionMode::GENERIC
            && !(mode == ExecutionMode::SPMD && suits_spmd(*ir, kernel))
        {
            pass.attempt(init.call, |_| {
                let is_hidden = |it: &Value<'_>| it.callee().is_some_and(|it| it.name().contains("_static_loop_"));
                let doubt = "every thread of a team runs the code around its parallel regions; leave `link.fortran-loops` on";
                require(!kernel.instructions().iter().any(is_hidden), Reason::warning(doubt))?;
                environment.make_generic(ir);
                Ok(())
            });
        }
    }

    let sequential = SequentialCode::of(*ir, &CallGraph::of(*ir));
    for function in flang::functions(*ir).into_iter().filter(|it| sequential.generic.contains(it)) {
        for parallel in Parallel::all_in(function) {
            let Some(region) = parallel.region.as_function() else { continue };
            if parallel.wrapper.kind() == ValueKind::Zero {
                pass.attempt(parallel.call, |_| {
                    ir.set_operand(
                        parallel.call,
                        entry::Parallel::POSITIONS.wrapper,
                        *wrapper(ir, region),
                    );
                    TeamsReduce::all_in(region)
                        .into_iter()
                        .for_each(|it| leave_to_one(ir, it, parallel));
                    Ok(())
                });
            }
        }
    }
}

fn suits_spmd<'m>(ir: Ir<'m>, kernel: Function<'m>) -> bool {
    let Some(parallel) = Parallel::only_in(kernel) else { return false };
    let is_on_stack = |address| ir.place(address).base.is(Opcode::Alloca);
    let is_harmless = |it: Value<'m>| match (it.opcode(), it.callee().map(|callee| callee.name())) {
        _ if it == parallel.call || it.is_lifetime_marker() => true,
        (Some(Opcode::Store), _) => is_on_stack(it.operand(1)),
        (_, Some(name)) if name.starts_with("llvm.mem") => is_on_stack(it.operand(0)),
        (_, Some(name)) => name.starts_with("llvm.") || HARMLESS.contains(&&*name),
        (Some(Opcode::Call | Opcode::AtomicRMW | Opcode::AtomicCmpXchg), _) => false,
        _ => true,
    };
    // The runtime has the whole first warp combine the teams' results.
    let may_lack_lanes = parallel.if_clause.as_int() != Some(1)
        || parallel.num_threads.as_int() != Some(entry::DEFAULT_NUM_THREADS);
    let reduces_teams =
        parallel.region.as_function().is_some_and(|it| !TeamsReduce::all_in(it).is_empty());
    kernel.instructions().into_iter().all(is_harmless)
        && Loops::of(kernel).around(parallel.call.block()).is_none()
        && !(reduces_teams && may_lack_lanes)
}

/// flang ends the region of `distribute parallel do` with the reduction across teams, for which a
/// generic kernel has one thread of each team call the runtime.
fn leave_to_one<'m>(ir: Editor<'m>, reduce: TeamsReduce<'m>, parallel: Parallel<'m>) {
    let (call, int) = (reduce.call, ir.int(32));
    let builder = ir.before(call);
    let is_first = builder.equal(builder.call("omp_get_thread_num", int, &[]), int.zero());
    let (head, then) = ir.if_then(is_first, call);
    let has_result = ir.before(call).phi(int);
    ir.replace_uses(call, has_result);
    ir.before(then.terminator()).take(call);
    ir.add_incoming(has_result, call, then);
    ir.add_incoming(has_result, int.zero(), head);
    // If OpenMPOpt made the kernel SPMD again, the runtime would wait for the others.
    ir.before(parallel.call).empty_assembly();
}
