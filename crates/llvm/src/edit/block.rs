//! Basic blocks and the edges between them.

use std::marker::PhantomData;

use inkwell::llvm_sys::{core::*, debuginfo::*, prelude::*};

use super::{Builder, Ir, Value, chain};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block<'m>(pub(super) LLVMBasicBlockRef, PhantomData<&'m ()>);

impl<'m> Block<'m> {
    pub(super) fn new(raw: LLVMBasicBlockRef) -> Self {
        assert!(!raw.is_null(), "LLVM returned a block");
        Self(raw, PhantomData)
    }

    pub fn function(self) -> Value<'m> {
        Value::new(ffi!(LLVMGetBasicBlockParent(self.0)))
    }

    pub fn instructions(self) -> Vec<Value<'m>> {
        Value::all(chain(ffi!(LLVMGetFirstInstruction(self.0)), LLVMGetNextInstruction))
    }

    pub fn first(self) -> Value<'m> {
        Value::new(ffi!(LLVMGetFirstInstruction(self.0)))
    }

    pub fn terminator(self) -> Value<'m> {
        Value::new(ffi!(LLVMGetBasicBlockTerminator(self.0)))
    }

    /// For a conditional branch, the block taken when it holds comes first.
    pub fn successors(self) -> Vec<Self> {
        let terminator = self.terminator().0;
        let count = ffi!(LLVMGetNumSuccessors(terminator));
        (0..count).map(|index| Self::new(ffi!(LLVMGetSuccessor(terminator, index)))).collect()
    }

    pub fn predecessors(self) -> Vec<Self> {
        let users = Value::new(ffi!(LLVMBasicBlockAsValue(self.0))).users();
        users.into_iter().filter(|user| user.is_instruction()).map(Value::block).collect()
    }

    /// Sends the edges from this block to `old` to `new` instead. Phis are left as they are.
    pub fn redirect(self, old: Self, new: Self) {
        for (index, successor) in self.successors().into_iter().enumerate() {
            if successor == old {
                ffi!(LLVMSetSuccessor(self.terminator().0, index as u32, new.0));
            }
        }
    }
}

impl<'m> Ir<'m> {
    pub fn append_block(self, function: Value<'m>) -> Block<'m> {
        assert!(function.is_function());
        Block::new(ffi!(LLVMAppendBasicBlockInContext(self.context(), function.0, c"".as_ptr())))
    }

    /// Keeps the loop whose back edge leaves `latch` from being unrolled.
    pub fn keep_rolled(self, latch: Block<'m>) {
        let (context, key, kind) = (self.context(), "llvm.loop.unroll.disable", "llvm.loop");
        let mut key = ffi!(LLVMMDStringInContext2(context, key.as_ptr().cast(), key.len()));
        // A loop's node has to name itself first.
        let itself = ffi!(LLVMTemporaryMDNode(context, std::ptr::null_mut(), 0));
        let mut parts = [itself, ffi!(LLVMMDNodeInContext2(context, &mut key, 1))];
        let node = ffi!(LLVMMDNodeInContext2(context, parts.as_mut_ptr(), parts.len()));
        ffi!(LLVMMetadataReplaceAllUsesWith(itself, node));
        let kind = ffi!(LLVMGetMDKindIDInContext(context, kind.as_ptr().cast(), kind.len() as u32));
        ffi!(LLVMSetMetadata(latch.terminator().0, kind, LLVMMetadataAsValue(context, node)));
    }

    /// Moves what precedes `instruction` in its block to a new block, which is returned.
    ///
    /// It is the head that moves, because the C API cannot change the phis that name the tail.
    pub fn split_before(self, instruction: Value<'m>) -> Block<'m> {
        let tail = instruction.block();
        let raw = ffi!(LLVMInsertBasicBlockInContext(self.context(), tail.0, c"".as_ptr()));
        let head = Block::new(raw);
        for predecessor in tail.predecessors() {
            predecessor.redirect(tail, head);
        }
        // This builder has no source position, so the moved instructions keep their own.
        let mover = Builder::at_end(self, head);
        for moved in tail.instructions().into_iter().take_while(|&it| it != instruction) {
            mover.take(moved);
        }
        mover.jump(tail);
        head
    }
}
