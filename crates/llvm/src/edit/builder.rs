//! Adding instructions. A wrong operand type is caught by the verifier, not here.

use std::ffi::c_char;

use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMIntPredicate, core::*, debuginfo::*, prelude::*};

use super::{AtomicOp, Block, Ir, Opcode, Type, Value};

const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder<'m> {
    raw: LLVMBuilderRef,
    ir: Ir<'m>,
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        ffi!(LLVMDisposeBuilder(self.raw));
    }
}

impl<'m> Builder<'m> {
    pub fn at_end(ir: Ir<'m>, block: Block<'m>) -> Self {
        let builder = Self { raw: ffi!(LLVMCreateBuilderInContext(ir.context())), ir };
        builder.move_to_end(block);
        builder
    }

    /// Adds instructions before `instruction`, with its source position.
    pub fn before(ir: Ir<'m>, instruction: Value<'m>) -> Self {
        let builder = Self::at_end(ir, instruction.block());
        ffi!(LLVMPositionBuilderBefore(builder.raw, instruction.0));
        let location = ffi!(LLVMInstructionGetDebugLoc(instruction.0));
        ffi!(LLVMSetCurrentDebugLocation2(builder.raw, location));
        builder
    }

    pub fn move_to_end(&self, block: Block<'m>) {
        ffi!(LLVMPositionBuilderAtEnd(self.raw, block.0));
    }

    /// Moves an existing instruction here.
    pub fn take(&self, instruction: Value<'m>) {
        assert!(instruction.is_instruction());
        ffi!(LLVMInstructionRemoveFromParent(instruction.0));
        ffi!(LLVMInsertIntoBuilder(self.raw, instruction.0));
    }

    pub fn binary(&self, opcode: Opcode, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildBinOp(self.raw, opcode, left.0, right.0, UNNAMED)))
    }

    /// An addition or multiplication whose operands and result are known not to be negative.
    pub fn exact(&self, opcode: Opcode, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        assert!([Opcode::LLVMAdd, Opcode::LLVMMul].contains(&opcode));
        let result = self.binary(opcode, left, right);
        if result.is_instruction() {
            ffi!(LLVMSetNUW(result.0, 1));
            ffi!(LLVMSetNSW(result.0, 1));
        }
        result
    }

    pub fn equal(&self, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        let predicate = LLVMIntPredicate::LLVMIntEQ;
        Value::new(ffi!(LLVMBuildICmp(self.raw, predicate, left.0, right.0, UNNAMED)))
    }

    /// Unsigned `left < right`.
    pub fn below(&self, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        let predicate = LLVMIntPredicate::LLVMIntULT;
        Value::new(ffi!(LLVMBuildICmp(self.raw, predicate, left.0, right.0, UNNAMED)))
    }

    pub fn select(&self, condition: Value<'m>, then: Value<'m>, other: Value<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildSelect(self.raw, condition.0, then.0, other.0, UNNAMED)))
    }

    /// Zero-extends or truncates an integer.
    pub fn resize(&self, value: Value<'m>, to: Type<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildIntCast2(self.raw, value.0, to.0, 0, UNNAMED)))
    }

    /// The same bits as another type.
    pub fn reinterpret(&self, value: Value<'m>, to: Type<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildBitCast(self.raw, value.0, to.0, UNNAMED)))
    }

    /// The same address as a pointer that can point anywhere.
    pub fn flatten(&self, pointer: Value<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildPointerCast(self.raw, pointer.0, self.ir.pointer().0, UNNAMED)))
    }

    /// The address of element `index` in an array of `ty`.
    pub fn element(&self, ty: Type<'m>, array: Value<'m>, mut index: Value<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildInBoundsGEP2(self.raw, ty.0, array.0, &mut index.0, 1, UNNAMED)))
    }

    pub fn alloca(&self, ty: Type<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildAlloca(self.raw, ty.0, UNNAMED)))
    }

    pub fn load(&self, ty: Type<'m>, pointer: Value<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildLoad2(self.raw, ty.0, pointer.0, UNNAMED)))
    }

    pub fn store(&self, value: Value<'m>, pointer: Value<'m>) {
        ffi!(LLVMBuildStore(self.raw, value.0, pointer.0));
    }

    /// A relaxed read-modify-write that is atomic among the threads of `scope`.
    pub fn atomic(&self, op: AtomicOp, pointer: Value<'m>, value: Value<'m>, scope: &str) {
        let scope = ffi!(LLVMGetSyncScopeID(self.ir.context(), scope.as_ptr().cast(), scope.len()));
        let relaxed = LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic;
        ffi!(LLVMBuildAtomicRMWSyncScope(self.raw, op, pointer.0, value.0, relaxed, scope));
    }

    /// Calls the function or intrinsic `name`, declaring it if need be.
    pub fn call(&self, name: &str, result: Type<'m>, arguments: &[Value<'m>]) -> Value<'m> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let function = self.ir.declare(name, result, &types);
        let count = arguments.len() as u32;
        let mut types: Vec<_> = types.iter().map(|ty| ty.0).collect();
        let signature = ffi!(LLVMFunctionType(result.0, types.as_mut_ptr(), count, 0));
        let mut raw = Value::raw_all(arguments);
        let raw = raw.as_mut_ptr();
        Value::new(ffi!(LLVMBuildCall2(self.raw, signature, function.0, raw, count, UNNAMED)))
    }

    pub fn phi(&self, ty: Type<'m>) -> Value<'m> {
        Value::new(ffi!(LLVMBuildPhi(self.raw, ty.0, UNNAMED)))
    }

    pub fn jump(&self, to: Block<'m>) {
        ffi!(LLVMBuildBr(self.raw, to.0));
    }

    pub fn branch(&self, condition: Value<'m>, then: Block<'m>, other: Block<'m>) {
        ffi!(LLVMBuildCondBr(self.raw, condition.0, then.0, other.0));
    }

    /// Goes to `targets[index]`.
    pub fn switch(&self, index: Value<'m>, targets: &[Block<'m>]) {
        let switch = ffi!(LLVMBuildSwitch(self.raw, index.0, targets[0].0, targets.len() as u32));
        for (case, target) in targets.iter().enumerate().skip(1) {
            ffi!(LLVMAddCase(switch, index.ty().constant(case as u64).0, target.0));
        }
    }

    /// Adds a copy of an instruction, with the same operands.
    pub fn copy(&self, instruction: Value<'m>) -> Value<'m> {
        assert!(instruction.is_instruction());
        let copy = ffi!(LLVMInstructionClone(instruction.0));
        ffi!(LLVMInsertIntoBuilder(self.raw, copy));
        Value::new(copy)
    }
}
