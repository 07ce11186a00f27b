//! Cutting blocks in two.

use super::{
    editor::Editor,
    handles::{Block, Value},
};

impl<'m> Editor<'m> {
    /// Moves what precedes `instruction` in its block to a new block, which is returned.
    ///
    /// It is the head that moves, because the C API cannot change the phis that name the tail.
    pub fn split_before(self, instruction: Value<'m>) -> Block<'m> {
        let tail = instruction.block();
        let head = self.insert_block_before(tail);
        for predecessor in tail.predecessors() {
            self.redirect(predecessor, tail, head);
        }
        // This builder has no source location, so the moved instructions keep their own.
        let mover = self.at_end(head);
        for moved in tail.instructions().into_iter().take_while(|&it| it != instruction) {
            mover.take(moved);
        }
        mover.jump(tail);
        head
    }

    /// Adds a block that runs before `instruction` if `condition` holds. Returns the block that
    /// tests it, and the new one, which has only its jump.
    pub fn if_then(self, condition: Value<'m>, instruction: Value<'m>) -> (Block<'m>, Block<'m>) {
        let head = self.split_before(instruction);
        let (tail, jump) = (instruction.block(), head.terminator());
        let then = self.insert_block_before(tail);
        let mut builder = self.before(instruction);
        builder.move_to_end(then);
        builder.jump(tail);
        self.erase(jump);
        builder.move_to_end(head);
        builder.branch(condition, then, tail);
        (head, then)
    }
}
