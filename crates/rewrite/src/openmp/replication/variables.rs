//! Which of a team's variables each thread can have a copy of.

use std::collections::HashSet;

use llvm::ir::{Function, Ir, Opcode, Slot, Value};

use crate::{
    analysis::{Action, PointerUses, Use, is_local_variable},
    openmp::{combiner::combining_instructions, locals},
};

/// A larger variable that a region reads is better kept once than on every thread's stack.
const MAX_COPIED_BYTES: u64 = 256;

pub struct Variable<'m> {
    pub value: Value<'m>,
    pub uses: PointerUses<'m>,
    /// Whether the team has only one, which its first thread writes in the sequential part.
    pub is_shared: bool,
}

/// The object that `address` points into, as far as that is plain to see.
pub fn object_of(mut address: Value<'_>) -> Value<'_> {
    let mut seen = HashSet::new();
    while (address.is(Opcode::GetElementPtr) || address.is(Opcode::AddrSpaceCast))
        && seen.insert(address)
    {
        address = address.operand(0);
    }
    address
}

/// The address that a store, an atomic update or a call such as `llvm.memcpy` writes to.
pub fn written_by(instruction: Value<'_>) -> Option<Value<'_>> {
    match instruction.opcode()? {
        Opcode::Store => Some(instruction.operand(1)),
        Opcode::AtomicRMW => Some(instruction.operand(0)),
        _ => instruction.callee()?.name().starts_with("llvm.mem").then(|| instruction.operand(0)),
    }
}

/// `first_only` are the instructions of `kernel` that only its first thread will run.
pub fn classify<'m>(
    ir: Ir<'m>,
    kernel: Function<'m>,
    first_only: &HashSet<Value<'m>>,
) -> Vec<Variable<'m>> {
    let combining = combining_instructions(ir);
    let values = kernel.instructions().into_iter().filter(|&it| is_local_variable(it));
    let mut variables = Vec::from_iter(values.map(|value| {
        let mut uses = PointerUses::of(ir, value, &|it| combining.contains(&it));
        uses.all
            .retain(|it| !(it.instruction.is(Opcode::Load) && it.instruction.users().is_empty()));
        let is_large = locals::size_of(ir, value).is_none_or(|bytes| bytes > MAX_COPIED_BYTES);
        let is_shared = uses.all.iter().any(|it| needs_one_copy(value, it, is_large));
        Variable { value, uses, is_shared }
    }));
    loop {
        let shared: HashSet<_> =
            variables.iter().filter(|it| it.is_shared).map(|it| it.value).collect();
        let next = variables.iter().position(|it| {
            // Through a shared variable, the others would find the first thread's stack.
            !it.is_shared
                && (it.uses.holders.iter().any(|holder| shared.contains(holder))
                    || it.uses.any(Action::Excluded)
                        && !stays_with_first_thread(&variables, it, first_only))
        });
        match next {
            Some(index) => variables[index].is_shared = true,
            None => return variables,
        }
    }
}

fn needs_one_copy<'m>(variable: Value<'m>, it: &Use<'m>, is_large: bool) -> bool {
    let is_in_region = it.capture.is_some();
    match it.action {
        Action::Escape | Action::Atomic => true,
        Action::Write if !is_in_region && it.instruction.function() == variable.function() => {
            // One that may as well write elsewhere has to be left to one thread.
            written_by(it.instruction).is_some_and(|address| object_of(address) != variable)
        }
        Action::Write => true,
        Action::Observe | Action::Reduce => is_in_region,
        Action::Read | Action::Excluded => is_in_region && is_large,
        Action::Pass | Action::Free => false,
    }
}

/// A region's reduction leaves its result in the first thread's copy. This checks that all that follows
/// from it is of use to that thread alone: it decides no branch, and no address that the others read.
fn stays_with_first_thread<'m>(
    variables: &[Variable<'m>],
    source: &Variable<'m>,
    first_only: &HashSet<Value<'m>>,
) -> bool {
    let kernel = source.value.function();
    let (mut pending, mut seen) = (vec![source.value], HashSet::new());
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        if let Some(variable) = variables.iter().find(|it| it.value == value) {
            for it in variable.uses.all.iter().filter(|it| !first_only.contains(&it.instruction)) {
                let is_own_load =
                    it.instruction.is(Opcode::Load) && it.instruction.function() == kernel;
                match it.action {
                    Action::Read if is_own_load => pending.push(it.instruction),
                    Action::Write | Action::Excluded | Action::Free | Action::Reduce => {}
                    Action::Pass if it.capture.is_some() => {}
                    _ => return false,
                }
            }
            continue;
        }
        for user in value.users().into_iter().filter(|it| !first_only.contains(it)) {
            match written_by(user) {
                Some(address) => {
                    let object = object_of(address);
                    if variables.iter().any(|it| it.value == object && !it.is_shared) {
                        if !user.is(Opcode::Store) || address == value {
                            return false;
                        }
                        pending.push(object);
                    }
                }
                None if only_computes(user) => pending.push(user),
                None => return false,
            }
        }
    }
    true
}

/// Whether it is safe on any operands.
fn only_computes(value: Value<'_>) -> bool {
    use Opcode::*;
    match value.callee() {
        Some(callee) => callee.is_reserved() && callee.has_attribute(Slot::Whole, "speculatable"),
        None => value.opcode().is_some_and(|opcode| {
            [Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr, ICmp, Select, Phi, GetElementPtr]
                .contains(&opcode)
                || [FAdd, FSub, FMul, FDiv, FNeg, FCmp, BitCast].contains(&opcode)
                || [Trunc, ZExt, SExt, FPTrunc, FPExt, SIToFP, UIToFP, FPToSI, FPToUI]
                    .contains(&opcode)
        }),
    }
}
