//! Branches, loops, calls and returns: where groups split, and where they end.

use super::{
    group::{Frame, Spin},
    stepper::{Flow, Stepper},
};
use crate::{
    device::{Position, memory::FUNCTION_WINDOW},
    fault::{Fault, FaultKind, Outcome},
    ir::code::{Edge, Op, Slot},
    lanes::{self, Mask, equal_to},
};

const MAX_CALL_DEPTH: usize = 2048;

/// A loop that polls counts as spinning after this many rounds that change nothing, or this many
/// of any kind. Yielding sooner would keep lanes apart that only retry a compare-and-swap.
const IDLE_ROUNDS: u32 = 4;
const POLLING_ROUNDS: u32 = 1024;

impl<'a> Stepper<'a> {
    #[inline]
    pub fn follow(&mut self, edge: &Edge, mask: Mask) -> Flow {
        for &(to, from) in &edge.copies {
            lanes::copy(self.row(to), self.row(from), mask);
        }
        self.group.mask = mask;
        self.group.position = edge.target;
        Flow::Moved
    }

    /// Sends lanes along edges. Those of the last edge that has any stay the running group.
    #[inline]
    pub fn split(&mut self, ways: impl IntoIterator<Item = (&'a Edge, Mask)>) -> Flow {
        let mut rest = self.group.mask;
        for (edge, mask) in ways.into_iter().filter(|&(_, mask)| mask != 0) {
            self.follow(edge, mask);
            rest &= !mask;
            if rest == 0 {
                break;
            }
            self.warp.insert(self.group.clone());
        }
        Flow::Moved
    }

    pub fn switch(&mut self, value: Slot, cases: &'a [(u64, Edge)], default: &'a Edge) -> Flow {
        let (row, mut rest) = (self.row(value), self.group.mask);
        self.split(std::iter::from_fn(|| {
            let value = row.get(rest.trailing_zeros() as usize)?.get();
            let same = equal_to(row, rest, value);
            rest &= !same;
            let case = cases.iter().find(|(case, _)| *case == value);
            Some((case.map_or(default, |(_, edge)| edge), same))
        }))
    }

    pub fn latch(&mut self, header: Position) -> Flow {
        self.group.position = header;
        let Spin { polled, progressed, rounds, idle_rounds, mask } = self.group.spin;
        let mut spins = self.turn.is_repeating(self.group.mask, || {
            let groups = self.warp.groups.iter().chain([&self.group]);
            let places = groups.flat_map(|group| group.path().map(u64::from).chain([group.mask]));
            let registers = &self.registers[..self.group.frame.end_row as usize * self.warp_size];
            places.chain(registers.iter().map(|value| value.get()))
        });
        if polled {
            let again = mask == self.group.mask;
            let rounds = if again { rounds + 1 } else { 1 };
            let idle_rounds = if again && !progressed { idle_rounds + 1 } else { 0 };
            spins |= idle_rounds >= IDLE_ROUNDS || rounds % POLLING_ROUNDS == 0;
            self.group.spin =
                Spin { rounds, idle_rounds, mask: self.group.mask, ..Spin::default() };
        }
        self.group.has_yielded = spins && !self.lockstep;
        if spins || self.turn.awaits_host() { Flow::Pause } else { Flow::Moved }
    }

    pub fn call(&mut self, callee: Slot, arguments: &[Slot], counted: bool) -> Outcome<Flow> {
        let pointer = self.first(callee);
        let Some(routine) = self.code.routines.get(pointer.wrapping_sub(FUNCTION_WINDOW) as usize)
        else {
            let detail = format!("{pointer:#x} is not the address of a device function");
            return Err(Fault::new(FaultKind::InvalidCall, detail));
        };
        if self.group.callers.len() >= MAX_CALL_DEPTH {
            let detail = format!("calls are nested more than {MAX_CALL_DEPTH} deep");
            return Err(Fault::new(FaultKind::StackOverflow, detail));
        }
        let caller = self.group.frame;
        let end_row = caller.end_row + routine.registers.max(arguments.len() as u32);
        if end_row as usize * self.warp_size > self.registers.len() {
            // The registers cannot grow during a turn, so the call is made in the next one.
            self.warp.needed_rows = end_row;
            if counted {
                self.turn.replay();
            }
            return Ok(Flow::Pause);
        }
        // Lanes that call another function stay behind, and make their call first.
        let mask = equal_to(self.row(callee), self.group.mask, pointer);
        if mask != self.group.mask {
            let mut others = self.group.clone();
            others.mask &= !mask;
            self.warp.insert(others);
        }
        for (&argument, parameter) in arguments.iter().zip(0..) {
            let parameter = self.row_in(Slot::Register(parameter), caller.end_row);
            lanes::copy(parameter, self.row(argument), mask);
        }
        self.group.calls.push(self.group.position);
        self.group.callers.push(caller);
        self.group.frame = Frame { first_row: caller.end_row, end_row, ..caller };
        (self.group.mask, self.group.position) = (mask, routine.entry);
        Ok(Flow::Moved)
    }

    pub fn leave(&mut self, values: &[Slot]) -> Flow {
        let Some((call, caller)) = self.group.calls.pop().zip(self.group.callers.pop()) else {
            return self.exit();
        };
        let mask = self.group.mask;
        if let Op::Call { to, results, .. } = self.code.steps[call as usize].op {
            for (index, &value) in values.iter().take(results as usize).enumerate() {
                lanes::copy(self.row_in(to.plus(index), caller.first_row), self.row(value), mask);
            }
        }
        self.turn.release_stack(caller.stack..self.group.frame.stack, mask);
        (self.group.frame, self.group.position) = (caller, call + 1);
        Flow::Moved
    }

    pub fn exit(&mut self) -> Flow {
        self.warp.live &= !std::mem::take(&mut self.group.mask);
        self.turn.exit();
        self.complete_exchanges();
        Flow::Moved
    }
}
