//! A kernel starts by setting up the runtime's state in shared memory. OpenMPOpt deletes that only if no kernel of the
//! program reads it, so one kernel with a nested region makes all the others larger.
//!
//! An SPMD kernel that the other rewrites have left with no use for that state does not start the runtime. It
//! is then the same whatever else the program holds, and OpenMPOpt spends no time on it.

use abi::entry;
use llvm::ir::{Function, Value};

use crate::{
    openmp::{
        calls::{TargetInit, calls_in},
        kernel::{kernels, runs_on_all_threads},
        numbers::Number,
        reach::{Reach, STATELESS, is_listed, require_direct},
    },
    pass::{Pass, Phase, Rewrite},
    remark::Reason,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "bare-kernels",
    summary: "Do not start the runtime in a kernel that needs none of its state.",
    without: "The kernel may keep state in shared memory that only other kernels use.",
    phase: Phase::Optimized,
    run,
};

/// These read no team state either.
const CONSTRUCTS: [&str; 6] = [
    entry::ADD_FLOAT,
    entry::SEQUENTIAL_TEAM,
    "__kmpc_distribute_static_init_",
    entry::DISTRIBUTE_STATIC_FINI,
    entry::CRITICAL,
    entry::END_CRITICAL,
];
/// The kernel's own calls of these are replaced.
const REPLACED: [&str; 4] = [
    entry::TargetInit::NAME,
    entry::TARGET_DEINIT,
    entry::GLOBAL_THREAD_NUM,
    entry::HARDWARE_NUM_THREADS,
];
/// What the start of a kernel returns to a thread that is to run it.
const RUNS_KERNEL: u64 = u64::MAX;

fn run(pass: &mut Pass<'_, '_>) {
    for (kernel, init, environment) in kernels(*pass.ir) {
        // Why a construct is left to the runtime is for its own rewrite to say.
        if runs_on_all_threads(environment, kernel) && require_stateless(pass, kernel).is_ok() {
            pass.attempt(init.call, |pass| {
                strip(pass, kernel, init);
                Ok(())
            });
        }
    }
}

fn require_stateless<'m>(pass: &Pass<'_, 'm>, kernel: Function<'m>) -> Result<(), Reason> {
    require_direct(pass.target)?;
    Reach::of("it", kernel).require_only(pass.target, |call, name| {
        is_listed(name, &STATELESS)
            || is_listed(name, &CONSTRUCTS)
            || call.function() == kernel && (REPLACED.contains(&name) || is_unused_buffer(call))
    })
}

fn is_unused_buffer(call: Value<'_>) -> bool {
    call.is_call_to(entry::REDUCTION_BUFFER) && call.users().is_empty()
}

fn strip<'m>(pass: &Pass<'_, 'm>, kernel: Function<'m>, init: TargetInit<'m>) {
    let ir = pass.ir;
    ir.replace(init.call, init.call.ty().constant(RUNS_KERNEL));
    for call in calls_in(kernel, entry::GLOBAL_THREAD_NUM) {
        ir.replace(call, ir.before(call).call(entry::SEQUENTIAL_TEAM, call.ty(), &[]));
    }
    for call in calls_in(kernel, entry::HARDWARE_NUM_THREADS) {
        ir.replace(call, Number::Threads.of_block(ir, &ir.before(call)));
    }
    let unused = [entry::TARGET_DEINIT, entry::REDUCTION_BUFFER].into_iter();
    unused.flat_map(|name| calls_in(kernel, name)).for_each(|call| ir.erase(call));
}
