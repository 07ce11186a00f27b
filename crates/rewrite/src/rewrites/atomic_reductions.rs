//! In a `teams` reduction, one thread of the last team updates the original variables. Where every
//! variable is a 32- or 64-bit scalar, or a short array of them, each team does that by itself, atomically. The launch
//! then needs no reduction buffer. `+`, `&`, `|`, `^` and integer `min` and `max` take one operation. Floating-point
//! `min` and `max`, `&&` and `||` take a compare-and-swap, which a team leaves out if it would change nothing. Two
//! things can speak for turning it off:
//!
//! - Teams add in the order in which they finish, so a floating-point sum can round differently from
//!   run to run.
//! - The atomics are valid on any memory, unified memory included. For floating point on AMD GPUs other
//!   than gfx942 and gfx950 that can mean a compare-and-swap loop, whose cost under contention has not
//!   been measured on hardware.
//!
//! NVIDIA's atomic addition takes subnormal floats for zero. Unless the code was compiled to do so too,
//! a team whose sum is tiny adds it with a compare-and-swap loop.

use abi::{entry::ADD_FLOAT, environment::ExecutionMode};
use llvm::ir::{AtomicOp, Editor, Ir, Opcode, TypeKind, Value};

use crate::{
    openmp::{
        calls::TeamsReduce,
        combiner::{Update, updates},
        kernel::{KernelEnvironment, NOT_IN_KERNEL, runs_on_all_threads},
        numbers::Number,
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
    let is_on_all = runs_on_all_threads(environment, kernel);
    require(
        is_on_all || mode == ExecutionMode::GENERIC,
        "the compiler has made the kernel's sequential part SPMD",
    )?;
    let updates = updates(*ir, call)?;
    // In a generic kernel OpenMPOpt would put barriers into a loop of retries.
    let has_form = |it: &Update<'m>| atomic_form(it).is_some() || is_on_all && seldom_changes(it);
    require(updates.iter().all(has_form), "an operator has no atomic form")?;
    require(
        updates.iter().all(|update| is_only_reduced(*ir, update, &updates)),
        "a variable is not mapped directly, or the kernel uses it outside the reduction",
    )?;

    let capabilities = pass.target.arch.capabilities();
    let would_flush = |update: &Update<'m>| {
        capabilities.float_atomics_flush
            && atomic_form(update) == Some(AtomicOp::FAdd)
            && update.old.ty().kind() == TypeKind::Float
            && !kernel.flushes_floats()
    };
    let can_keep = is_on_all && pass.target.entry_points.contains(ADD_FLOAT);
    require(
        can_keep || !updates.iter().any(would_flush),
        "an atomic addition would take subnormal floats for zero",
    )?;

    for update in &updates {
        let (builder, total) = (ir.before(update.store), update.store.operand(1));
        match atomic_form(update) {
            _ if would_flush(update) => {
                builder.call(ADD_FLOAT, ir.void(), &[builder.flatten(total), update.contribution]);
            }
            Some(op) => builder.atomic(op, total, update.contribution, &capabilities.scopes.device),
            None => retry_until_stored(ir, update, &capabilities.scopes.device),
        }
        let dead = [update.store].into_iter().chain(update.steps.iter().rev().copied());
        dead.chain([update.old]).for_each(|it| ir.erase(it));
    }
    let (builder, int) = (ir.before(call), ir.int(32));
    let holds_result = if mode == ExecutionMode::GENERIC {
        // Only the main thread gets here.
        int.constant(1)
    } else {
        // Every thread gets here, and the first holds the team's result.
        let thread = Number::Thread.of_block(ir, &builder);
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

/// Whether the operator only chooses or tests, so that few teams will have anything to store.
fn seldom_changes(update: &Update<'_>) -> bool {
    let chooses = |step: &Value<'_>| match step.callee() {
        Some(callee) => ["llvm.min", "llvm.max"].iter().any(|it| callee.name().starts_with(it)),
        None => !matches!(
            step.opcode(),
            Some(Opcode::Add | Opcode::FAdd | Opcode::Mul | Opcode::FMul | Opcode::Xor)
        ),
    };
    update.steps.iter().all(chooses)
}

fn retry_until_stored<'m>(ir: Editor<'m>, update: &Update<'m>, scope: &str) {
    let (store, ty) = (update.store, update.old.ty());
    let (total, bits) = (store.operand(1), ir.int(ir.size_of(ty) as u32 * 8));
    let mut builder = ir.before(store);
    let first = builder.atomic_load(bits, total, scope);
    let before = ir.split_before(store);
    let [combine, swap] = [(); 2].map(|()| ir.append_block(store.function()));
    ir.redirect(before, store.block(), combine);

    builder.move_to_end(combine);
    let old = builder.phi(bits);
    let new = update.apply(ir, &builder, builder.bitcast(old, ty), update.contribution);
    let new = builder.bitcast(new, bits);
    builder.branch(builder.equal(new, old), store.block(), swap);
    builder.move_to_end(swap);
    let found = builder.compare_and_swap(total, [old, new], scope);
    builder.branch(builder.equal(found, old), store.block(), combine);
    ir.add_incoming(old, first, before);
    ir.add_incoming(old, found, swap);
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
