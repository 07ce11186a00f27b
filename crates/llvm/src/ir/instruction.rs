//! Reading instructions and constant expressions.

use std::slice;

use inkwell::{
    AtomicOrdering, AtomicRMWBinOp, FloatPredicate, IntPredicate,
    llvm_sys::{core::*, prelude::*},
    values::InstructionOpcode::{self as Opcode, *},
};

use super::{
    handles::{Block, Function, Type, Value},
    value::ValueKind,
};

impl<'m> Value<'m> {
    /// The operation of an instruction or a constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        match self.kind() {
            // SAFETY: it is an instruction.
            ValueKind::Instruction => Some(unsafe { LLVMGetInstructionOpcode(self.0) }.into()),
            // SAFETY: it is a constant expression.
            ValueKind::Expression => Some(unsafe { LLVMGetConstOpcode(self.0) }.into()),
            _ => None,
        }
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    /// The raw handle, for a call that takes only these instructions.
    #[track_caller]
    pub(super) fn instruction_of(self, opcodes: &[Opcode]) -> LLVMValueRef {
        assert!(opcodes.iter().any(|&it| self.is(it)), "`{}` is not {opcodes:?}", self.name());
        self.instruction()
    }

    /// The raw handle, for a call that takes any instruction.
    #[track_caller]
    pub(super) fn instruction(self) -> LLVMValueRef {
        self.of_kind(&[ValueKind::Instruction])
    }

    #[track_caller]
    pub fn block(self) -> Block<'m> {
        // SAFETY: it is an instruction.
        Block::new(unsafe { LLVMGetInstructionParent(self.instruction()) })
    }

    /// The function that holds an instruction.
    #[track_caller]
    pub fn function(self) -> Function<'m> {
        self.block().function()
    }

    pub fn next(self) -> Option<Self> {
        // SAFETY: it is an instruction.
        Self::some(unsafe { LLVMGetNextInstruction(self.instruction()) })
    }

    /// What a call calls: a function, a pointer or inline assembly.
    pub fn called(self) -> Option<Self> {
        // SAFETY: it is a call.
        self.is(Call).then(|| Self::new(unsafe { LLVMGetCalledValue(self.0) }))
    }

    /// The function that a direct call calls.
    pub fn callee(self) -> Option<Function<'m>> {
        self.called()?.as_function()
    }

    pub fn is_call_to(self, name: &str) -> bool {
        self.callee().is_some_and(|callee| callee.name() == name)
    }

    pub fn is_assembly_call(self) -> bool {
        self.called().is_some_and(|called| called.kind() == ValueKind::InlineAssembly)
    }

    /// The arguments of a call, without its operand bundles.
    pub fn arguments(self) -> Vec<Self> {
        // SAFETY: it is a call.
        let count = unsafe { LLVMGetNumArgOperands(self.instruction_of(&[Call])) };
        self.operands().into_iter().take(count as usize).collect()
    }

    /// The type of the function that a call calls.
    pub fn called_type(self) -> Type<'m> {
        // SAFETY: it is a call.
        Type::new(unsafe { LLVMGetCalledFunctionType(self.instruction_of(&[Call])) })
    }

    /// What an `alloca` makes room for.
    pub fn allocated_type(self) -> Type<'m> {
        // SAFETY: it is an `alloca`.
        Type::new(unsafe { LLVMGetAllocatedType(self.instruction_of(&[Alloca])) })
    }

    /// What a `getelementptr` steps over.
    pub fn source_element_type(self) -> Type<'m> {
        assert!(self.is(GetElementPtr), "`{}` is not a getelementptr", self.name());
        // SAFETY: it takes both the instruction and the constant expression.
        Type::new(unsafe { LLVMGetGEPSourceElementType(self.0) })
    }

    /// Of a variable, an `alloca` or an access to memory. A variable may have 0, for its type's.
    pub fn alignment(self) -> u64 {
        let raw = if self.is_variable() {
            self.0
        } else {
            self.instruction_of(&[Alloca, Load, Store, AtomicCmpXchg, AtomicRMW])
        };
        // SAFETY: each of those has an alignment.
        unsafe { LLVMGetAlignment(raw) }.into()
    }

    pub fn int_predicate(self) -> Option<IntPredicate> {
        // SAFETY: it is an `icmp`.
        self.is(ICmp).then(|| unsafe { LLVMGetICmpPredicate(self.instruction()) }.into())
    }

    pub fn float_predicate(self) -> Option<FloatPredicate> {
        // SAFETY: it is an `fcmp`.
        self.is(FCmp).then(|| unsafe { LLVMGetFCmpPredicate(self.instruction()) }.into())
    }

    pub fn atomic_op(self) -> Option<AtomicRMWBinOp> {
        // SAFETY: it is an `atomicrmw`.
        self.is(AtomicRMW).then(|| unsafe { LLVMGetAtomicRMWBinOp(self.0) }.into())
    }

    /// Of a load, a store, an `atomicrmw` or a fence, and of a `cmpxchg` that succeeds.
    pub fn ordering(self) -> AtomicOrdering {
        if self.is(AtomicCmpXchg) {
            // SAFETY: it is a `cmpxchg`.
            return unsafe { LLVMGetCmpXchgSuccessOrdering(self.0) }.into();
        }
        // SAFETY: each of these has an ordering.
        unsafe { LLVMGetOrdering(self.instruction_of(&[Load, Store, AtomicRMW, Fence])) }.into()
    }

    pub fn failure_ordering(self) -> AtomicOrdering {
        // SAFETY: it is a `cmpxchg`.
        unsafe { LLVMGetCmpXchgFailureOrdering(self.instruction_of(&[AtomicCmpXchg])) }.into()
    }

    /// The `syncscope` of an atomic instruction.
    pub fn scope_id(self) -> Option<u32> {
        // SAFETY: the first call takes any instruction, and the second an atomic one.
        unsafe { (LLVMIsAtomic(self.instruction()) != 0).then(|| LLVMGetAtomicSyncScopeID(self.0)) }
    }

    pub fn is_volatile(self) -> bool {
        // SAFETY: it is a load or a store.
        (self.is(Load) || self.is(Store)) && unsafe { LLVMGetVolatile(self.0) } != 0
    }

    /// Whether this is a load or a store that is neither volatile nor atomic.
    pub fn is_simple_access(self) -> bool {
        (self.is(Load) || self.is(Store)) && !self.is_volatile() && self.scope_id().is_none()
    }

    /// The block that each operand of a phi comes from.
    pub fn incoming_blocks(self) -> Vec<Block<'m>> {
        let phi = self.instruction_of(&[Phi]);
        // SAFETY: it is a phi, and each index is below its count.
        unsafe {
            (0..LLVMCountIncoming(phi))
                .map(|at| Block::new(LLVMGetIncomingBlock(phi, at)))
                .collect()
        }
    }

    /// The values of a switch's cases, in the order of its successors after the default.
    pub fn case_values(self) -> Vec<Self> {
        let switch = self.instruction_of(&[Switch]);
        // SAFETY: it is a switch, and each successor but the first has a value.
        unsafe {
            let cases = 1..LLVMGetNumSuccessors(switch);
            cases.map(|at| Self::new(LLVMGetSwitchCaseValue(switch, at))).collect()
        }
    }

    /// The path of an `extractvalue` or an `insertvalue`.
    pub fn indices(self) -> Vec<usize> {
        let raw = self.instruction_of(&[ExtractValue, InsertValue]);
        // SAFETY: both have at least one index, and the count is that of the list.
        let indices =
            unsafe { slice::from_raw_parts(LLVMGetIndices(raw), LLVMGetNumIndices(raw) as usize) };
        indices.iter().map(|&index| index as usize).collect()
    }

    /// `None` stands for a lane that is poison.
    pub fn shuffle_mask(self) -> Vec<Option<usize>> {
        let raw = self.instruction_of(&[ShuffleVector]);
        // SAFETY: it is a `shufflevector`, and each index is below the length of its mask.
        unsafe {
            (0..LLVMGetNumMaskElements(raw))
                .map(|at| LLVMGetMaskValue(raw, at).try_into().ok())
                .collect()
        }
    }
}
