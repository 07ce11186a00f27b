//! Editing control flow without having to keep SSA form: values cross blocks in local variables,
//! which the link's optimization promotes again.

use std::collections::{HashMap, HashSet};

use llvm::ir::{Block, Editor, Function, Opcode, Value};

/// Gives `function` a new entry that holds only its local variables, and returns it.
pub fn separate_entry<'m>(ir: Editor<'m>, old: &[Block<'m>], function: Function<'m>) -> Block<'m> {
    let entry = ir.split_before(function.entry().first());
    let is_static = |it: &Value<'m>| it.is(Opcode::Alloca) && it.operand(0).is_constant();
    for local in old.iter().flat_map(|block| block.instructions()).filter(is_static) {
        ir.before(entry.terminator()).take(local);
    }
    entry
}

/// Afterwards `blocks` and their successors have no phis, and what one of `blocks` computes is
/// used only in that block. So each can be copied, or entered from elsewhere.
pub fn isolate<'m>(ir: Editor<'m>, blocks: &[Block<'m>]) {
    let mut seen = HashSet::new();
    let neighbours = blocks.iter().flat_map(|&block| [vec![block], block.successors()].concat());
    for block in Vec::from_iter(neighbours.filter(|&it| seen.insert(it))) {
        let (phis, rest): (Vec<_>, Vec<_>) =
            block.instructions().into_iter().partition(|it| it.is(Opcode::Phi));
        for phi in phis {
            let slot = ir.at_start(block.function()).alloca(phi.ty());
            for (value, from) in phi.operands().into_iter().zip(phi.incoming_blocks()) {
                ir.before(from.terminator()).store(value, slot);
            }
            ir.replace(phi, ir.before(rest[0]).load(phi.ty(), slot));
        }
    }
    for value in blocks.iter().flat_map(|block| block.instructions()) {
        spill(ir, value);
    }
}

fn spill<'m>(ir: Editor<'m>, value: Value<'m>) {
    let mut outside = value.users();
    outside.retain(|user| user.block() != value.block());
    if outside.is_empty() {
        return;
    }
    let slot = ir.at_start(value.function()).alloca(value.ty());
    ir.before(value.block().terminator()).store(value, slot);
    // One load for each place, since a phi that lists a block twice needs one value for it.
    let mut reloads = HashMap::new();
    for user in outside {
        let index = user.operands().iter().position(|&it| it == value).expect("it is a user");
        let reader = match user.is(Opcode::Phi) {
            true => user.incoming_blocks()[index].terminator(),
            false => user,
        };
        let reload = || ir.before(reader).load(value.ty(), slot);
        ir.set_operand(user, index, *reloads.entry(reader).or_insert_with(reload));
    }
}

/// A copy of an isolated block, with the same successors, and the copy of each instruction.
pub fn copy<'m>(ir: Editor<'m>, block: Block<'m>) -> (Block<'m>, HashMap<Value<'m>, Value<'m>>) {
    let new = ir.append_block(block.function());
    let (builder, mut copies) = (ir.at_end(new), HashMap::new());
    for instruction in block.instructions() {
        let copy = builder.copy(instruction);
        for (index, operand) in copy.operands().iter().enumerate() {
            if let Some(&operand) = copies.get(operand) {
                ir.set_operand(copy, index, operand);
            }
        }
        copies.insert(instruction, copy);
    }
    (new, copies)
}
