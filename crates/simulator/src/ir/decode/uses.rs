//! What a function does with the values that it loads. Unset bytes may be moved, but not used.

use std::collections::HashSet;

use crate::{
    arithmetic::{IntegerOp, Operator},
    device::Loaded,
    ir::plain::{Constant, Function, Instruction, Operation, Program, Shape, Value},
};

#[derive(Default)]
pub struct Uses<'a> {
    /// By their numbers as values, which the parameters have first.
    instructions: Vec<Option<&'a Instruction>>,
    /// For each value, its users and which operand of them it is.
    users: Vec<Vec<(usize, usize)>>,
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
        // Padding is never given one of these types.
        let is_data =
            matches!(program.types[load.ty].shape, Shape::Float(_) | Shape::Pointer { .. });
        let moved = if is_data { Loaded::Used } else { Loaded::Copied };
        // With each value, whether its bits have been picked apart.
        let (mut fate, mut pending, mut seen) =
            (Loaded::Ignored, vec![(value, false)], HashSet::new());
        while let Some((value, is_picked)) = pending.pop().filter(|_| fate != Loaded::Used) {
            for &(number, index) in &self.users[value] {
                let user = self.instructions[number].expect("a user is an instruction");
                let has_constant =
                    user.operands.iter().any(|it| matches!(it.value, Value::Constant(_)));
                let mut follow = |is_picked| {
                    pending.extend(seen.insert(number).then_some((number, is_picked)));
                    Loaded::Ignored
                };
                fate = fate.max(match user.operation {
                    Operation::Store(_)
                        if index == 0 && user.operands[1].value == load.operands[0].value =>
                    {
                        Loaded::Ignored
                    }
                    Operation::Store(_) if index == 0 => moved,
                    // The optimizer may load both sides of a choice.
                    Operation::Select if index != 0 => Loaded::Ignored,
                    Operation::Phi { .. }
                    | Operation::Freeze
                    | Operation::BitCast
                    | Operation::InsertValue(_)
                    | Operation::ExtractValue(_) => follow(is_picked),
                    Operation::InsertElement if index < 2 => follow(is_picked),
                    Operation::ExtractElement | Operation::ShuffleVector(_) => Loaded::Copied,
                    Operation::Elementwise(Operator::Integer(operator)) => match operator {
                        IntegerOp::Trunc | IntegerOp::ZExt => follow(true),
                        IntegerOp::And | IntegerOp::Shl | IntegerOp::LShr if has_constant => {
                            follow(true)
                        }
                        IntegerOp::Or if has_constant || is_picked => follow(true),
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
}

fn calls_intrinsic(program: &Program, call: &Instruction) -> bool {
    let Some(Value::Constant(callee)) = call.operands.last().map(|it| it.value) else {
        return false;
    };
    matches!(program.constants[callee], Constant::Function(it) if program.functions[it].blocks.is_empty())
}
