//! Reducing across teams with one atomic operation a team.
//!
//! One thread of the last team updates the original variables. Where each operator has an atomic
//! form, every team can do that by itself.

use super::{
    abi::{KernelEnvironment, Mode, TEAMS_REDUCE, calls_in},
    combiner::{Update, updates},
};
use crate::edit::{AtomicOp, Builder, Ir, Opcode, Value};

/// `scope` is the family's name for all the threads of one device.
pub fn run<'m>(ir: Ir<'m>, scope: &str) -> Vec<Value<'m>> {
    ir.calls_to(TEAMS_REDUCE).into_iter().filter_map(|call| make_atomic(ir, call, scope)).collect()
}

fn make_atomic<'m>(ir: Ir<'m>, call: Value<'m>, scope: &str) -> Option<Value<'m>> {
    let kernel = Some(call.function()).filter(|function| function.is_kernel())?;
    let environment = KernelEnvironment::of(ir, kernel)?;
    let mode = environment.mode()?;
    let updates = updates(ir, call)?;
    let ops: Vec<_> = updates.iter().map(atomic_form).collect::<Option<_>>()?;
    if !updates.iter().all(|update| is_only_reduced(ir, update, &updates)) {
        return None;
    }

    for (Update { old, contribution, steps, store }, op) in updates.into_iter().zip(ops) {
        Builder::before(ir, store).atomic(op, store.operand(1), contribution, scope);
        for dead in [store, steps[0], old] {
            dead.erase();
        }
    }
    let (builder, int) = (Builder::before(ir, call), ir.int(32));
    call.replace_uses(match mode {
        // Only the main thread gets here.
        Mode::Generic => int.constant(1),
        // Every thread gets here, and the first holds the team's result.
        Mode::Spmd => {
            let thread = builder.call("__kmpc_get_hardware_thread_id_in_block", int, &[]);
            builder.resize(builder.equal(thread, int.constant(0)), int)
        }
    });
    call.erase();
    // The optimizer may have left a second copy of the reduction on another path.
    if calls_in(kernel, TEAMS_REDUCE).is_empty() {
        environment.drop_reduction_buffer();
    }
    Some(kernel)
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
    use AtomicOp::*;
    let [combined] = update.steps[..] else { return None };
    Some(match combined.opcode()? {
        Opcode::LLVMAdd => LLVMAtomicRMWBinOpAdd,
        Opcode::LLVMFAdd => LLVMAtomicRMWBinOpFAdd,
        Opcode::LLVMAnd => LLVMAtomicRMWBinOpAnd,
        Opcode::LLVMOr => LLVMAtomicRMWBinOpOr,
        Opcode::LLVMXor => LLVMAtomicRMWBinOpXor,
        _ => match combined.callee()?.name().rsplit_once('.')?.0 {
            "llvm.smin" => LLVMAtomicRMWBinOpMin,
            "llvm.smax" => LLVMAtomicRMWBinOpMax,
            "llvm.umin" => LLVMAtomicRMWBinOpUMin,
            "llvm.umax" => LLVMAtomicRMWBinOpUMax,
            _ => return None,
        },
    })
}
