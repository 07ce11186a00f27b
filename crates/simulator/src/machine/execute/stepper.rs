//! Runs a wave for one turn.

use super::{
    registers::Registers,
    wave::{Shared, Wave},
};
use crate::{
    device::{Instruction, Position, Special, Turn},
    fault::{Fault, FaultKind, Outcome},
    lanes::low_bits,
    machine::step::{Counter, M0, Op, Step},
};

pub struct Stepper<'a, 't> {
    pub turn: Turn<'t>,
    pub kernel: &'a Shared,
    pub registers: &'a Registers,
    pub wave: &'a mut Wave,
}

pub enum Flow {
    Next,
    /// The wave's position has been set.
    Moved,
    /// The same, and the turn is over.
    Pause,
}

impl<'a> Stepper<'a, '_> {
    pub fn run(mut self) -> Outcome {
        self.acquire_after_barrier();
        while self.turn.issue(self.wave.position, self.wave.active_threads(self.registers)) {
            match self.next() {
                Ok(true) => {}
                Ok(false) => break,
                Err(fault) => return Err(self.locate(fault)),
            }
        }
        Ok(())
    }

    /// Returns whether the turn goes on.
    #[inline]
    fn next(&mut self) -> Outcome<bool> {
        let step = self.kernel.code.step(self.wave.position).ok_or_else(past_the_end)?;
        self.turn.count_instruction(step.kind);
        let has = self.kernel.descriptor.registers;
        if step.needs[0] > has[0] || step.needs[1] > has[1] {
            let [vector, accumulators] = has;
            let why = format!(
                "needs more than the kernel's {vector} vector and {accumulators} accumulation registers"
            );
            return Err(self.fault(FaultKind::InvalidLaunch, &why));
        } else if let Some(load) = self.wave.waits.load_in_the_way(&step.uses) {
            return Err(self.missing_wait(load));
        }
        Ok(match self.execute(step)? {
            Flow::Next => {
                self.wave.position = step.next;
                true
            }
            Flow::Moved => true,
            Flow::Pause => false,
        })
    }

    #[inline]
    fn execute(&mut self, step: &'a Step) -> Outcome<Flow> {
        let registers = self.registers;
        match &step.op {
            Op::Nothing => {}
            Op::Scalar(parts) => self.scalar(parts)?,
            Op::Vector(parts) if self.wave.indexed == 0 => self.vector(parts)?,
            Op::Vector(parts) => self.indexed(&parts[0], self.wave.indexed, 0xff, false)?,
            Op::Indexed { part, operands, is_scalar } => {
                self.indexed(part, *operands, u64::MAX, *is_scalar)?;
            }
            Op::IndexMode(None) => self.wave.indexed = 0,
            Op::IndexMode(Some((index, operands))) => {
                self.wave.indexed = *operands;
                let own = registers.value(index) & 0xff | u64::from(*operands) << 12;
                registers.set_scalar(M0, false, registers.scalar(M0, false) & !0xf0ff | own);
            }
            Op::Exchange(exchange) => self.exchange(exchange, step),
            Op::Memory(access) => self.access(access, step)?,
            Op::ScalarLoad(load) => self.scalar_load(load, step)?,
            Op::Branch { to, condition } => return Ok(self.branch(*to, *condition)),
            Op::Jump { to, link } => return self.jump(registers.value(to), *link, step.next),
            Op::Wait(counts) => {
                counts.iter().for_each(|&(of, count)| self.wave.waits.wait(of, count))
            }
            Op::Invalidate(scope) => self.invalidate(*scope),
            Op::WriteBack => self.write_back(),
            Op::Barrier => return self.barrier(),
            &Op::Clock { to, shift, bits, is_waited_for } => {
                let clock = &self.kernel.operands[0];
                self.turn.read_special(clock, 1, Special::Clock);
                registers.set(to, clock[0].get() >> shift & low_bits(bits));
                if is_waited_for {
                    self.start(Counter::Scalar, step);
                }
            }
            &Op::ReadMode { to, shift, bits } => {
                registers.set(to, u64::from(self.wave.mode) >> shift & low_bits(bits));
            }
            Op::SetMode { from, shift, bits } => {
                let (field, value) = (low_bits(*bits) << shift, registers.value(from) << shift);
                self.wave.mode = (u64::from(self.wave.mode) & !field | value & field) as u32;
            }
            Op::Sleep => self.turn.sleep(),
            Op::Note(service, sources) => {
                let (by, [spare @ .., unused]) = (self.instruction(), &self.kernel.operands);
                let rows =
                    sources.iter().zip(spare).map(|(it, row)| registers.values(it, by.mask, row));
                self.turn.serve(by, *service, unused, &Vec::from_iter(rows))?;
            }
            Op::Trap => return Err(Fault::new(FaultKind::Trap, "the kernel executed `s_trap`")),
            Op::EndOfCode => return Err(past_the_end()),
            Op::End => {
                self.turn.exit();
                self.wave.has_ended = true;
                return Ok(Flow::Pause);
            }
            Op::Unsupported(text) => {
                return Err(Fault::new(FaultKind::Unsupported, format!("`{text}`")));
            }
        }
        Ok(Flow::Next)
    }

    pub fn instruction(&self) -> Instruction {
        Instruction { position: self.wave.position, mask: self.registers.exec(), is_counted: true }
    }

    /// Counts an access that is now under way, with the registers that it will write.
    pub fn start(&mut self, counter: Counter, step: &Step) {
        self.wave.waits.start(counter, step.loads.clone(), self.wave.position);
    }

    /// Adds to a fault where it happened, down to the instruction.
    #[cold]
    fn locate(&self, fault: Box<Fault>) -> Box<Fault> {
        let mut fault = self.turn.locate(fault, self.wave.place(self.registers));
        fault.sites[0].activity = self.kernel.code.describe(self.wave.position);
        fault
    }

    /// A fault that names the instruction.
    #[cold]
    pub fn fault(&self, kind: FaultKind, what: &str) -> Box<Fault> {
        Fault::new(kind, format!("`{}` {what}", self.kernel.code.disassemble(self.wave.position).0))
    }

    #[cold]
    fn missing_wait(&self, load: Position) -> Box<Fault> {
        let (text, _) = self.kernel.code.disassemble(load);
        self.fault(
            FaultKind::MissingWait,
            &format!("uses a register that `{text}` may not have loaded yet"),
        )
    }
}

#[cold]
fn past_the_end() -> Box<Fault> {
    Fault::new(FaultKind::Unreachable, "the wave ran past the end of the code")
}
