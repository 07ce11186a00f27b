//! Whether a program could tell which iterations of a `distribute` loop one team ran in a row.
//!
//! clang compiles `dist_schedule(static)` just as a loop with no clause, so the clause leaves no trace.
//! With no team numbers, only a variable that a team keeps from one iteration to the next shows it. One
//! that has no value before the loop cannot, since no iteration knows whether it is its team's first.

use std::collections::HashSet;

use llvm::ir::{Block, Ir, Opcode, Value, ValueKind};

use super::{calls::Parallel, locals, static_loop::StaticLoop};
use crate::analysis::{Action, Dominators, PointerUses, is_local_variable};

pub fn carries_values<'m>(ir: Ir<'m>, distribute: &StaticLoop<'m>) -> bool {
    let (function, blocks) = (distribute.call.function(), distribute.blocks());
    let is_counter = |it: &Value<'m>| distribute.counters.iter().any(|counter| counter.phi == *it);
    let headers = distribute.counters.iter().flat_map(|it| it.phi.block().instructions());
    let mut phis = headers.filter(|it| it.is(Opcode::Phi) && !is_counter(it));

    let bounds = [distribute.last, distribute.lower, distribute.upper, distribute.stride];
    let mut variables = function.instructions();
    variables
        .retain(|&it| is_local_variable(it) && bounds.iter().all(|&own| ir.place(own).base != it));
    let dominators = Dominators::of(function);
    phis.any(|phi| is_kept_in_register(phi, &blocks))
        || variables.into_iter().any(|it| is_kept_in_memory(ir, it, &blocks, &dominators))
}

fn is_kept_in_register<'m>(phi: Value<'m>, blocks: &HashSet<Block<'m>>) -> bool {
    let mut sources = phi.operands().into_iter().zip(phi.incoming_blocks());
    if !sources.any(|(value, from)| !blocks.contains(&from) && value.kind() != ValueKind::Undefined)
    {
        return false;
    }
    let (mut pending, mut seen) = (vec![phi], HashSet::new());
    while let Some(value) = pending.pop() {
        if !value.is(Opcode::Phi) {
            return true;
        } else if seen.insert(value) {
            pending.extend(value.users().into_iter().filter(|it| blocks.contains(&it.block())));
        }
    }
    false
}

fn is_kept_in_memory<'m>(
    ir: Ir<'m>,
    variable: Value<'m>,
    blocks: &HashSet<Block<'m>>,
    dominators: &Dominators<'m>,
) -> bool {
    let (function, uses) = (variable.function(), PointerUses::of(ir, variable, &|_| false));
    // The order in which a reduction's terms come is promised to no one.
    if uses.all.iter().any(|it| it.action == Action::Reduce && it.capture.is_none()) {
        return false;
    }
    let is_inside = |it: Value<'m>| blocks.contains(&it.block());
    let changes = uses
        .all
        .iter()
        .filter(|it| matches!(it.action, Action::Write | Action::Atomic | Action::Escape));
    let (own, elsewhere): (Vec<Value<'m>>, Vec<_>) =
        changes.map(|it| it.instruction).partition(|it| it.function() == function);
    let is_passed_outside = uses.all.iter().any(|it| {
        it.action == Action::Pass
            && it.instruction.function() == function
            && !is_inside(it.instruction)
    });
    let is_set_before =
        own.iter().any(|&it| !is_inside(it)) || !elsewhere.is_empty() && is_passed_outside;
    let is_changed = own.iter().any(|&it| is_inside(it)) || !elsewhere.is_empty();

    let mut readers = Vec::from_iter(Parallel::all_in(function).into_iter().map(|it| it.call));
    let others = uses.all.iter().filter(|it| it.action != Action::Write).map(|it| it.instruction);
    readers.extend(others.filter(|it| it.function() == function));
    readers.retain(|&it| is_inside(it));
    let is_set_afresh = own.iter().any(|&store| {
        store.is(Opcode::Store)
            && is_inside(store)
            && ir.place(store.operand(1)).base == variable
            && Some(ir.size_of(store.operand(0).ty())) == locals::size_of(ir, variable)
            && readers.iter().all(|&reader| dominators.precedes(store, reader))
    });
    is_set_before && is_changed && !is_set_afresh
}
