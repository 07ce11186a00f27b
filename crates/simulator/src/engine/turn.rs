//! Runs one warp until it waits, exits or has used up its turn.

use std::cell::Cell;

use super::{
    Device,
    launch::{Launch, coordinate},
    team::{Common, site},
    warp::{Arrival, Group, Wait, Warp},
};
use crate::{
    code::{Code, Op, Slot, Special},
    fault::{Fault, FaultKind},
    lanes::{self, Mask, Row, equal_to, lanes},
    memory::RED_ZONE,
};

pub type Outcome<T = ()> = Result<T, Box<Fault>>;

/// What follows a step.
pub enum Flow {
    Next,
    /// The group's position is set, and another group may now be the lowest.
    Moved,
    /// The same, and the turn ends.
    Pause,
}

pub struct Turn<'a> {
    pub device: &'a mut Device,
    pub launch: &'a mut Launch,
    pub code: &'a Code,
    pub team: &'a mut Common,
    pub warp: &'a mut Warp,
    /// Taken out of the warp for the turn.
    pub registers: &'a [Cell<u64>],
    pub group: Group,
    /// The lanes to blame for a fault, if not the whole group.
    pub culprits: Option<Mask>,
}

/// How far a sleep moves the clock, which otherwise ticks once for each instruction.
const SLEEP_TICKS: u64 = 64;

impl<'a> Turn<'a> {
    pub fn run(mut self, instructions: u64) -> Outcome {
        let end = self.launch.statistics.warp_instructions + instructions;
        loop {
            let step = &self.code.steps[self.group.position as usize];
            if step.counted {
                if self.launch.statistics.warp_instructions >= end {
                    break;
                }
                self.launch.statistics.warp_instructions += 1;
                self.device.clock += 1;
            }
            match self.execute(&step.op, step.counted) {
                Ok(Flow::Next) => self.group.position += 1,
                Ok(Flow::Moved) if self.warp.groups.is_empty() && self.is_running() => {}
                Ok(Flow::Moved) => {
                    self.set_group_down();
                    match self.warp.take_next(self.device.lockstep) {
                        Some(next) => self.group = next,
                        None => return Ok(()),
                    }
                }
                Ok(Flow::Pause) => break,
                Err(fault) => return Err(self.locate(fault)),
            }
        }
        self.set_group_down();
        Ok(())
    }

    fn is_running(&self) -> bool {
        self.group.mask != 0 && self.group.is_ready()
    }

    fn set_group_down(&mut self) {
        let group = std::mem::take(&mut self.group);
        if group.mask != 0 {
            self.warp.insert(group);
        }
    }

    #[cold]
    fn locate(&mut self, mut fault: Box<Fault>) -> Box<Fault> {
        self.group.mask = self.culprits.unwrap_or(self.group.mask);
        fault.sites.insert(0, site(self.launch, self.team.index, self.warp.index, &self.group, ""));
        fault
    }

