//! Runs one warp until it waits, exits or has used up its turn.

use super::stepper::{Flow, Stepper};
use crate::{
    device::{Arrival, Wait, memory::RED_ZONE},
    fault::{Fault, FaultKind, Outcome},
    ir::code::Op,
    lanes::{self, equal_to, lanes},
};

impl<'a> Stepper<'a> {
    pub fn run(mut self) -> Outcome {
        loop {
            let step = &self.code.steps[self.group.position as usize];
            if step.counted && !self.turn.issue(self.group.position, self.group.mask) {
                break;
            }
            match self.execute(&step.op, step.counted) {
                Ok(Flow::Next) => self.group.position += 1,
                Ok(Flow::Moved) if self.warp.groups.is_empty() && self.is_running() => {}
                Ok(Flow::Moved) => {
                    self.set_group_down();
                    match self.warp.take_next(self.lockstep) {
                        Some(next) => self.group = next,
                        None => return Ok(()),
                    }
                }
                Ok(Flow::Pause) => break,
                Err(fault) => return Err(self.turn.locate(fault, self.group.place())),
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
            Op::Read { to, what } => self.turn.read_special(self.row(to), mask, what),
            Op::LdsKernelId { to } => lanes::fill(self.row(to), mask, |_| self.lds_kernel_id),

            Op::Load { to, at, atomicity } => {
                self.group.spin.polled |= atomicity.is_atomic();
                self.turn.load(
                    self.instruction(counted),
                    self.row(to),
                    self.addresses(at),
                    atomicity,
                )?;
            }
            Op::Store { from, at, atomicity } => {
                let (from, at) = (self.row(from), self.addresses(at));
                self.write(counted, |turn, by| turn.store(by, from, at, atomicity))?;
            }
            Op::AtomicRmw { to, at, value, ref function, ref on_global, atomicity } => {
                let (to, value, addresses) = (self.row(to), self.row(value), self.addresses(at));
                self.update(at, atomicity, atomicity.ordering, counted, |lane, old| {
                    let function = if addresses.is_global(lane) { on_global } else { function };
                    to[lane].set(old);
                    Some(function.one([old, value[lane].get(), 0]))
                })?;
            }
            Op::CmpXchg { to, at, expected, new, success, failure } => {
                let [to, matched, expected, new] =
                    [to, to.plus(1), expected, new].map(|s| self.row(s));
                self.update(at, success, failure, counted, |lane, old| {
                    to[lane].set(old);
                    matched[lane].set((old == expected[lane].get()).into());
                    (old == expected[lane].get()).then(|| new[lane].get())
                })?;
            }
            Op::Fence(atomicity) => self.turn.fence(mask, atomicity),
            Op::CopyMemory { to, from, bytes } => {
                let (to, from, bytes) = (self.addresses(to), self.addresses(from), self.row(bytes));
                self.write(counted, |turn, by| turn.copy_memory(by, to, from, bytes))?;
            }
            Op::FillMemory { to, value, bytes } => {
                let (to, value, bytes) = (self.addresses(to), self.row(value), self.row(bytes));
                self.write(counted, |turn, by| turn.fill_memory(by, to, value, bytes))?;
            }
            Op::Alloca { to, bytes, alignment, window, ref name } => {
                let start = u64::from(self.group.frame.stack) + RED_ZONE;
                let start = start.next_multiple_of(alignment.max(8).into());
                let end = start.saturating_add(self.largest(bytes));
                self.turn.allocate_stack(start..end, mask)?;
                if let Some(name) = name {
                    self.turn.name_stack(start..end, mask, name.clone());
                }
                self.group.frame.stack = end as u32;
                lanes::fill(self.row(to), mask, |_| window | start);
            }
            Op::SaveStack { to } => {
                lanes::fill(self.row(to), mask, |_| self.group.frame.stack.into())
            }
            Op::RestoreStack { from } => {
                let stack = self.largest(from) as u32;
                self.turn.release_stack(stack..self.group.frame.stack, mask);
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
            Op::Latch { header } => return Ok(self.latch(header)),
            Op::Call { callee, ref arguments, .. } => return self.call(callee, arguments, counted),
            Op::Return(ref results) => return Ok(self.leave(results)),
            Op::Exit => return Ok(self.exit()),

            Op::Barrier { name, threads, aligned } => {
                let (name, threads) =
                    (self.first(name) as u32, threads.map(|it| self.first(it) as u32));
                let arrival = Arrival { name, threads, aligned };
                self.turn.arrive(arrival)?;
                self.group.wait = Wait::Barrier(arrival);
                self.group.position += 1;
                return Ok(Flow::Moved);
            }
            Op::Exchange { to, kind, members, from } => {
                if counted {
                    self.turn.count_shuffle();
                }
                return self.exchange(to, kind, members, from);
            }
            Op::Sleep => {
                self.group.spin.polled = true;
                self.turn.sleep();
                self.group.position += 1;
                return Ok(Flow::Pause);
            }
            Op::Assume(condition) => {
                let wrong = mask & !equal_to(self.row(condition), mask, 1);
                if wrong != 0 {
                    self.turn.blame(wrong);
                    let detail = "the compiler was told to assume something that is not so";
                    return Err(Fault::new(FaultKind::FalseAssumption, detail));
                }
            }
            Op::Service { to, service, ref arguments } => {
                let arguments: Vec<_> = arguments.iter().map(|&slot| self.row(slot)).collect();
                self.turn.serve(self.instruction(counted), service, self.row(to), &arguments)?;
            }
            Op::Trap => {
                return Err(Fault::new(FaultKind::Trap, "the kernel executed a trap instruction"));
            }
            Op::Unreachable => {
                let detail = "the compiler took this point to be unreachable, which usually means \
                              undefined behaviour before it";
                return Err(Fault::new(FaultKind::Unreachable, detail));
            }
            Op::Unsupported(ref lacking) => return Err(lacking.fault()),
        }
        Ok(Flow::Next)
    }
}
