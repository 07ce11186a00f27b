//! Turns a module into [`Code`]. What the engine lacks becomes a step that stops with a message,
//! so it matters only if it is reached.

mod amdgpu;
mod calls;
mod constants;
mod control;
mod intrinsics;
mod layout;
mod memory;
mod nvptx;
mod ptx;
mod types;
mod values;

use std::{cell::Cell, collections::HashMap, iter};

use crate::plain::{self, Instruction, Operand, Operation, Passing, Program, Value};

use self::layout::Item;
pub use self::{constants::Constants, types::Types};
use crate::{
    code::{Code, Op, Routine, Slot, Step},
    fault::FaultKind,
    lanes::Function,
};

/// The error names what the engine lacks.
pub type Decoded<T> = Result<T, String>;

pub fn decode(constants: &Constants) -> Code {
    let warp_size = constants.arch.wave_size as usize;
    let mut code = Code::default();
    let mut pool = Pool::default();
    pool.number(0);
    for function in &constants.program.functions {
        let entry = code.steps.len() as u32;
        let decoder = Decoder {
            program: constants.program,
            constants,
            function,
            pool: &mut pool,
            steps: &mut code.steps,
            locals: Vec::new(),
            next_register: 0,
            registers: 0,
            variadic_arguments: Slot::ZERO,
            location: None,
            counted: false,
        };
        let registers = decoder.decode();
        code.routines.push(Routine { name: function.name.clone(), entry, registers });
    }
    let rows = pool.values.iter().map(|&value| iter::repeat_n(Cell::new(value), warp_size));
    code.constants = rows.flatten().collect();
    code
}

/// The constants that the code uses, each once.
#[derive(Default)]
struct Pool {
    values: Vec<u64>,
    indices: HashMap<u64, u32>,
}

impl Pool {
    fn number(&mut self, value: u64) -> Slot {
        Slot::Constant(*self.indices.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        }))
    }
}

/// Decodes one function.
struct Decoder<'a> {
    program: &'a Program,
    constants: &'a Constants<'a>,
    function: &'a plain::Function,
    pool: &'a mut Pool,
    steps: &'a mut Vec<Step>,
    /// The first register of each value. One that only its own block uses gets it on the way.
    locals: Vec<Option<Slot>>,
    next_register: u32,
    /// The most registers in use at any point.
    registers: u32,
    /// The hidden last parameter of a variadic function.
    variadic_arguments: Slot,
    location: Option<u32>,
    /// Whether the next step stands for the current instruction.
    counted: bool,
}

