//! What a function does with the values that it loads. Unset bytes may be moved, but not used.

use std::collections::HashSet;

use crate::{
    arithmetic::{IntegerOp, Operator},
    device::Loaded,
    ir::plain::{Constant, Function, Instruction, Operation, Program, Shape, TypeId, Value},
};

#[derive(Default)]
pub struct Uses<'a> {
    /// By their numbers as values, which the parameters have first.
    instructions: Vec<Option<&'a Instruction>>,
    /// For each value, its users and which operand of them it is.
    users: Vec<Vec<(usize, usize)>>,
}

/// What has been done to a value's bits so far.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bits {
    Whole,
    /// Some are set or cleared, as for a bit-field.
    Masked,
    /// They are in other places, as when a structure is split up or put together.
    Moved,
}

impl<'a> Uses<'a> {
    pub fn of(function: &'a Function) -> Self {
        let parameters = function.parameters.iter().map(|_| None);
        let instructions =
            Vec::from_iter(parameters.chain(function.blocks.iter().flatten().map(Some)));
        let mut users = vec![Vec::new(); instructions.len()];
        for (user, instruction) in instructions.iter().enumerate() {
            for (index, operand) in instruction.iter().flat_map(|it| &it.operands).enumerate() {
                if let Value::Local(value) = operand.value {
                    users[value].push((user, index));
                }
            }
        }
        Self { instructions, users }
    }

    pub fn fate(&self, program: &Program, value: usize) -> Loaded {
        let Some(load) = self.instructions[value] else { return Loaded::Copied };
        match load.operation {
            Operation::Load(_) => {}
            Operation::AtomicRmw(Operator::Xchg, _) if self.users[value].is_empty() => {
                return Loaded::Ignored;
            }
            _ => return Loaded::Copied,
        }
        // Padding is never of these types, nor a whole element of an array of numbers.
        let element = self.indexed_element(program, load);
        let is_data = match program.types[load.ty].shape {
            Shape::Float(_) | Shape::Pointer { .. } => true,
            Shape::Integer { bits: 9.. } => element == Some(load.ty),
            _ => false,
        };
        if self.uses_every_element(program, load, value) {
            return Loaded::Used;
        }
        self.follow(program, load, value, if is_data { Loaded::Used } else { Loaded::Copied })
    }

    /// The optimizer joins the loads of neighbouring members, and then takes the vector apart again.
    fn uses_every_element(&self, program: &Program, load: &Instruction, value: usize) -> bool {
        let Shape::Vector { length, .. } = program.types[load.ty].shape else { return false };
        let used = self.users[value].iter().filter_map(|&(number, _)| {
            let user = self.instructions[number]?;
            let (Operation::ExtractElement, Value::Constant(place)) =
                (&user.operation, user.operands.last()?.value)
            else {
                return None;
            };
            (self.follow(program, load, number, Loaded::Copied) == Loaded::Used).then_some(place)
        });
        used.collect::<HashSet<_>>().len() == length
    }

    /// What becomes of `value`, which is what `load` read or a part of it. `moved` is the fate of being stored.
    fn follow(&self, program: &Program, load: &Instruction, value: usize, moved: Loaded) -> Loaded {
        let element = self.indexed_element(program, load);
        let (mut fate, mut pending, mut seen) =
            (Loaded::Ignored, vec![(value, Bits::Whole)], HashSet::new());
        while let Some((value, bits)) = pending.pop().filter(|_| fate != Loaded::Used) {
            for &(number, index) in &self.users[value] {
                let user = self.instructions[number].expect("a user is an instruction");
                let has_constant =
                    user.operands.iter().any(|it| matches!(it.value, Value::Constant(_)));
                let mut follow = |change| {
                    pending.extend(seen.insert(number).then_some((number, bits.max(change))));
                    Loaded::Ignored
                };
                fate = fate.max(match user.operation {
                    Operation::Store(_)
                        if index == 0
                            && bits != Bits::Moved
                            && user.operands[1].value == load.operands[0].value =>
                    {
                        Loaded::Ignored
                    }
                    Operation::Store(_) if index == 0 => moved,
                    // The optimizer may load both sides of a choice, where it knows them to exist.
                    Operation::Select if index != 0 && element.is_none() => Loaded::Ignored,
                    Operation::Select if index != 0 => Loaded::Copied,
                    Operation::Phi { .. }
                    | Operation::Freeze
                    | Operation::BitCast
                    | Operation::InsertValue(_)
                    | Operation::ExtractValue(_) => follow(Bits::Whole),
                    Operation::InsertElement if index < 2 => follow(Bits::Whole),
                    Operation::ExtractElement | Operation::ShuffleVector(_) => Loaded::Copied,
                    Operation::Elementwise(Operator::Integer(operator)) => match operator {
                        IntegerOp::Trunc | IntegerOp::ZExt => follow(Bits::Moved),
                        IntegerOp::Shl | IntegerOp::LShr if has_constant => follow(Bits::Moved),
                        IntegerOp::And if has_constant => follow(Bits::Masked),
                        IntegerOp::Or if has_constant || bits != Bits::Whole => {
                            follow(Bits::Masked)
                        }
                        _ => Loaded::Used,
                    },
                    Operation::Return => moved,
                    Operation::Call { .. } if !calls_intrinsic(program, user) => moved,
                    _ => Loaded::Used,
                });
            }
        }
        fate
    }

    /// The type of the array's elements, if the address is an element's with a computed index.
    fn indexed_element(&self, program: &Program, load: &Instruction) -> Option<TypeId> {
        let Value::Local(pointer) = load.operands[0].value else { return None };
        let Instruction { operation: Operation::ElementPointer { source }, operands, .. } =
            self.instructions[pointer]?
        else {
            return None;
        };
        let mut ty = *source;
        while let Shape::Array { element, .. } = program.types[ty].shape {
            ty = element;
        }
        operands[1..].iter().any(|index| matches!(index.value, Value::Local(_))).then_some(ty)
    }
}

fn calls_intrinsic(program: &Program, call: &Instruction) -> bool {
    let Some(Value::Constant(callee)) = call.operands.last().map(|it| it.value) else {
        return false;
    };
    matches!(program.constants[callee], Constant::Function(it) if program.functions[it].blocks.is_empty())
}
