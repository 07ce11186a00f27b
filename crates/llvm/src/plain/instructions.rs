//! Reads instructions and constant expressions.

use inkwell::llvm_sys::{
    LLVMAtomicOrdering::{self, *},
    LLVMOpcode::{self, *},
    LLVMValueKind,
};

use super::{
    Atomicity, Instruction, Operation, Ordering, Scope, handle::ValueHandle, reader::Reader,
};

/// In the order of `LLVMIntPredicate`, which starts at 32.
const INTEGER_COMPARISONS: [&str; 10] = [
    "icmp eq", "icmp ne", "icmp ugt", "icmp uge", "icmp ult", "icmp ule", "icmp sgt", "icmp sge",
    "icmp slt", "icmp sle",
];

/// In the order of `LLVMRealPredicate`.
#[rustfmt::skip]
const FLOAT_COMPARISONS: [&str; 16] = [
    "fcmp false", "fcmp oeq", "fcmp ogt", "fcmp oge", "fcmp olt", "fcmp ole", "fcmp one",
    "fcmp ord", "fcmp uno", "fcmp ueq", "fcmp ugt", "fcmp uge", "fcmp ult", "fcmp ule", "fcmp une",
    "fcmp true",
];

/// In the order of `LLVMAtomicRMWBinOp`, each named after the intrinsic that does the same.
#[rustfmt::skip]
const MODIFICATIONS: [&str; 21] = [
    "xchg", "add", "sub", "and", "nand", "or", "xor", "smax", "smin", "umax", "umin", "fadd", "fsub",
    "maxnum", "minnum", "uinc_wrap", "udec_wrap", "usub_cond", "usub.sat", "maximum", "minimum",
];

#[rustfmt::skip]
const ELEMENTWISE: [(LLVMOpcode, &str); 32] = [
    (LLVMAdd, "add"), (LLVMSub, "sub"), (LLVMMul, "mul"), (LLVMUDiv, "udiv"), (LLVMSDiv, "sdiv"),
    (LLVMURem, "urem"), (LLVMSRem, "srem"), (LLVMShl, "shl"), (LLVMLShr, "lshr"), (LLVMAShr, "ashr"),
    (LLVMAnd, "and"), (LLVMOr, "or"), (LLVMXor, "xor"), (LLVMFNeg, "fneg"), (LLVMFAdd, "fadd"),
    (LLVMFSub, "fsub"), (LLVMFMul, "fmul"), (LLVMFDiv, "fdiv"), (LLVMFRem, "frem"),
    (LLVMTrunc, "trunc"), (LLVMZExt, "zext"), (LLVMSExt, "sext"), (LLVMFPToUI, "fptoui"),
    (LLVMFPToSI, "fptosi"), (LLVMUIToFP, "uitofp"), (LLVMSIToFP, "sitofp"), (LLVMFPTrunc, "fptrunc"),
    (LLVMFPExt, "fpext"), (LLVMPtrToInt, "ptrtoint"), (LLVMPtrToAddr, "ptrtoint"),
    (LLVMIntToPtr, "inttoptr"), (LLVMAddrSpaceCast, "addrspacecast"),
];

impl<'m> Reader<'m> {
    pub fn instruction(&mut self, value: ValueHandle<'m>) -> Instruction {
        let mut operands = value.operands();
        operands.retain(|operand| operand.kind() != LLVMValueKind::LLVMBasicBlockValueKind);
        Instruction {
            operation: self.operation(value, operands.len()),
            ty: self.ty(value.ty()),
            operands: operands.into_iter().map(|operand| self.operand(operand)).collect(),
            location: value.location().map(|location| self.location(location)),
        }
    }

    fn operation(&mut self, value: ValueHandle<'m>, operands: usize) -> Operation {
        let blocks = || value.named_blocks().iter().map(|block| self.locals[block]).collect();
        match value.opcode() {
            LLVMICmp => {
                Operation::Elementwise(INTEGER_COMPARISONS[value.integer_predicate() as usize - 32])
            }
            LLVMFCmp => Operation::Elementwise(FLOAT_COMPARISONS[value.float_predicate() as usize]),
            LLVMBitCast => Operation::BitCast,
            LLVMSelect => Operation::Select,
            LLVMFreeze => Operation::Freeze,
            LLVMPHI => Operation::Phi { blocks: blocks() },
            LLVMGetElementPtr => {
                Operation::ElementPointer { source: self.ty(value.subject_type()) }
            }
            LLVMAlloca => Operation::Alloca {
                ty: self.ty(value.subject_type()),
                alignment: value.alignment(),
            },
            LLVMLoad => Operation::Load(self.atomicity(value, value.ordering())),
            LLVMStore => Operation::Store(self.atomicity(value, value.ordering())),
            LLVMAtomicRMW => Operation::Modify(
                MODIFICATIONS[value.modification() as usize],
                self.atomicity(value, value.ordering()),
            ),
            LLVMAtomicCmpXchg => Operation::CompareExchange {
                success: self.atomicity(value, value.success()),
                failure: ordering(value.failure()),
            },
            LLVMFence => Operation::Fence(self.atomicity(value, value.ordering())),
            LLVMExtractElement => Operation::ExtractElement,
            LLVMInsertElement => Operation::InsertElement,
            LLVMShuffleVector if value.kind() == LLVMValueKind::LLVMInstructionValueKind => {
                Operation::ShuffleVector(value.shuffle_mask())
            }
            LLVMExtractValue => Operation::ExtractValue(value.indices()),
            LLVMInsertValue => Operation::InsertValue(value.indices()),
            LLVMCall => {
                let fixed_arguments = value.subject_type().fixed_parameters();
                let variadic = fixed_arguments.unwrap_or(operands)..operands - 1;
                let passing = variadic.map(|index| self.passing(value, index)).collect();
                Operation::Call { passing, fixed_arguments }
            }
            LLVMBr => Operation::Branch(blocks()),
            LLVMSwitch => Operation::Switch(blocks()),
            LLVMRet => Operation::Return,
            LLVMUnreachable => Operation::Unreachable,
            opcode => match ELEMENTWISE.iter().find(|(known, _)| *known == opcode) {
                Some((_, name)) => Operation::Elementwise(name),
                None => Operation::Other(value.print()),
            },
        }
    }

    fn atomicity(&self, value: ValueHandle<'m>, order: LLVMAtomicOrdering) -> Atomicity {
        let scope = value.scope_id().and_then(|id| self.scopes.get(&id).copied());
        let ordering = match ordering(order) {
            Ordering::NotAtomic if value.is_volatile() => Ordering::Relaxed,
            ordering => ordering,
        };
        Atomicity { ordering, scope: scope.unwrap_or(Scope::System) }
    }
}

fn ordering(ordering: LLVMAtomicOrdering) -> Ordering {
    match ordering {
        LLVMAtomicOrderingNotAtomic => Ordering::NotAtomic,
        LLVMAtomicOrderingUnordered | LLVMAtomicOrderingMonotonic => Ordering::Relaxed,
        LLVMAtomicOrderingAcquire => Ordering::Acquire,
        LLVMAtomicOrderingRelease => Ordering::Release,
        LLVMAtomicOrderingAcquireRelease | LLVMAtomicOrderingSequentiallyConsistent => {
            Ordering::AcquireRelease
        }
    }
}