    #[inline]
    pub fn row(&self, slot: Slot) -> &'a Row {
        self.row_in(slot, self.group.frame.first_row)
    }

    #[inline]
    pub fn row_in(&self, slot: Slot, first_row: u32) -> &'a Row {
        let (rows, index) = match slot {
            Slot::Register(index) => (self.registers, first_row + index),
            Slot::Constant(index) => (&*self.code.constants, index),
        };
        &rows[index as usize * self.device.warp_size..][..self.device.warp_size]
    }

    /// A value as the group's first lane has it.
    pub fn first(&self, slot: Slot) -> u64 {
        self.row(slot)[self.group.mask.trailing_zeros() as usize].get()
    }

    fn largest(&self, slot: Slot) -> u64 {
        let row = self.row(slot);
        if let Slot::Constant(_) = slot {
            return row[0].get();
        }
        lanes(self.group.mask).map(|lane| row[lane].get()).max().unwrap_or(0)
    }

    #[inline]
    fn execute(&mut self, op: &'a Op, counted: bool) -> Outcome<Flow> {
        let mask = self.group.mask;
        match *op {
            Op::Copy { to, from } => lanes::copy(self.row(to), self.row(from), mask),
            Op::Compute { to, from: [a, b, c], ref function } => {
                function.all(self.row(to), [self.row(a), self.row(b), self.row(c)], mask);
            }
            Op::Combine { to, results, ref from, ref function } => {
                let (mut values, mut outputs) = (vec![0; from.len()], vec![0; results]);
                for lane in lanes(mask) {
                    values
                        .iter_mut()
                        .zip(from)
                        .for_each(|(v, &slot)| *v = self.row(slot)[lane].get());
                    function(&values, &mut outputs);
                    outputs.iter().zip(0..).for_each(|(&v, at)| self.row(to.plus(at))[lane].set(v));
                }
            }
            Op::Read { to, what } => self.read_special(self.row(to), what),

            Op::Load { to, at, atomicity } => self.load(to, at, atomicity, counted)?,
            Op::Store { from, at, atomicity } => self.store(from, at, atomicity, counted)?,
            Op::Modify { to, at, value, ref function, atomicity } => {
                let (to, value) = (self.row(to), self.row(value));
                self.update(at, atomicity, atomicity.ordering, counted, |lane, old| {
                    to[lane].set(old);
                    Some(function.one([old, value[lane].get(), 0]))
                })?;
            }
            Op::Swap { to, at, expected, new, success, failure } => {
                let [to, matched, expected, new] =
                    [to, to.plus(1), expected, new].map(|s| self.row(s));
                self.update(at, success, failure, counted, |lane, old| {
                    to[lane].set(old);
                    matched[lane].set((old == expected[lane].get()).into());
                    (old == expected[lane].get()).then(|| new[lane].get())
                })?;
            }
            Op::Fence(atomicity) => {
                self.launch.statistics.fences += 1;
                self.warp.clocks.iter_mut().for_each(|clocks| clocks.fence(mask, atomicity));
            }
            Op::CopyMemory { to, from, bytes } => self.copy_memory(to, from, bytes, counted)?,
            Op::FillMemory { to, value, bytes } => self.fill_memory(to, value, bytes, counted)?,
            Op::Alloca { to, bytes, alignment, window } => {
                let start = u64::from(self.group.frame.stack) + RED_ZONE;
                let start = start.next_multiple_of(alignment.max(8).into());
                let end = start.saturating_add(self.largest(bytes));
                self.warp.private.allocate(start..end, mask)?;
                self.group.frame.stack = end as u32;
                lanes::fill(self.row(to), mask, |_| window | start);
            }
            Op::SaveStack { to } => {
                lanes::fill(self.row(to), mask, |_| self.group.frame.stack.into())
            }
            Op::RestoreStack { from } => {
                let stack = self.largest(from) as u32;
                self.warp.private.release(stack..self.group.frame.stack, mask);
                self.group.frame.stack = stack;
            }

            Op::Jump(ref edge) => return Ok(self.follow(edge, mask)),
            Op::Branch { condition, ref edges } => {
                let value = self.first(condition);
                let same = equal_to(self.row(condition), mask, value);
                let taken = if value == 0 { mask & !same } else { same };
                return Ok(self.split([(&edges[0], taken), (&edges[1], mask & !taken)]));
            }
            Op::Switch { value, ref cases, ref default } => {
                return Ok(self.switch(value, cases, default));
            }
            Op::Repeat { header } => return Ok(self.repeat(header)),
            Op::Call { callee, ref arguments, .. } => return self.call(callee, arguments, counted),
            Op::Return(ref results) => return Ok(self.leave(results)),
            Op::Exit => return Ok(self.exit()),

            Op::Barrier { name, threads, aligned } => return self.barrier(name, threads, aligned),
            Op::Exchange { to, kind, members, from } => {
                self.launch.statistics.shuffles += u64::from(counted);
                return self.exchange(to, kind, members, from);
            }
            Op::Sleep => {
                self.group.spin.polled = true;
                self.device.clock += SLEEP_TICKS;
                self.group.position += 1;
                return Ok(Flow::Pause);
            }
            Op::Assume(condition) => {
                let wrong = mask & !equal_to(self.row(condition), mask, 1);
                if wrong != 0 {
                    self.culprits = Some(wrong);
                    let detail = "the compiler was told to assume something that is not so";
                    return Err(Fault::new(FaultKind::FalseAssumption, detail));
                }
            }
            Op::Service { to, service, ref arguments } => self.serve(to, service, arguments)?,
            Op::Stop(kind, ref detail) => return Err(Fault::new(kind, &**detail)),
        }
        Ok(Flow::Next)
    }

    fn read_special(&self, to: &Row, what: Special) {
        let (launch, mask) = (&*self.launch, self.group.mask);
        let first_thread = (self.warp.index * self.device.warp_size) as u64;
        let threads = launch.request.threads;
        let value = match what {
            Special::Lane => return lanes::fill(to, mask, |lane| lane as u64),
            Special::Thread(0) if threads[0] == launch.threads() => {
                return lanes::fill(to, mask, |lane| first_thread + lane as u64);
            }
            Special::Thread(axis) if threads[axis] == 1 => 0,
            Special::Thread(axis) => {
                let thread = |lane| coordinate(first_thread + lane as u64, threads, axis);
                return lanes::fill(to, mask, thread);
            }
            Special::Threads(axis) => threads[axis].into(),
            Special::Team(axis) => coordinate(self.team.index, launch.request.teams, axis),
            Special::Teams(axis) => launch.request.teams[axis].into(),
            Special::Warp => self.warp.index as u64,
            Special::ActiveLanes => mask,
            Special::Launch => launch.ticket,
            Special::Clock => self.device.clock,
            Special::Arguments => launch.arguments,
            Special::ImplicitArguments => {
                launch.arguments + launch.kernel().argument_bytes.next_multiple_of(8)
            }
            Special::DispatchPacket => launch.packet,
            Special::SharedTableRow => launch.kernel().shared_table_row,
            Special::DynamicSharedBytes => launch.request.dynamic_shared_bytes,
        };
        lanes::fill(to, mask, |_| value);
    }

    fn barrier(&mut self, name: Slot, threads: Option<Slot>, aligned: bool) -> Outcome<Flow> {
        let (name, threads) =
            (self.first(name) as u32, threads.map(|slot| self.first(slot) as u32));
        let invalid = |detail| Err(Fault::new(FaultKind::InvalidBarrier, detail));
        if name >= 16 {
            return invalid(format!("barriers are numbered 0 to 15, not {name}"));
        } else if let Some(count) = threads.filter(|count| *count == 0 || count % 32 != 0) {
            return invalid(format!("a barrier waits for whole warps, not for {count} threads"));
        }
        self.launch.statistics.barriers += 1;
        self.group.wait = Wait::Barrier(Arrival { name, threads, aligned });
        self.group.position += 1;
        Ok(Flow::Moved)
    }
}
