//! The `tail` marks of calls.

use inkwell::llvm_sys::{
    LLVMTailCallKind::{LLVMTailCallKindMustTail, LLVMTailCallKindNoTail},
    core::{LLVMGetTailCallKind, LLVMSetTailCallKind},
};

use super::{Editor, Opcode, Value};

impl<'m> Editor<'m> {
    /// Makes a call `notail`, unless it must be a tail call.
    pub fn forbid_tail_call(self, call: Value<'m>) {
        let call = call.instruction_of(&[Opcode::Call]);
        // SAFETY: it is a call.
        unsafe {
            if LLVMGetTailCallKind(call) != LLVMTailCallKindMustTail {
                LLVMSetTailCallKind(call, LLVMTailCallKindNoTail);
            }
        }
    }
}
