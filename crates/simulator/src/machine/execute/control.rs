//! Branches, calls and barriers.

use super::stepper::{Flow, Stepper};
use crate::{
    device::{Arrival, Position, Wait},
    fault::{Fault, FaultKind, Outcome},
    machine::step::{Condition, Destination},
};

const MAX_CALL_DEPTH: usize = 2048;

impl Stepper<'_, '_> {
    #[inline]
    pub fn branch(&mut self, to: Position, condition: Condition) -> Flow {
        let is_taken = match condition {
            Condition::Always => true,
            Condition::Scc(wanted) => self.registers.scc() == wanted,
            Condition::Any(register, wanted) => (self.registers.mask(register) != 0) == wanted,
        };
        if is_taken { self.go_to(to) } else { Flow::Next }
    }

    fn go_to(&mut self, to: Position) -> Flow {
        let (wave, registers) = (&mut *self.wave, self.registers);
        if to > std::mem::replace(&mut wave.position, to) {
            return Flow::Moved;
        }
        let state = || wave.calls.iter().chain([&to]).map(|&it| it.into()).chain(registers.all());
        let is_stuck = self.turn.is_repeating(wave.threads, state);
        if is_stuck || self.turn.awaits_host() { Flow::Pause } else { Flow::Moved }
    }

    /// A call, a return, or a branch that is too long for an offset.
    pub fn jump(
        &mut self,
        address: u64,
        link: Option<Destination>,
        next: Position,
    ) -> Outcome<Flow> {
        let Some(to) = self.kernel.code.position(address) else {
            let detail = format!("{address:#x} is not the address of a device function");
            return Err(Fault::new(FaultKind::InvalidCall, detail));
        };
        let wave = &mut *self.wave;
        if let Some(link) = link {
            if wave.calls.len() >= MAX_CALL_DEPTH {
                let detail = format!("more than {MAX_CALL_DEPTH} calls are under way");
                return Err(Fault::new(FaultKind::StackOverflow, detail));
            }
            self.registers.set(link, self.kernel.code.address(next));
            wave.calls.push(wave.position);
            wave.returns.push(next);
        } else if wave.returns.pop_if(|it| *it == to).is_some() {
            wave.calls.pop();
        } else {
            return Ok(self.go_to(to));
        }
        wave.position = to;
        Ok(Flow::Moved)
    }

    pub fn barrier(&mut self) -> Outcome<Flow> {
        let arrival = Arrival { name: 0, threads: None, aligned: false };
        self.release_what_is_done();
        self.turn.arrive(arrival)?;
        self.wave.wait = Wait::Barrier(arrival);
        Ok(Flow::Pause)
    }
}
