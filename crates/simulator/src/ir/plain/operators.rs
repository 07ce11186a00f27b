//! The operator that each of LLVM's opcodes and predicates stands for.

use llvm::ir::{self, AtomicOp, IntPredicate, Opcode};

use crate::arithmetic::{FloatOp, FloatPredicate, IntegerOp, Operator};

pub fn of_opcode(opcode: Opcode) -> Option<Operator> {
    Some(match opcode {
        Opcode::Add => IntegerOp::Add.into(),
        Opcode::Sub => IntegerOp::Sub.into(),
        Opcode::Mul => IntegerOp::Mul.into(),
        Opcode::UDiv => IntegerOp::UDiv.into(),
        Opcode::SDiv => IntegerOp::SDiv.into(),
        Opcode::URem => IntegerOp::URem.into(),
        Opcode::SRem => IntegerOp::SRem.into(),
        Opcode::Shl => IntegerOp::Shl.into(),
        Opcode::LShr => IntegerOp::LShr.into(),
        Opcode::AShr => IntegerOp::AShr.into(),
        Opcode::And => IntegerOp::And.into(),
        Opcode::Or => IntegerOp::Or.into(),
        Opcode::Xor => IntegerOp::Xor.into(),
        Opcode::Trunc => IntegerOp::Trunc.into(),
        Opcode::ZExt => IntegerOp::ZExt.into(),
        Opcode::SExt => IntegerOp::SExt.into(),
        Opcode::PtrToInt | Opcode::PtrToAddr => IntegerOp::PtrToInt.into(),
        Opcode::IntToPtr => IntegerOp::IntToPtr.into(),
        Opcode::FNeg => FloatOp::FNeg.into(),
        Opcode::FAdd => FloatOp::FAdd.into(),
        Opcode::FSub => FloatOp::FSub.into(),
        Opcode::FMul => FloatOp::FMul.into(),
        Opcode::FDiv => FloatOp::FDiv.into(),
        Opcode::FRem => FloatOp::FRem.into(),
        Opcode::FPToUI => FloatOp::FpToUi.into(),
        Opcode::FPToSI => FloatOp::FpToSi.into(),
        Opcode::FPTrunc => FloatOp::FpTrunc.into(),
        Opcode::FPExt => FloatOp::FpExt.into(),
        Opcode::UIToFP => Operator::UiToFp,
        Opcode::SIToFP => Operator::SiToFp,
        _ => return None,
    })
}

pub fn of_icmp(predicate: IntPredicate) -> Operator {
    Operator::Integer(match predicate {
        IntPredicate::EQ => IntegerOp::Eq,
        IntPredicate::NE => IntegerOp::Ne,
        IntPredicate::UGT => IntegerOp::Ugt,
        IntPredicate::UGE => IntegerOp::Uge,
        IntPredicate::ULT => IntegerOp::Ult,
        IntPredicate::ULE => IntegerOp::Ule,
        IntPredicate::SGT => IntegerOp::Sgt,
        IntPredicate::SGE => IntegerOp::Sge,
        IntPredicate::SLT => IntegerOp::Slt,
        IntPredicate::SLE => IntegerOp::Sle,
    })
}

pub fn of_fcmp(predicate: ir::FloatPredicate) -> Operator {
    Operator::FCmp(match predicate {
        ir::FloatPredicate::PredicateFalse => FloatPredicate::False,
        ir::FloatPredicate::OEQ => FloatPredicate::Oeq,
        ir::FloatPredicate::OGT => FloatPredicate::Ogt,
        ir::FloatPredicate::OGE => FloatPredicate::Oge,
        ir::FloatPredicate::OLT => FloatPredicate::Olt,
        ir::FloatPredicate::OLE => FloatPredicate::Ole,
        ir::FloatPredicate::ONE => FloatPredicate::One,
        ir::FloatPredicate::ORD => FloatPredicate::Ord,
        ir::FloatPredicate::UNO => FloatPredicate::Uno,
        ir::FloatPredicate::UEQ => FloatPredicate::Ueq,
        ir::FloatPredicate::UGT => FloatPredicate::Ugt,
        ir::FloatPredicate::UGE => FloatPredicate::Uge,
        ir::FloatPredicate::ULT => FloatPredicate::Ult,
        ir::FloatPredicate::ULE => FloatPredicate::Ule,
        ir::FloatPredicate::UNE => FloatPredicate::Une,
        ir::FloatPredicate::PredicateTrue => FloatPredicate::True,
    })
}

pub fn of_atomicrmw(op: AtomicOp) -> Operator {
    match op {
        AtomicOp::Xchg => Operator::Xchg,
        AtomicOp::Add => IntegerOp::Add.into(),
        AtomicOp::Sub => IntegerOp::Sub.into(),
        AtomicOp::And => IntegerOp::And.into(),
        AtomicOp::Nand => IntegerOp::Nand.into(),
        AtomicOp::Or => IntegerOp::Or.into(),
        AtomicOp::Xor => IntegerOp::Xor.into(),
        AtomicOp::Max => IntegerOp::SMax.into(),
        AtomicOp::Min => IntegerOp::SMin.into(),
        AtomicOp::UMax => IntegerOp::UMax.into(),
        AtomicOp::UMin => IntegerOp::UMin.into(),
        AtomicOp::UIncWrap => IntegerOp::UIncWrap.into(),
        AtomicOp::UDecWrap => IntegerOp::UDecWrap.into(),
        AtomicOp::USubCond => IntegerOp::USubCond.into(),
        AtomicOp::USubSat => IntegerOp::USubSat.into(),
        AtomicOp::FAdd => FloatOp::FAdd.into(),
        AtomicOp::FSub => FloatOp::FSub.into(),
        AtomicOp::FMax => FloatOp::MaxNum.into(),
        AtomicOp::FMin => FloatOp::MinNum.into(),
        AtomicOp::FMaximum => FloatOp::Maximum.into(),
        AtomicOp::FMinimum => FloatOp::Minimum.into(),
    }
}
