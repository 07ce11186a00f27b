//! What every value has: a kind, a type, a name, operands and users.

use std::{collections::HashSet, fmt};

use inkwell::llvm_sys::{LLVMValueKind::*, core::*, prelude::*};

use super::handles::{Function, Type, Value, chain};
use crate::strings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Argument,
    Instruction,
    /// An instruction that an editor has erased. It has no block, no operation and no users.
    Erased,
    Block,
    Function,
    Variable,
    Alias,
    Integer,
    Float,
    /// An array or a vector of plain numbers.
    Data,
    /// Any other array, vector or struct of constants.
    Aggregate,
    /// `zeroinitializer` or `null`.
    Zero,
    /// `undef` or `poison`.
    Undefined,
    Expression,
    InlineAssembly,
    Metadata,
    Other,
}

impl<'m> Value<'m> {
    pub fn kind(self) -> ValueKind {
        // SAFETY: it takes any value.
        match unsafe { LLVMGetValueKind(self.0) } {
            LLVMArgumentValueKind => ValueKind::Argument,
            // SAFETY: it is an instruction.
            LLVMInstructionValueKind => match unsafe { LLVMGetInstructionParent(self.0) }.is_null()
            {
                true => ValueKind::Erased,
                false => ValueKind::Instruction,
            },
            LLVMBasicBlockValueKind => ValueKind::Block,
            LLVMFunctionValueKind => ValueKind::Function,
            LLVMGlobalVariableValueKind => ValueKind::Variable,
            LLVMGlobalAliasValueKind => ValueKind::Alias,
            LLVMConstantIntValueKind => ValueKind::Integer,
            LLVMConstantFPValueKind => ValueKind::Float,
            LLVMConstantDataArrayValueKind | LLVMConstantDataVectorValueKind => ValueKind::Data,
            LLVMConstantArrayValueKind
            | LLVMConstantStructValueKind
            | LLVMConstantVectorValueKind => ValueKind::Aggregate,
            LLVMConstantAggregateZeroValueKind | LLVMConstantPointerNullValueKind => {
                ValueKind::Zero
            }
            LLVMUndefValueValueKind | LLVMPoisonValueKind => ValueKind::Undefined,
            LLVMConstantExprValueKind => ValueKind::Expression,
            LLVMInlineAsmValueKind => ValueKind::InlineAssembly,
            LLVMMetadataAsValueValueKind => ValueKind::Metadata,
            _ => ValueKind::Other,
        }
    }

    /// The raw handle, for a call that takes only these kinds of value.
    #[track_caller]
    pub(super) fn of_kind(self, kinds: &[ValueKind]) -> LLVMValueRef {
        assert!(kinds.contains(&self.kind()), "`{}` is not one of {kinds:?}", self.name());
        self.0
    }

    /// The raw handle, for use as an operand.
    #[track_caller]
    pub(super) fn usable(self) -> LLVMValueRef {
        assert!(self.kind() != ValueKind::Erased, "an erased instruction cannot be used");
        self.0
    }

    pub fn is_argument(self) -> bool {
        self.kind() == ValueKind::Argument
    }

    pub fn is_instruction(self) -> bool {
        self.kind() == ValueKind::Instruction
    }

    pub fn is_variable(self) -> bool {
        self.kind() == ValueKind::Variable
    }

    pub fn is_global(self) -> bool {
        matches!(self.kind(), ValueKind::Function | ValueKind::Variable | ValueKind::Alias)
    }

    pub fn is_constant(self) -> bool {
        // SAFETY: it takes any value.
        unsafe { LLVMIsConstant(self.0) != 0 }
    }

    pub fn as_function(self) -> Option<Function<'m>> {
        (self.kind() == ValueKind::Function).then_some(Function(self))
    }

    pub fn name(self) -> String {
        let mut length = 0;
        // SAFETY: it takes any value, and gives the length of the name that it returns.
        unsafe {
            let start = LLVMGetValueName2(self.0, &mut length);
            strings::copy_text(start, length)
        }
    }

    pub fn ty(self) -> Type<'m> {
        // SAFETY: it takes any value.
        Type::new(unsafe { LLVMTypeOf(self.0) })
    }

    /// In LLVM's order, so a call's last one is its callee, and a variable's is its initializer.
    pub fn operands(self) -> Vec<Self> {
        // SAFETY: only a user is asked for its operands, and only for those that it has.
        unsafe {
            let count = if LLVMIsAUser(self.0).is_null() { 0 } else { LLVMGetNumOperands(self.0) };
            (0..count as u32).filter_map(|at| Self::some(LLVMGetOperand(self.0, at))).collect()
        }
    }

    #[track_caller]
    pub fn operand(self, index: usize) -> Self {
        self.operands()[index]
    }

    /// One entry for each use. A constant that names no global belongs to no module, and has none.
    pub fn users(self) -> Vec<Self> {
        if self.is_shared_among_modules() {
            return Vec::new();
        }
        // SAFETY: the calls walk the value's list of uses, each of which has a user.
        unsafe {
            let uses = chain(LLVMGetFirstUse(self.0), LLVMGetNextUse);
            uses.map(|it| Self::new(LLVMGetUser(it))).collect()
        }
    }

    pub fn only_user(self) -> Option<Self> {
        match self.users()[..] {
            [user] => Some(user),
            _ => None,
        }
    }

    fn is_shared_among_modules(self) -> bool {
        use ValueKind::*;
        let (mut pending, mut seen) = (vec![self], HashSet::new());
        while let Some(part) = pending.pop() {
            match part.kind() {
                Argument | Instruction | Erased | Block | Function | Variable | Alias => {
                    return false;
                }
                _ => pending.extend(part.operands().into_iter().filter(|&it| seen.insert(it))),
            }
        }
        true
    }
}

/// As IR spells it.
impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: it takes any value that is whole, and the message is ours to free.
        let text = unsafe { strings::take_message(LLVMPrintValueToString(self.usable())) };
        formatter.write_str(text.trim_start())
    }
}

/// The raw handle, for a call that takes only a pointer.
#[track_caller]
pub(super) fn address(pointer: Value<'_>) -> LLVMValueRef {
    assert!(pointer.ty().address_space().is_some(), "`{}` is not a pointer", pointer.name());
    pointer.usable()
}