impl Decoder<'_> {
    /// Returns the size of the function's frame.
    fn decode(mut self) -> u32 {
        let function = self.function;
        if function.blocks.is_empty() {
            let detail = format!("a call to `{}`, which has no definition", function.name);
            self.emit(Op::Stop(FaultKind::Unsupported, detail.into()));
            return 0;
        }
        let sizes = function.blocks.iter().map(Vec::len);
        let first_values: Vec<usize> = sizes
            .scan(function.parameters.len(), |next, size| {
                Some(std::mem::replace(next, *next + size))
            })
            .collect();
        self.assign_lasting_registers(&first_values);
        self.copy_parameters();

        let (entry, lasting) = (self.steps.len(), self.next_register);
        let successors: Vec<_> =
            function.blocks.iter().map(|block| control::targets(block)).collect();
        let mut labels = control::Labels::new(function.blocks.len());
        for item in layout::order(&successors) {
            labels.place(item, self.steps.len() as u32);
            match item {
                Item::Latch(block) => self.emit(Op::Repeat { header: labels.start(block) }),
                Item::Block(block) => {
                    self.next_register = lasting;
                    self.block(block, &first_values);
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

    fn block(&mut self, block: usize, first_values: &[usize]) {
        for (instruction, value) in self.function.blocks[block].iter().zip(first_values[block]..) {
            let width = self.program.width(instruction.ty);
            let to = self.locals[value].unwrap_or_else(|| self.temporary(width));
            self.locals[value] = Some(to);
            self.location = instruction.location.map(|index| index as u32);
            self.counted = true;
            let in_use = self.next_register;
            let decoded = match instruction.operation {
                Operation::Branch(_) | Operation::Switch(_) => {
                    self.branch(instruction, block, first_values)
                }
                _ => self.instruction(instruction, to),
            };
            if let Err(lacking) = decoded {
                let detail = format!("the simulator does not implement {lacking}");
                self.emit(Op::Stop(FaultKind::Unsupported, detail.into()));
            }
            self.next_register = in_use;
        }
        self.counted = false;
    }

    fn instruction(&mut self, instruction: &Instruction, to: Slot) -> Decoded<()> {
        let Instruction { operation, operands, ty, .. } = instruction;
        match operation {
            Operation::Phi { .. } | Operation::Branch(_) | Operation::Switch(_) => {}
            Operation::Elementwise(name) => self.elementwise(name, to, *ty, operands)?,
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
            Operation::Modify(name, atomicity) => self.modify(to, name, operands, *atomicity)?,
            Operation::CompareExchange { success, failure } => {
                self.swap(to, operands, *success, *failure)?;
            }
            Operation::Fence(atomicity) => self.emit(Op::Fence(*atomicity)),
            Operation::Call { passing, fixed_arguments } => {
                self.call(to, instruction, *fixed_arguments, passing)?;
            }
            Operation::Return => {
                let results = self.all_slots(operands)?;
                self.emit(Op::Return(results.into()));
            }
            Operation::Unreachable => {
                let detail = "the compiler took this point to be unreachable, which usually means \
                              undefined behaviour before it";
                self.emit(Op::Stop(FaultKind::Unreachable, detail.into()));
            }
            Operation::Other(text) => return Err(format!("`{text}`")),
        }
        Ok(())
    }

    fn emit(&mut self, op: Op) {
        let counted = std::mem::take(&mut self.counted);
        self.steps.push(Step { op, counted, location: self.location });
    }

    fn compute(&mut self, to: Slot, from: &[Slot], function: Function) {
        let from = std::array::from_fn(|index| *from.get(index).unwrap_or(&Slot::ZERO));
        self.emit(Op::Compute { to, from, function });
    }

    fn copy(&mut self, to: Slot, from: &[Slot]) {
        for (index, &from) in from.iter().enumerate() {
            self.emit(Op::Copy { to: to.plus(index), from });
        }
    }

    fn assign(&mut self, to: Slot, from: Operand) -> Decoded<()> {
        let from = self.slots(from)?;
        self.copy(to, &from);
        Ok(())
    }

    fn assign_number(&mut self, to: Slot, value: u64) {
        let from = self.pool.number(value);
        self.emit(Op::Copy { to, from });
    }

    /// Registers that last until the end of the current instruction, or of the block for a result.
    fn temporary(&mut self, count: usize) -> Slot {
        let first = self.next_register;
        self.next_register += count as u32;
        self.registers = self.registers.max(self.next_register);
        Slot::Register(first)
    }

    fn slots(&mut self, operand: Operand) -> Decoded<Vec<Slot>> {
        match operand.value {
            Value::Local(value) => {
                let first = self.locals[value].ok_or("a value used before its definition")?;
                Ok((0..self.program.leaves(operand.ty)?.len()).map(|i| first.plus(i)).collect())
            }
            Value::Constant(_) => {
                let values = self.constants.registers(operand)?;
                Ok(values.into_iter().map(|value| self.pool.number(value)).collect())
            }
        }
    }

    fn all_slots(&mut self, operands: &[Operand]) -> Decoded<Vec<Slot>> {
        let each = operands.iter().map(|&operand| self.slots(operand));
        Ok(each.collect::<Decoded<Vec<_>>>()?.concat())
    }

    /// The one register of a scalar.
    fn slot(&mut self, operand: Operand) -> Decoded<Slot> {
        match *self.slots(operand)? {
            [only] => Ok(only),
            _ => Err("this instruction on a value of more than 64 bits".to_owned()),
        }
    }
}
