//! Reads instructions and constant expressions.

use llvm::ir::{self, AtomicOrdering, Opcode::*, ValueKind};

use super::{Instruction, Operation, operators, reader::Reader};
use crate::device::{Atomicity, Ordering, Scope};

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
            is_runtime: self.reads_marks
                && value.is_instruction()
                && self.module.has_annotation(value, abi::entry::RUNTIME_ANNOTATION),
        }
    }

    fn operation(&mut self, value: ir::Value<'m>, operands: usize) -> Operation {
        let numbers = |blocks: Vec<_>| blocks.iter().map(|block| self.blocks[block]).collect();
        if let Some(predicate) = value.int_predicate() {
            return Operation::Elementwise(operators::of_icmp(predicate));
        } else if let Some(predicate) = value.float_predicate() {
            return Operation::Elementwise(operators::of_fcmp(predicate));
        } else if let Some(op) = value.atomic_op() {
            return Operation::AtomicRmw(
                operators::of_atomicrmw(op),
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
            AddrSpaceCast => Operation::AddrSpaceCast,
            opcode => operators::of_opcode(opcode)
                .map_or_else(|| Operation::Other(value.to_string()), Operation::Elementwise),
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
