//! Reads instructions and constant expressions.

use llvm::ir::{
    self, AtomicOrdering,
    Opcode::{self, *},
    ValueKind,
};

use super::{Atomicity, Instruction, Operation, Ordering, Scope, reader::Reader};

/// In the order of `IntPredicate`.
const INTEGER_COMPARISONS: [&str; 10] = [
    "icmp eq", "icmp ne", "icmp ugt", "icmp uge", "icmp ult", "icmp ule", "icmp sgt", "icmp sge",
    "icmp slt", "icmp sle",
];

/// In the order of `FloatPredicate`.
#[rustfmt::skip]
const FLOAT_COMPARISONS: [&str; 16] = [
    "fcmp oeq", "fcmp oge", "fcmp ogt", "fcmp ole", "fcmp olt", "fcmp one", "fcmp ord",
    "fcmp false", "fcmp true", "fcmp ueq", "fcmp uge", "fcmp ugt", "fcmp ule", "fcmp ult",
    "fcmp une", "fcmp uno",
];

/// In the order of `AtomicOp`, each named after the intrinsic that does the same.
#[rustfmt::skip]
const MODIFICATIONS: [&str; 21] = [
    "xchg", "add", "sub", "and", "nand", "or", "xor", "smax", "smin", "umax", "umin", "fadd", "fsub",
    "maxnum", "minnum", "uinc_wrap", "udec_wrap", "usub_cond", "usub.sat", "maximum", "minimum",
];

#[rustfmt::skip]
const ELEMENTWISE: [(Opcode, &str); 32] = [
    (Add, "add"), (Sub, "sub"), (Mul, "mul"), (UDiv, "udiv"), (SDiv, "sdiv"),
    (URem, "urem"), (SRem, "srem"), (Shl, "shl"), (LShr, "lshr"), (AShr, "ashr"),
    (And, "and"), (Or, "or"), (Xor, "xor"), (FNeg, "fneg"), (FAdd, "fadd"),
    (FSub, "fsub"), (FMul, "fmul"), (FDiv, "fdiv"), (FRem, "frem"),
    (Trunc, "trunc"), (ZExt, "zext"), (SExt, "sext"), (FPToUI, "fptoui"),
    (FPToSI, "fptosi"), (UIToFP, "uitofp"), (SIToFP, "sitofp"), (FPTrunc, "fptrunc"),
    (FPExt, "fpext"), (PtrToInt, "ptrtoint"), (PtrToAddr, "ptrtoint"),
    (IntToPtr, "inttoptr"), (AddrSpaceCast, "addrspacecast"),
];

impl<'m> Reader<'m> {
    pub fn instruction(&mut self, value: ir::Value<'m>) -> Instruction {
        let mut operands = match value.opcode() {
            Some(Call) => value.arguments().into_iter().chain(value.called()).collect(),
            Some(Switch) => [value.operands(), value.case_values()].concat(),
            _ => value.operands(),
        };
        operands.retain(|operand| operand.kind() != ValueKind::Block);
        Instruction {
            operation: self.operation(value, operands.len()),
            ty: self.ty(value.ty()),
            operands: operands.into_iter().map(|operand| self.operand(operand)).collect(),
            location: value.location().map(|location| self.location(location)),
        }
    }

    fn operation(&mut self, value: ir::Value<'m>, operands: usize) -> Operation {
        let numbers = |blocks: Vec<_>| blocks.iter().map(|block| self.blocks[block]).collect();
        if let Some(predicate) = value.int_predicate() {
            return Operation::Elementwise(INTEGER_COMPARISONS[predicate as usize]);
        } else if let Some(predicate) = value.float_predicate() {
            return Operation::Elementwise(FLOAT_COMPARISONS[predicate as usize]);
        } else if let Some(op) = value.atomic_op() {
            return Operation::Modify(
                MODIFICATIONS[op as usize],
                self.atomicity(value, value.ordering()),
            );
        }
        match value.opcode().expect("it is an instruction or an expression") {
            BitCast => Operation::BitCast,
            Select => Operation::Select,
            Freeze => Operation::Freeze,
            Phi => Operation::Phi { blocks: numbers(value.incoming_blocks()) },
            GetElementPtr => {
                Operation::ElementPointer { source: self.ty(value.source_element_type()) }
            }
            Alloca => Operation::Alloca {
                ty: self.ty(value.allocated_type()),
                alignment: value.alignment(),
            },
            Load => Operation::Load(self.atomicity(value, value.ordering())),
            Store => Operation::Store(self.atomicity(value, value.ordering())),
            AtomicCmpXchg => Operation::CompareExchange {
                success: self.atomicity(value, value.ordering()),
                failure: ordering(value.failure_ordering()),
            },
            Fence => Operation::Fence(self.atomicity(value, value.ordering())),
            ExtractElement => Operation::ExtractElement,
            InsertElement => Operation::InsertElement,
            ShuffleVector if value.is_instruction() => {
                Operation::ShuffleVector(value.shuffle_mask())
            }
            ExtractValue => Operation::ExtractValue(value.indices()),
            InsertValue => Operation::InsertValue(value.indices()),
            Call => {
                let fixed_arguments = (value.called_type().signature())
                    .and_then(|it| it.is_variadic.then_some(it.parameters.len()));
                let variadic = fixed_arguments.unwrap_or(operands)..operands - 1;
                let passing = variadic.map(|index| self.passing(value, index)).collect();
                Operation::Call { passing, fixed_arguments }
            }
            Br => Operation::Branch(numbers(value.block().successors())),
            Switch => Operation::Switch(numbers(value.block().successors())),
            Return => Operation::Return,
            Unreachable => Operation::Unreachable,
            opcode => match ELEMENTWISE.iter().find(|(known, _)| *known == opcode) {
                Some((_, name)) => Operation::Elementwise(name),
                None => Operation::Other(value.to_string()),
            },
        }
    }

    fn atomicity(&self, value: ir::Value<'m>, order: AtomicOrdering) -> Atomicity {
        let scope = value.scope_id().and_then(|id| self.scopes.get(&id).copied());
        let ordering = match ordering(order) {
            Ordering::NotAtomic if value.is_volatile() => Ordering::Relaxed,
            ordering => ordering,
        };
        Atomicity { ordering, scope: scope.unwrap_or(Scope::System) }
    }
}

fn ordering(ordering: AtomicOrdering) -> Ordering {
    match ordering {
        AtomicOrdering::NotAtomic => Ordering::NotAtomic,
        AtomicOrdering::Unordered | AtomicOrdering::Monotonic => Ordering::Relaxed,
        AtomicOrdering::Acquire => Ordering::Acquire,
        AtomicOrdering::Release => Ordering::Release,
        AtomicOrdering::AcquireRelease | AtomicOrdering::SequentiallyConsistent => {
            Ordering::AcquireRelease
        }
    }
}
