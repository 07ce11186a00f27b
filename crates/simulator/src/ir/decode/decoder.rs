//! What decoding one function keeps track of, and how it emits steps.

use std::collections::HashMap;

use super::{constants::Constants, types::Types};
use crate::{
    device::Facts,
    ir::{
        code::{Op, Slot, Step},
        plain::{self, Operand, Program, TypeId, Value},
        unsupported::{Decoded, Unsupported},
    },
    lanes::Function,
};

/// The constants that the code uses, each once.
#[derive(Default)]
pub struct Pool {
    pub values: Vec<u64>,
    indices: HashMap<u64, u32>,
}

impl Pool {
    pub fn number(&mut self, value: u64) -> Slot {
        Slot::Constant(*self.indices.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        }))
    }
}

/// Decodes one function.
pub struct Decoder<'a> {
    pub program: &'a Program,
    pub constants: &'a Constants<'a>,
    pub function: &'a plain::Function,
    pub pool: &'a mut Pool,
    pub steps: &'a mut Vec<Step>,
    /// The first register of each value. One that only its own block uses gets it on the way.
    pub locals: Vec<Option<Slot>>,
    pub next_register: u32,
    /// The most registers in use at any point.
    pub registers: u32,
    /// The hidden last parameter of a variadic function.
    pub variadic_arguments: Slot,
    /// The current instruction's number as a value, its place in the source, and what else is known.
    pub value: usize,
    pub location: Option<u32>,
    pub fact: Facts,
    /// Those of the module's steps, if they are wanted.
    pub facts: Option<&'a mut Vec<Facts>>,
    /// Whether the next step stands for the current instruction.
    pub counted: bool,
}

/// A call's result and arguments.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub to: Slot,
    pub ty: TypeId,
    pub arguments: &'a [Operand],
}

impl Decoder<'_> {
    pub fn emit(&mut self, op: Op) {
        let counted = std::mem::take(&mut self.counted);
        self.steps.push(Step { op, counted, location: self.location });
    }

    pub fn compute(&mut self, to: Slot, from: &[Slot], function: Function) {
        let from = std::array::from_fn(|index| *from.get(index).unwrap_or(&Slot::ZERO));
        self.emit(Op::Compute { to, from, function });
    }

    pub fn copy(&mut self, to: Slot, from: &[Slot]) {
        for (index, &from) in from.iter().enumerate() {
            self.emit(Op::Copy { to: to.plus(index), from });
        }
    }

    pub fn assign(&mut self, to: Slot, from: Operand) -> Decoded<()> {
        let from = self.slots(from)?;
        self.copy(to, &from);
        Ok(())
    }

    pub fn assign_number(&mut self, to: Slot, value: u64) {
        let from = self.pool.number(value);
        self.emit(Op::Copy { to, from });
    }

    /// Registers that last until the end of the current instruction, or of the block for a result.
    pub fn temporary(&mut self, count: usize) -> Slot {
        let first = self.next_register;
        self.next_register += count as u32;
        self.registers = self.registers.max(self.next_register);
        Slot::Register(first)
    }

    pub fn slots(&mut self, operand: Operand) -> Decoded<Vec<Slot>> {
        match operand.value {
            Value::Local(value) => {
                let first = self.locals[value].ok_or(Unsupported::UseBeforeDefinition)?;
                Ok((0..self.program.leaves(operand.ty)?.len()).map(|i| first.plus(i)).collect())
            }
            Value::Constant(_) => {
                let values = self.constants.registers(operand)?;
                Ok(values.into_iter().map(|value| self.pool.number(value)).collect())
            }
        }
    }

    pub fn all_slots(&mut self, operands: &[Operand]) -> Decoded<Vec<Slot>> {
        let each = operands.iter().map(|&operand| self.slots(operand));
        Ok(each.collect::<Decoded<Vec<_>>>()?.concat())
    }

    /// The one register of a scalar.
    pub fn slot(&mut self, operand: Operand) -> Decoded<Slot> {
        match *self.slots(operand)? {
            [only] => Ok(only),
            _ => Err(Unsupported::WideOperand),
        }
    }
}
