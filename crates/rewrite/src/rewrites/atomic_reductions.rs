//! In a `teams` reduction, one thread of the last team updates the original variables. Where every
//! variable is a 32- or 64-bit scalar with an atomic operator (`+`, `&`, `|`, `^`, integer `min` and
//! `max`), each team does that by itself, with one atomic operation. The launch then needs no
//! reduction buffer. Two things can speak for turning it off:
//!
//! - Teams add in the order in which they finish, so a floating-point sum can round differently from
//!   run to run.
//! - The atomics are valid on any memory, unified memory included. For floating point on AMD GPUs other
//!   than gfx942 and gfx950 that can mean a compare-and-swap loop, whose cost under contention has not
//!   been measured on hardware.
//!
//! NVIDIA's atomic addition takes subnormal floats for zero. Unless the code was compiled to do so too,
//! a team whose sum is tiny adds it with a compare-and-swap loop.

use abi::{
    entry::{ADD_FLOAT, HARDWARE_THREAD_ID},
    environment::ExecutionMode,
};
use llvm::ir::{AtomicOp, Ir, Opcode, TypeKind, Value};

use crate::{
    openmp::{
        calls::TeamsReduce,
        combiner::{Update, updates},
        kernel::{KernelEnvironment, NOT_IN_KERNEL},
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "atomic-reductions",
    summary: "Reduce scalars across teams with one atomic operation a team.",
    without: "Each launch allocates a buffer, and the last team makes a pass over it.",
    phase: Phase::Optimized,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    for site in TeamsReduce::all(*pass.ir) {
        pass.attempt(site.call, |pass| make_atomic(pass, site));
    }
}

fn make_atomic<'m>(pass: &Pass<'_, 'm>, site: TeamsReduce<'m>) -> Result<(), Reason> {
    let (ir, call, kernel) = (pass.ir, site.call, site.call.function());
    let environment = KernelEnvironment::of(*ir, kernel).filter(|_| kernel.is_kernel());
    let environment = environment.ok_or(NOT_IN_KERNEL)?;
    let mode = environment.mode();
    // Otherwise its side effects are guarded, and the guard would have to cover ours.
    let is_as_written = [ExecutionMode::GENERIC, ExecutionMode::SPMD].contains(&mode);
    require(is_as_written, "the compiler has made the kernel's sequential part SPMD")?;
    let updates = updates(*ir, call)?;
    let ops: Option<Vec<_>> = updates.iter().map(atomic_form).collect();
    let ops = ops.ok_or("an operator has no atomic form")?;
    require(
        updates.iter().all(|update| is_only_reduced(*ir, update, &updates)),
        "a variable is not mapped directly, or the kernel uses it outside the reduction",
    )?;

    let capabilities = pass.target.arch.capabilities();
    let would_flush = |term: Value<'m>| {
        capabilities.float_atomics_flush
            && term.ty().kind() == TypeKind::Float
            && !kernel.flushes_floats()
    };
    // In a generic kernel OpenMPOpt would put barriers into that loop.
    let can_keep = mode == ExecutionMode::SPMD && pass.target.entry_points.contains(ADD_FLOAT);
    require(
        can_keep || !updates.iter().any(|update| would_flush(update.contribution)),
        "an atomic addition would take subnormal floats for zero",
    )?;

    for (Update { old, contribution, steps, store }, op) in updates.into_iter().zip(ops) {
        let (builder, total) = (ir.before(store), store.operand(1));
        if would_flush(contribution) {
            builder.call(ADD_FLOAT, ir.void(), &[builder.flatten(total), contribution]);
        } else {
            builder.atomic(op, total, contribution, &capabilities.scopes.device);
        }
        [store, steps[0], old].into_iter().for_each(|dead| ir.erase(dead));
    }
    let (builder, int) = (ir.before(call), ir.int(32));
    let holds_result = if mode == ExecutionMode::GENERIC {
        // Only the main thread gets here.
        int.constant(1)
    } else {
        // Every thread gets here, and the first holds the team's result.
        let thread = builder.call(HARDWARE_THREAD_ID, int, &[]);
        builder.resize(builder.equal(thread, int.constant(0)), int)
    };
    ir.replace(call, holds_result);
    // The optimizer may have left a second copy of the reduction on another path.
    if TeamsReduce::all_in(kernel).is_empty() {
        environment.drop_reduction_buffer(ir);
    }
    Ok(())
}

/// Whether the variable is behind a kernel's argument, so in device memory, and used for nothing
/// else. An initializer that reads `omp_orig` would now see the results of other teams.
fn is_only_reduced<'m>(ir: Ir<'m>, update: &Update<'m>, all: &[Update<'m>]) -> bool {
    let original = ir.place(update.store.operand(1)).base;
    let is_updating = |it| all.iter().any(|update| it == update.old || it == update.store);
    original.is_argument() && original.accesses().into_iter().all(is_updating)
}

/// Floating-point minima and maxima are missing because their atomic forms treat NaN differently.
fn atomic_form(update: &Update<'_>) -> Option<AtomicOp> {
    let [combined] = update.steps[..] else { return None };
    Some(match combined.opcode()? {
        Opcode::Add => AtomicOp::Add,
        Opcode::FAdd => AtomicOp::FAdd,
        Opcode::And => AtomicOp::And,
        Opcode::Or => AtomicOp::Or,
        Opcode::Xor => AtomicOp::Xor,
        _ => match combined.callee()?.name().rsplit_once('.')?.0 {
            "llvm.smin" => AtomicOp::Min,
            "llvm.smax" => AtomicOp::Max,
            "llvm.umin" => AtomicOp::UMin,
            "llvm.umax" => AtomicOp::UMax,
            _ => return None,
        },
    })
}
