//! Adding instructions.
//!
//! LLVM folds constant operands as it builds, trusting their types. So each method checks what
//! folding relies on, and the verifier checks the rest.

use std::ffi::c_char;

use inkwell::{
    AtomicRMWBinOp, IntPredicate,
    llvm_sys::{LLVMAtomicOrdering, LLVMInlineAsmDialect, core::*, debuginfo::*, prelude::*},
    values::InstructionOpcode as Opcode,
};

use super::{
    editor::Editor,
    handles::{Block, Function, Type, Value},
    value::address,
};

pub(super) const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder<'m> {
    raw: LLVMBuilderRef,
    pub(super) editor: Editor<'m>,
    /// What it inserts before, unless that is the end of a block.
    next: Option<Value<'m>>,
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the builder's only owner.
        unsafe { LLVMDisposeBuilder(self.raw) }
    }
}

impl<'m> Editor<'m> {
    /// Adds instructions at the end of `block`, with no source location.
    pub fn at_end(self, block: Block<'m>) -> Builder<'m> {
        // SAFETY: it takes any context.
        let raw = unsafe { LLVMCreateBuilderInContext(self.context()) };
        let mut builder = Builder { raw, editor: self, next: None };
        builder.move_to_end(block);
        builder
    }

    /// Adds instructions before `instruction`, with its source location.
    pub fn before(self, instruction: Value<'m>) -> Builder<'m> {
        let mut builder = self.at_end(instruction.block());
        // SAFETY: it is an instruction in a block, and its location is null or a `DILocation`.
        unsafe {
            LLVMPositionBuilderBefore(builder.raw, instruction.0);
            LLVMSetCurrentDebugLocation2(builder.raw, LLVMInstructionGetDebugLoc(instruction.0));
        }
        builder.next = Some(instruction);
        builder
    }

    /// Adds instructions where `function` starts, which is where its locals belong.
    pub fn at_start(self, function: Function<'m>) -> Builder<'m> {
        self.before(function.entry().first())
    }
}

impl<'m> Builder<'m> {
    pub fn move_to_end(&mut self, block: Block<'m>) {
        self.next = None;
        // SAFETY: it takes any block.
        unsafe { LLVMPositionBuilderAtEnd(self.raw, block.0) }
    }

    /// The raw builder, whose position is still in the block that it believes.
    pub(super) fn positioned(&self) -> LLVMBuilderRef {
        // SAFETY: it takes any builder.
        let block = Block::new(unsafe { LLVMGetInsertBlock(self.raw) });
        let is_in_place = self.next.is_none_or(|it| it.is_instruction() && it.block() == block);
        assert!(
            is_in_place,
            "the instruction that a builder stands before has been moved or erased"
        );
        self.raw
    }

    /// Moves an existing instruction here.
    pub fn take(&self, instruction: Value<'m>) {
        assert!(self.next != Some(instruction), "an instruction cannot move before itself");
        let (builder, raw) = (self.positioned(), instruction.instruction());
        // SAFETY: it is an instruction in a block, and is in none when it is inserted.
        unsafe {
            LLVMInstructionRemoveFromParent(raw);
            LLVMInsertIntoBuilder(builder, raw);
        }
    }

    /// Adds a copy of an instruction, with the same operands.
    pub fn copy(&self, instruction: Value<'m>) -> Value<'m> {
        let (builder, raw) = (self.positioned(), instruction.instruction());
        // SAFETY: it is an instruction, and its copy is in no block yet.
        unsafe {
            let copy = LLVMInstructionClone(raw);
            LLVMInsertIntoBuilder(builder, copy);
            Value::new(copy)
        }
    }

    /// An operation on two integers.
    pub fn binary(&self, opcode: Opcode, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        use Opcode::*;
        let opcodes = [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor];
        assert!(opcodes.contains(&opcode) && left.ty().bits().is_some() && left.ty() == right.ty());
        let (builder, left, right) = (self.positioned(), left.usable(), right.usable());
        // SAFETY: the operation takes two integers of one type.
        Value::new(unsafe { LLVMBuildBinOp(builder, opcode.into(), left, right, UNNAMED) })
    }

    /// An addition or a multiplication that is `nuw` and `nsw`.
    pub fn no_wrap(&self, opcode: Opcode, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        assert!([Opcode::Add, Opcode::Mul].contains(&opcode));
        let result = self.binary(opcode, left, right);
        if result.is_instruction() {
            // SAFETY: it is a new addition or multiplication, since only constants are folded.
            unsafe {
                LLVMSetNUW(result.0, 1);
                LLVMSetNSW(result.0, 1);
            }
        }
        result
    }

    pub fn compare(&self, test: IntPredicate, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        let ty = left.ty();
        assert!(ty == right.ty() && ty.bits().or(ty.address_space()).is_some());
        let (builder, left, right) = (self.positioned(), left.usable(), right.usable());
        // SAFETY: they are two integers or pointers of one type.
        Value::new(unsafe { LLVMBuildICmp(builder, test.into(), left, right, UNNAMED) })
    }

    pub fn equal(&self, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        self.compare(IntPredicate::EQ, left, right)
    }

    /// Unsigned `left < right`.
    pub fn below(&self, left: Value<'m>, right: Value<'m>) -> Value<'m> {
        self.compare(IntPredicate::ULT, left, right)
    }

    pub fn select(&self, condition: Value<'m>, then: Value<'m>, other: Value<'m>) -> Value<'m> {
        assert!(condition.ty().bits() == Some(1) && then.ty() == other.ty());
        let [condition, then, other] = [condition, then, other].map(Value::usable);
        // SAFETY: one bit chooses between two values of one type.
        Value::new(unsafe { LLVMBuildSelect(self.positioned(), condition, then, other, UNNAMED) })
    }

    /// Zero-extends or truncates an integer.
    pub fn resize(&self, value: Value<'m>, to: Type<'m>) -> Value<'m> {
        assert!(value.ty().bits().and(to.bits()).is_some(), "only integers are resized");
        // SAFETY: both types are integers.
        Value::new(unsafe {
            LLVMBuildIntCast2(self.positioned(), value.usable(), to.0, 0, UNNAMED)
        })
    }

    /// The same bits as another type of number.
    pub fn bitcast(&self, value: Value<'m>, to: Type<'m>) -> Value<'m> {
        let widths = [value.ty(), to].map(Type::number_bits);
        assert!(widths[0].is_some() && widths[0] == widths[1], "a bitcast keeps the width");
        // SAFETY: both types are numbers of one width.
        Value::new(unsafe { LLVMBuildBitCast(self.positioned(), value.usable(), to.0, UNNAMED) })
    }

    pub fn to_integer(&self, pointer: Value<'m>, to: Type<'m>) -> Value<'m> {
        assert!(to.bits().is_some(), "a pointer becomes an integer");
        // SAFETY: it is from a pointer to an integer.
        Value::new(unsafe { LLVMBuildPtrToInt(self.positioned(), address(pointer), to.0, UNNAMED) })
    }

    /// The same address as a pointer that can point anywhere.
    pub fn flatten(&self, pointer: Value<'m>) -> Value<'m> {
        self.cast_pointer(pointer, self.editor.pointer())
    }

    pub fn cast_pointer(&self, pointer: Value<'m>, to: Type<'m>) -> Value<'m> {
        assert!(to.address_space().is_some(), "a pointer is cast to a pointer");
        let builder = self.positioned();
        // SAFETY: both types are pointers.
        Value::new(unsafe { LLVMBuildPointerCast(builder, address(pointer), to.0, UNNAMED) })
    }

    /// The address of element `index` in an array of `ty`.
    pub fn element(&self, ty: Type<'m>, array: Value<'m>, index: Value<'m>) -> Value<'m> {
        assert!(index.ty().bits().is_some(), "an index is an integer");
        let (builder, array, mut index) = (self.positioned(), address(array), index.usable());
        // SAFETY: there is a pointer, one integer index and a type with a size.
        Value::new(unsafe {
            LLVMBuildInBoundsGEP2(builder, ty.sized(), array, &mut index, 1, UNNAMED)
        })
    }

    /// As [`Self::element`], where the address may lie outside the array.
    pub fn any_element(&self, ty: Type<'m>, array: Value<'m>, index: Value<'m>) -> Value<'m> {
        assert!(index.ty().bits().is_some(), "an index is an integer");
        let (builder, array, mut index) = (self.positioned(), address(array), index.usable());
        // SAFETY: there is a pointer, one integer index and a type with a size.
        Value::new(unsafe { LLVMBuildGEP2(builder, ty.sized(), array, &mut index, 1, UNNAMED) })
    }

    pub fn alloca(&self, ty: Type<'m>) -> Value<'m> {
        // SAFETY: the type has a size.
        Value::new(unsafe { LLVMBuildAlloca(self.positioned(), ty.sized(), UNNAMED) })
    }

    pub fn load(&self, ty: Type<'m>, from: Value<'m>) -> Value<'m> {
        // SAFETY: there is a pointer, and a type with a size.
        Value::new(unsafe { LLVMBuildLoad2(self.positioned(), ty.sized(), address(from), UNNAMED) })
    }

    pub fn store(&self, value: Value<'m>, to: Value<'m>) -> Value<'m> {
        assert!(value.ty().is_sized(), "only a value with a size is stored");
        // SAFETY: there is a pointer, and a value with a size.
        Value::new(unsafe { LLVMBuildStore(self.positioned(), value.usable(), address(to)) })
    }

    /// Both addresses can point anywhere.
    pub fn copy_bytes(&self, to: Value<'m>, from: Value<'m>, bytes: u64) {
        let (ir, name) = (self.editor, "llvm.memcpy.p0.p0.i64");
        self.call(name, ir.void(), &[to, from, ir.int(64).constant(bytes), ir.int(1).zero()]);
    }

    /// A relaxed read-modify-write that is atomic among the threads of `scope`.
    pub fn atomic(&self, op: AtomicRMWBinOp, at: Value<'m>, value: Value<'m>, scope: &str) {
        assert!(value.ty().number_bits().is_some(), "only a number is modified");
        let (builder, scope) = (self.positioned(), self.editor.scope_id(scope));
        let relaxed = LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic;
        // SAFETY: there is a pointer and a number, and the scope is one that LLVM gave.
        unsafe {
            LLVMBuildAtomicRMWSyncScope(
                builder,
                op.into(),
                address(at),
                value.usable(),
                relaxed,
                scope,
            )
        };
    }

    /// Takes the scope by its number, as an instruction gives it.
    pub fn release_fence(&self, scope: u32) {
        let release = LLVMAtomicOrdering::LLVMAtomicOrderingRelease;
        // SAFETY: the builder has a position, and LLVM only stores the scope's number.
        unsafe { LLVMBuildFenceSyncScope(self.positioned(), release, scope, UNNAMED) };
    }

    /// A relaxed load that is atomic among the threads of `scope`.
    pub fn atomic_load(&self, ty: Type<'m>, from: Value<'m>, scope: &str) -> Value<'m> {
        let load = self.load(ty, from);
        // SAFETY: it is a load, and the scope is one that LLVM gave.
        unsafe {
            LLVMSetOrdering(load.0, LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic);
            LLVMSetAtomicSyncScopeID(load.0, self.editor.scope_id(scope));
        }
        load
    }

    /// Likewise stores the integer `new` if it finds `expected`, and returns what it found.
    pub fn compare_and_swap(
        &self,
        at: Value<'m>,
        [expected, new]: [Value<'m>; 2],
        scope: &str,
    ) -> Value<'m> {
        assert!(new.ty().bits().is_some() && new.ty() == expected.ty(), "both are like integers");
        let (builder, scope) = (self.positioned(), self.editor.scope_id(scope));
        let (at, expected, new) = (address(at), expected.usable(), new.usable());
        let relaxed = LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic;
        // SAFETY: there is a pointer and two integers of one type, and the result is a pair.
        Value::new(unsafe {
            let pair = LLVMBuildAtomicCmpXchgSyncScope(
                builder, at, expected, new, relaxed, relaxed, scope,
            );
            LLVMBuildExtractValue(builder, pair, 0, UNNAMED)
        })
    }

    /// Calls the function or intrinsic `name`, declaring it if need be.
    pub fn call(&self, name: &str, result: Type<'m>, arguments: &[Value<'m>]) -> Value<'m> {
        let ty = result.function(&arguments.iter().map(|it| it.ty()).collect::<Vec<_>>());
        let function =
            self.editor.function(name).unwrap_or_else(|| self.editor.add_function(name, ty));
        self.call_through(*function, result, arguments)
    }

    pub fn call_through(
        &self,
        target: Value<'m>,
        result: Type<'m>,
        arguments: &[Value<'m>],
    ) -> Value<'m> {
        let ty = result.function(&arguments.iter().map(|it| it.ty()).collect::<Vec<_>>());
        let mut raw: Vec<_> = arguments.iter().map(|argument| argument.usable()).collect();
        let (builder, count) = (self.positioned(), raw.len() as u32);
        // SAFETY: the call's type is made from these very arguments.
        Value::new(unsafe {
            LLVMBuildCall2(builder, ty.0, address(target), raw.as_mut_ptr(), count, UNNAMED)
        })
    }

    /// A call that does nothing, and of which no pass can know that.
    pub fn empty_assembly(&self) {
        self.assembly("");
    }

    /// It has no operands, and no pass moves or deletes it.
    pub fn assembly(&self, text: &str) {
        let (builder, ty, none) =
            (self.positioned(), self.editor.void().function(&[]).0, c"".as_ptr());
        let (dialect, start) =
            (LLVMInlineAsmDialect::LLVMInlineAsmDialectATT, text.as_ptr().cast());
        // SAFETY: the text comes with its length. The constraints and the arguments are empty, as the type says.
        unsafe {
            let assembly = LLVMGetInlineAsm(ty, start, text.len(), none, 0, 1, 0, dialect, 0);
            LLVMBuildCall2(builder, ty, assembly, std::ptr::null_mut(), 0, UNNAMED);
        }
    }

    pub fn phi(&self, ty: Type<'m>) -> Value<'m> {
        // SAFETY: the type has a size.
        Value::new(unsafe { LLVMBuildPhi(self.positioned(), ty.sized(), UNNAMED) })
    }

    pub fn return_void(&self) {
        // SAFETY: it takes any builder.
        unsafe { LLVMBuildRetVoid(self.positioned()) };
    }

    /// Returns what `call` gives, which may be nothing.
    pub fn return_result_of(&self, call: Value<'m>) {
        if !call.ty().is_sized() {
            return self.return_void();
        }
        // SAFETY: it takes any builder and value.
        unsafe { LLVMBuildRet(self.positioned(), call.usable()) };
    }

    pub fn jump(&self, to: Block<'m>) {
        // SAFETY: it takes any block.
        unsafe { LLVMBuildBr(self.positioned(), to.0) };
    }

    pub fn branch(&self, condition: Value<'m>, then: Block<'m>, other: Block<'m>) {
        // SAFETY: it takes any value and blocks, and folds nothing.
        unsafe { LLVMBuildCondBr(self.positioned(), condition.usable(), then.0, other.0) };
    }

    /// Goes to `targets[index]`.
    pub fn switch(&self, index: Value<'m>, targets: &[Block<'m>]) {
        let (builder, count) = (self.positioned(), targets.len() as u32);
        // SAFETY: each case is added to the new switch, as an integer of the type of `index`.
        unsafe {
            let switch = LLVMBuildSwitch(builder, index.usable(), targets[0].0, count);
            for (case, target) in targets.iter().enumerate().skip(1) {
                LLVMAddCase(switch, index.ty().constant(case as u64).0, target.0);
            }
        }
    }
}
