//! Goes through a function's blocks and instructions.

use super::{
    control,
    decoder::Decoder,
    layout::{self, Item},
    types::Types,
    uses::Uses,
};
use crate::{
    device::Facts,
    ir::{
        code::{Op, Slot},
        plain::{Instruction, Operation, Passing, Value},
        unsupported::{Decoded, Unsupported},
    },
};

impl Decoder<'_> {
    /// Returns the size of the function's frame.
    pub fn decode(mut self) -> u32 {
        let function = self.function;
        if function.blocks.is_empty() {
            self.emit(Op::Unsupported(Unsupported::Declaration(function.name.clone()).into()));
            return 0;
        }
        let sizes = function.blocks.iter().map(Vec::len);
        let first_values: Vec<usize> = sizes
            .scan(function.parameters.len(), |next, size| {
                Some(std::mem::replace(next, *next + size))
            })
            .collect();
        self.assign_lasting_registers(&first_values);
        let uses = if self.facts.is_some() { Uses::of(function) } else { Uses::default() };
        self.copy_parameters();

        let (entry, lasting) = (self.steps.len(), self.next_register);
        let successors: Vec<_> =
            function.blocks.iter().map(|block| control::targets(block)).collect();
        let mut labels = control::Labels::new(function.blocks.len());
        for item in layout::order(&successors) {
            labels.place(item, self.steps.len() as u32);
            match item {
                Item::Latch(block) => self.emit(Op::Latch { header: labels.start(block) }),
                Item::Block(block) => {
                    self.next_register = lasting;
                    self.block(block, &first_values, &uses);
                }
            }
        }
        labels.resolve(&mut self.steps[entry..], entry as u32);
        self.registers
    }

    /// Gives registers to the parameters, the phis and the values that other blocks use.
    fn assign_lasting_registers(&mut self, first_values: &[usize]) {
        let function = self.function;
        for parameter in &function.parameters {
            let slot = self.temporary(self.program.width(parameter.ty));
            self.locals.push(Some(slot));
        }
        self.variadic_arguments = self.temporary(function.is_variadic.into());

        let instructions: Vec<_> = function.blocks.iter().flatten().collect();
        self.locals.resize(self.locals.len() + instructions.len(), None);
        for (block, &first) in function.blocks.iter().zip(first_values) {
            for (instruction, own) in block.iter().zip(first..) {
                let is_phi = matches!(instruction.operation, Operation::Phi { .. });
                let used = instruction.operands.iter().filter_map(|operand| match operand.value {
                    Value::Local(value) if is_phi || !(first..own).contains(&value) => Some(value),
                    _ => None,
                });
                for value in used.chain(is_phi.then_some(own)) {
                    if self.locals[value].is_none() {
                        let ty = instructions[value - function.parameters.len()].ty;
                        self.locals[value] = Some(self.temporary(self.program.width(ty)));
                    }
                }
            }
        }
    }

    fn copy_parameters(&mut self) {
        for (index, parameter) in self.function.parameters.iter().enumerate() {
            if let (Passing::Copied { ty, alignment }, Some(slot)) =
                (parameter.passing, self.locals[index])
            {
                self.copy_to_stack(slot, parameter.ty, self.program.size(ty), alignment);
            }
        }
    }

    fn block(&mut self, block: usize, first_values: &[usize], uses: &Uses) {
        for (instruction, value) in self.function.blocks[block].iter().zip(first_values[block]..) {
            let width = self.program.width(instruction.ty);
            let to = self.locals[value].unwrap_or_else(|| self.temporary(width));
            self.locals[value] = Some(to);
            self.location = instruction.location.map(|index| index as u32);
            self.counted = true;
            (self.value, self.fact) =
                (value, Facts { is_runtime: instruction.is_runtime, ..Facts::default() });
            let (in_use, first_step) = (self.next_register, self.steps.len());
            let decoded = match instruction.operation {
                Operation::Branch(_) | Operation::Switch(_) => {
                    self.branch(instruction, block, first_values)
                }
                _ => self.instruction(instruction, to),
            };
            if let Err(lacking) = decoded {
                self.emit(Op::Unsupported(lacking.into()));
            }
            if let Some(facts) = &mut self.facts {
                facts.resize(first_step, Facts::default());
                facts.resize(
                    self.steps.len(),
                    Facts { loaded: uses.fate(self.program, value), ..self.fact },
                );
            }
            self.next_register = in_use;
        }
        self.counted = false;
    }

    fn instruction(&mut self, instruction: &Instruction, to: Slot) -> Decoded<()> {
        let Instruction { operation, operands, ty, .. } = instruction;
        match operation {
            Operation::Phi { .. } | Operation::Branch(_) | Operation::Switch(_) => {}
            Operation::Elementwise(operator) => self.elementwise(*operator, to, *ty, operands)?,
            Operation::AddrSpaceCast => self.addr_space_cast(to, *ty, operands[0])?,
            Operation::BitCast => self.bit_cast(to, *ty, operands[0])?,
            Operation::Freeze => self.assign(to, operands[0])?,
            Operation::Select => self.select(to, operands)?,
            Operation::ExtractElement => self.extract_element(to, operands)?,
            Operation::InsertElement => self.insert_element(to, operands)?,
            Operation::ShuffleVector(mask) => self.shuffle_vector(to, operands, mask)?,
            Operation::ExtractValue(path) => self.extract_value(to, operands[0], path)?,
            Operation::InsertValue(path) => self.insert_value(to, operands, path)?,
            Operation::ElementPointer { source } => {
                self.element_pointer(to, instruction, *source)?
            }
            Operation::Alloca { ty: object, alignment } => {
                self.alloca(to, instruction, *object, *alignment)?;
            }
            Operation::Load(atomicity) => self.load(to, *ty, operands[0], *atomicity)?,
            Operation::Store(atomicity) => self.store(operands[0], operands[1], *atomicity)?,
            Operation::AtomicRmw(operator, atomicity) => {
                self.atomic_rmw(to, *operator, operands, *atomicity)?
            }
            Operation::CompareExchange { success, failure } => {
                self.cmpxchg(to, operands, *success, *failure)?;
            }
            Operation::Fence(atomicity) => self.emit(Op::Fence(*atomicity)),
            Operation::Call { passing, fixed_arguments } => {
                self.call(to, instruction, *fixed_arguments, passing)?;
            }
            Operation::Return => {
                let results = self.all_slots(operands)?;
                self.emit(Op::Return(results.into()));
            }
            Operation::Unreachable => self.emit(Op::Unreachable),
            Operation::Other(text) => return Err(Unsupported::Instruction(text.clone())),
        }
        Ok(())
    }
}
