//! Makes a step of an instruction's text. Whatever is not understood in full is unsupported.

mod control;
mod exchange;
mod memory;
mod names;
mod operands;
mod packed;
mod scalar;
mod syntax;
mod vector;

use self::syntax::{Assembly, Operand, Term};
use super::{
    generation::Generation,
    step::{ACCUMULATORS, Halves, Op, Register, Step},
};
use crate::device::{InstructionKind, Position, Service};

/// What is known of an instruction beside its text.
#[derive(Clone, Copy)]
pub struct Context {
    pub generation: &'static Generation,
    /// Its first 32 bits, for the fields that the text spells out at length.
    pub word: u32,
    /// The position and the address of the instruction that follows it.
    pub next: Position,
    pub next_address: u64,
}

struct Decoder<'a> {
    context: Context,
    assembly: Assembly<'a>,
    /// The registers that the instruction loads, which then leave its operands.
    loads: Option<Halves>,
}

pub fn decode(text: &str, context: Context) -> Step {
    let mut step = Step {
        op: Op::Unsupported(text.to_owned()),
        kind: InstructionKind::Scalar,
        next: context.next,
        uses: Vec::new(),
        loads: None,
        needs: [0; 2],
    };
    let mut decode_half = |text| {
        let mut decoder = Decoder { context, assembly: Assembly::parse(text), loads: None };
        count_registers(&mut step.needs, &decoder.assembly.operands);
        let (op, kind) = decoder.instruction().filter(|_| decoder.assembly.modifiers.is_empty())?;
        step.uses.extend(decoder.assembly.operands.iter().filter_map(|it| it.halves()));
        (step.kind, step.loads) = (kind, decoder.loads);
        Some(op)
    };
    // RDNA issues some pairs of vector instructions as one.
    let op = match text.split_once("::").map(|(x, y)| [x, y].map(&mut decode_half)) {
        None => decode_half(text),
        Some([Some(Op::Vector(x)), Some(Op::Vector(y))]) => Some(Op::Vector([x, y].concat())),
        Some(_) => None,
    };
    Step { op: op.unwrap_or(step.op), ..step }
}

/// Gives a step that does nothing a runtime's note to act on, such as `released v[2:3]`.
pub fn decode_note(text: &str, step: Step) -> Step {
    let Assembly { name, operands, .. } = Assembly::parse(text);
    let service = match (&*name, operands.len()) {
        ("allocated", 2) => Service::Allocated,
        ("released", 1) => Service::Released,
        ("fatal", 1) => Service::Fatal,
        _ => return step,
    };
    let Some(values) = operands.iter().map(|it| it.whole()).collect() else { return step };
    let mut step = Step { op: Op::Note(service, values), ..step };
    count_registers(&mut step.needs, &operands);
    step
}

fn count_registers(needs: &mut [Register; 2], operands: &[Operand]) {
    for operand in operands {
        let (first, count) = match operand.term {
            Term::Vector { first, count } => (first, count),
            Term::Half { register, .. } => (register, 1),
            _ => continue,
        };
        let needed = &mut needs[usize::from(first >= ACCUMULATORS)];
        *needed = (*needed).max((first % ACCUMULATORS).saturating_add(count));
    }
}

impl Decoder<'_> {
    fn instruction(&mut self) -> Option<(Op, InstructionKind)> {
        let name = self.assembly.name.clone();
        if let Some(found) = self.control(&name).or_else(|| self.exchange(&name)) {
            return Some(found);
        }
        match name.split_once('_')? {
            ("s", name) => match name.strip_prefix("load_") {
                Some(ty) => Some((self.scalar_load(ty)?, InstructionKind::ScalarMemory)),
                None => Some((self.scalar(name)?, InstructionKind::Scalar)),
            },
            ("v", "accvgpr_mov_b32") => Some((self.vector("mov_b32")?, InstructionKind::SpillCopy)),
            ("v", name) => Some((self.vector(name)?, InstructionKind::Vector)),
            (space, name) => self.memory(space, name),
        }
    }

    /// The operands, if there are exactly so many.
    fn operands<const COUNT: usize>(&self) -> Option<[Operand; COUNT]> {
        self.assembly.operands.as_slice().try_into().ok()
    }

    /// Takes note that the first operand is written only after a wait.
    fn load_first_operand(&mut self) {
        self.loads = self.assembly.operands.remove(0).halves();
    }
}

#[cfg(test)]
mod tests;
