//! The values of constants, once every variable has an address.

use targets::Arch;

use super::types::Types;
use crate::{
    arithmetic::{self, Operator, signed},
    device::memory::{FUNCTION_WINDOW, value_of},
    ir::{
        plain::{Constant, Instruction, Operand, Operation, Program, Shape, TypeId, Value},
        unsupported::{Decoded, Unsupported},
    },
    lanes::{Function, function, low_bits},
};

pub struct Constants<'a> {
    pub program: &'a Program,
    pub arch: Arch,
    /// The address of each global in its own address space, if it has one.
    pub addresses: &'a [Option<u64>],
}

/// A `getelementptr` as a sum.
pub struct Offsets {
    pub fixed: u64,
    /// Each index that is not a constant, with its stride.
    pub scaled: Vec<(Operand, u64)>,
}

impl Constants<'_> {
    fn get(&self, operand: Operand) -> Option<&Constant> {
        let Value::Constant(index) = operand.value else { return None };
        Some(&self.program.constants[index])
    }

    /// The value of a scalar, if it is a constant.
    pub fn number(&self, operand: Operand) -> Option<u64> {
        self.get(operand)?;
        self.registers(operand).ok().filter(|all| all.len() == 1).map(|all| all[0])
    }

    pub fn registers(&self, operand: Operand) -> Decoded<Vec<u64>> {
        if let Some(Constant::Aggregate(parts)) = self.get(operand) {
            let parts = parts.iter().map(|&part| self.registers(part));
            return Ok(parts.collect::<Decoded<Vec<_>>>()?.concat());
        }
        let leaves = self.program.leaves(operand.ty)?;
        let mut memory = vec![0; leaves.last().map_or(0, |last| last.offset as usize + 8)];
        self.write(operand, 0, &mut |at, bytes| {
            memory[at as usize..][..bytes.len()].copy_from_slice(bytes);
        })?;
        let read = |offset, bits| value_of(&memory[offset as usize..][..8]) & low_bits(bits);
        Ok(leaves.iter().map(|leaf| read(leaf.offset, leaf.bits)).collect())
    }

    /// Lays a constant out in memory that holds zeros.
    pub fn write(&self, operand: Operand, at: u64, put: &mut dyn FnMut(u64, &[u8])) -> Decoded<()> {
        let program = self.program;
        let size = program.size(operand.ty) as usize;
        let value = match self.get(operand).ok_or(Unsupported::VariableInConstant)? {
            Constant::Zero => return Ok(()),
            Constant::Bytes(bytes) => {
                put(at, &bytes[..size.min(bytes.len())]);
                return Ok(());
            }
            Constant::Aggregate(parts) => {
                let offsets = (0..).map_while(|index| program.part(operand.ty, index));
                let mut placed = parts.iter().zip(offsets);
                return placed
                    .try_for_each(|(&part, (offset, _))| self.write(part, at + offset, put));
            }
            Constant::Global(index) => self.addresses[*index].ok_or_else(|| {
                Unsupported::UndefinedVariable(program.globals[*index].name.clone())
            })?,
            Constant::Function(index) => FUNCTION_WINDOW | *index as u64,
            // A cast between numbers and vectors keeps the bytes.
            Constant::Expression(cast) if matches!(cast.operation, Operation::BitCast) => {
                return self.write(cast.operands[0], at, put);
            }
            Constant::Expression(expression) => self.evaluate(expression)?,
            Constant::InlineAssembly(text) | Constant::Other(text) => {
                return Err(Unsupported::Constant(text.clone()));
            }
        };
        put(at, &value.to_le_bytes()[..size.min(8)]);
        Ok(())
    }

    fn evaluate(&self, expression: &Instruction) -> Decoded<u64> {
        let Instruction { operation, operands, ty, .. } = expression;
        let value = |index: usize| match operands.get(index) {
            Some(&operand) => match *self.registers(operand)? {
                [value] => Ok(value),
                _ => Err(Unsupported::WideConstantExpression),
            },
            None => Ok(0),
        };
        match operation {
            Operation::BitCast => value(0),
            Operation::ElementPointer { source } => {
                Ok(value(0)?.wrapping_add(self.offsets(*source, &operands[1..])?.fixed))
            }
            Operation::AddrSpaceCast => {
                Ok(self.addr_space_cast(operands[0].ty, *ty).one([value(0)?, 0, 0]))
            }
            Operation::Elementwise(operator) => {
                Ok(self.function(*operator, operands[0].ty, *ty)?.one([value(0)?, value(1)?, 0]))
            }
            other => Err(Unsupported::ConstantExpression(format!("{other:?}"))),
        }
    }

    pub fn offsets(&self, source: TypeId, indices: &[Operand]) -> Decoded<Offsets> {
        let program = self.program;
        let mut offsets = Offsets { fixed: 0, scaled: Vec::new() };
        let mut ty = source;
        for (depth, &index) in indices.iter().enumerate() {
            if let (1.., Shape::Struct(fields)) = (depth, program.shape(ty)) {
                let (offset, field) = fields[self.registers(index)?[0] as usize];
                offsets.fixed = offsets.fixed.wrapping_add(offset);
                ty = field;
                continue;
            }
            if let (1.., &(Shape::Array { element, .. } | Shape::Vector { element, .. })) =
                (depth, program.shape(ty))
            {
                ty = element;
            }
            match self.number(index) {
                Some(number) => {
                    let count = signed(number, program.scalar(index.ty)?.bits()) as u64;
                    offsets.fixed =
                        offsets.fixed.wrapping_add(count.wrapping_mul(program.size(ty)));
                }
                None => offsets.scaled.push((index, program.size(ty))),
            }
        }
        Ok(offsets)
    }

    /// An operation on elements that each fit a register.
    pub fn function(&self, operator: Operator, from: TypeId, to: TypeId) -> Decoded<Function> {
        let (source, result) = (self.program.scalar(from)?, self.program.scalar(to)?);
        arithmetic::narrow(operator, source, result).ok_or(Unsupported::Operator(operator))
    }

    pub fn addr_space_cast(&self, from: TypeId, to: TypeId) -> Function {
        let null = u64::from(self.arch.capabilities().null_offset);
        match (self.program.window(from), self.program.window(to)) {
            (0, 0) => function(|pointer, _, _| pointer),
            (0, _) => function(move |flat, _, _| if flat == 0 { null } else { flat & 0xffff_ffff }),
            (window, _) => function(move |at, _, _| if at == null { 0 } else { window | at }),
        }
    }
}
