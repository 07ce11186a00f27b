//! What a reduction does, read from the code that clang puts after it:
//! `if (reduce(list) == 1) original = original OP private`.

use std::collections::HashSet;

use llvm::ir::{Block, Builder, Editor, IntPredicate, Ir, Opcode, Slot, Value};

use super::calls::ParallelReduce;
use crate::{analysis::Dominators, remark::Reason};

/// The longest expression that is taken for an operator.
const MAX_STEPS: usize = 8;

/// `*original = OP(*original, *private)` on a 32- or 64-bit scalar.
pub struct Update<'m> {
    /// The load of the original variable.
    pub old: Value<'m>,
    /// The load of the private one.
    pub contribution: Value<'m>,
    /// The instructions of OP, each after its operands.
    pub steps: Vec<Value<'m>>,
    pub store: Value<'m>,
}

/// The updates that follow the reduction `call`, if they are all that its result decides.
pub fn updates<'m>(ir: Ir<'m>, call: Value<'m>) -> Result<Vec<Update<'m>>, Reason> {
    let reason =
        "a variable is not a 32- or 64-bit scalar, or its operator is not simple arithmetic";
    scalar_updates(ir, call).ok_or(reason.into())
}

fn scalar_updates<'m>(ir: Ir<'m>, call: Value<'m>) -> Option<Vec<Update<'m>>> {
    let instructions = combining_block(call)?.instructions();
    let stores = instructions.iter().filter(|it| it.is(Opcode::Store));
    let updates: Vec<_> =
        stores.map(|&store| Update::ending_in(ir, store)).collect::<Option<_>>()?;
    let is_explained = |it: Value<'m>| {
        use Opcode::*;
        matches!(it.opcode(), Some(AddrSpaceCast | GetElementPtr | Br))
            || it.is_call_to("llvm.experimental.noalias.scope.decl")
            || updates.iter().any(|update| update.includes(it))
    };
    (!updates.is_empty() && instructions.into_iter().all(is_explained)).then_some(updates)
}

/// The block that runs only when `call` returns 1, and goes on where the other threads do.
pub fn combining_block(call: Value<'_>) -> Option<Block<'_>> {
    let then = taken_if_one(call)?;
    let after = then.predecessors()[0].successors()[1];
    (then.successors() == [after] && !after.first().is(Opcode::Phi)).then_some(then)
}

/// The first block of the code that runs only when `call` returns 1.
fn taken_if_one(call: Value<'_>) -> Option<Block<'_>> {
    let test = call.only_user().filter(|test| test.int_predicate() == Some(IntPredicate::EQ))?;
    let branch = test.only_user().filter(|branch| branch.is(Opcode::Br))?;
    let [then, _] = branch.block().successors()[..] else { return None };
    (test.operand(1).as_int() == Some(1) && then.predecessors().len() == 1).then_some(then)
}

/// The first block of the code that runs only when `call` returns 1, and all of its blocks.
pub fn combining_region(call: Value<'_>) -> Option<(Block<'_>, Vec<Block<'_>>)> {
    let (first, dominators) = (taken_if_one(call)?, Dominators::of(call.function()));
    let mut blocks = call.function().blocks();
    blocks.retain(|&it| dominators.dominates(first, it));
    Some((first, blocks))
}

/// Where one thread, the first, adds the result of a reduction to the original variables.
pub fn combining_instructions(ir: Ir<'_>) -> HashSet<Value<'_>> {
    let regions = ParallelReduce::all(ir).into_iter().filter_map(|it| combining_region(it.call));
    regions.flat_map(|(_, blocks)| blocks).flat_map(|block| block.instructions()).collect()
}

impl<'m> Update<'m> {
    fn ending_in(ir: Ir<'m>, store: Value<'m>) -> Option<Self> {
        let (mut parts, mut pending) = (Vec::new(), vec![store.operand(0)]);
        while let Some(value) = pending.pop() {
            if value.is_constant() || parts.contains(&value) {
                continue;
            } else if !value.is_instruction() || value.block() != store.block() {
                return None;
            } else if is_arithmetic(value) && parts.len() < MAX_STEPS {
                pending.extend(value.operands());
            } else if !value.is(Opcode::Load) {
                return None;
            }
            parts.push(value);
        }
        let in_order = store.block().instructions().into_iter().filter(|it| parts.contains(it));
        let (loads, steps): (Vec<_>, Vec<_>) = in_order.partition(|it| it.is(Opcode::Load));
        let [first, second] = loads[..] else { return None };
        let is_old = |load: Value<'m>| ir.place(load.operand(0)) == ir.place(store.operand(1));
        let (old, contribution) = if is_old(first) { (first, second) } else { (second, first) };

        let ty = store.operand(0).ty();
        let is_private =
            |it: &Value<'m>| it.users().iter().all(|u| *u == store || parts.contains(u));
        let fits = is_old(old)
            && !is_old(contribution)
            && matches!(ty.number_bits(), Some(32 | 64))
            && loads.iter().all(|load| load.ty() == ty && load.is_simple_access())
            && store.is_simple_access()
            // A field of a packed struct need not be aligned as an atomic has to be.
            && store.alignment() >= ir.size_of(ty)
            && parts.iter().all(is_private);
        fits.then_some(Self { old, contribution, steps, store })
    }

    fn includes(&self, instruction: Value<'m>) -> bool {
        [self.old, self.contribution, self.store].contains(&instruction)
            || self.steps.contains(&instruction)
    }

    /// Adds a copy of the operator, applied to `left` and `right`.
    pub fn apply(
        &self,
        ir: Editor<'m>,
        builder: &Builder<'m>,
        left: Value<'m>,
        right: Value<'m>,
    ) -> Value<'m> {
        let mut copies = vec![(self.old, left), (self.contribution, right)];
        for &step in &self.steps {
            let copy = builder.copy(step);
            for (index, operand) in step.operands().into_iter().enumerate() {
                if let Some(&(_, new)) = copies.iter().find(|(old, _)| *old == operand) {
                    ir.set_operand(copy, index, new);
                }
            }
            copies.push((step, copy));
        }
        copies[copies.len() - 1].1
    }
}

/// Whether `value` only computes, and is safe on any operands.
fn is_arithmetic(value: Value<'_>) -> bool {
    use Opcode::*;
    match value.callee() {
        Some(callee) => callee.is_reserved() && callee.has_attribute(Slot::Whole, "speculatable"),
        None => value.opcode().is_some_and(|opcode| {
            [Add, FAdd, Mul, FMul, And, Or, Xor].contains(&opcode)
                || [ICmp, FCmp, Select, ZExt, UIToFP].contains(&opcode)
        }),
    }
}
