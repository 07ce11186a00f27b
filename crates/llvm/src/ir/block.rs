//! Basic blocks and the edges between them.

use inkwell::llvm_sys::core::*;

use super::handles::{Block, Function, Value, chain};

impl<'m> Block<'m> {
    pub fn function(self) -> Function<'m> {
        // SAFETY: it takes any block, and no handle is made for one outside a function.
        Function(Value::new(unsafe { LLVMGetBasicBlockParent(self.0) }))
    }

    pub fn instructions(self) -> Vec<Value<'m>> {
        // SAFETY: both calls walk a block's instructions.
        let all = unsafe { chain(LLVMGetFirstInstruction(self.0), LLVMGetNextInstruction) };
        all.map(Value::new).collect()
    }

    #[track_caller]
    pub fn first(self) -> Value<'m> {
        // SAFETY: it takes any block.
        Value::new(unsafe { LLVMGetFirstInstruction(self.0) })
    }

    #[track_caller]
    pub fn terminator(self) -> Value<'m> {
        // SAFETY: it takes any block.
        Value::new(unsafe { LLVMGetBasicBlockTerminator(self.0) })
    }

    /// A conditional branch lists first the block taken when it holds, and a switch its default.
    pub fn successors(self) -> Vec<Self> {
        let terminator = self.terminator().0;
        // SAFETY: it is a terminator, and each index is below its count of successors.
        unsafe {
            let indices = 0..LLVMGetNumSuccessors(terminator);
            indices.map(|index| Self::new(LLVMGetSuccessor(terminator, index))).collect()
        }
    }

    /// One entry for each edge.
    pub fn predecessors(self) -> Vec<Self> {
        // SAFETY: every block is a value.
        let users = Value::new(unsafe { LLVMBasicBlockAsValue(self.0) }).users();
        users.into_iter().filter(|user| user.is_instruction()).map(Value::block).collect()
    }
}
