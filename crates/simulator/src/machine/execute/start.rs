//! The executor's side of the device's interface, and the state in which a wave starts.

use std::{cell::Cell, rc::Rc};

use super::{
    memory::STACK_BUFFER,
    registers::Registers,
    stepper::Stepper,
    wave::{Shared, Wave},
};
use crate::{
    device::{Executor, Launch, Place, Position, Special, Status, Turn, Wait, WarpState},
    fault::Outcome,
    lanes::{self, Mask},
    machine::{
        code::Code,
        descriptor::{Descriptor, Preset},
        step::{Destination, EXEC, TRAP_REGISTERS},
    },
};

/// Runs the kernels of one code object.
pub struct Machine {
    kernels: Vec<Rc<Shared>>,
}

impl Machine {
    /// There is an entry for each of the module's kernels, in their order.
    pub fn new(code: Rc<Code>, entries: Vec<(Position, Descriptor)>) -> Self {
        let kernel = |(entry, descriptor)| Rc::new(Shared::new(code.clone(), entry, descriptor));
        Self { kernels: entries.into_iter().map(kernel).collect() }
    }
}

impl Executor for Machine {
    fn start_warp(&self, launch: &Launch, threads: Mask) -> Box<dyn WarpState> {
        let kernel = self.kernels[launch.request.kernel.index].clone();
        let (position, mode) = (kernel.entry, kernel.descriptor.mode);
        let Descriptor { stack_bytes, has_dynamic_stack, .. } = kernel.descriptor;
        let stack_limit =
            stack_bytes.max(u64::from(has_dynamic_stack) * launch.request.stack_bytes);
        let registers = Registers::new(&kernel.descriptor);
        registers.set(Destination::Mask(EXEC), threads);
        Box::new(Running {
            kernel,
            registers,
            wave: Wave { position, threads, mode, stack_limit, ..Wave::default() },
        })
    }
}

struct Running {
    kernel: Rc<Shared>,
    registers: Registers,
    wave: Wave,
}

impl Running {
    fn preset_registers(&self, turn: &Turn) {
        let Self { kernel, registers, wave } = self;
        let special = |what| {
            let value = [Cell::new(0)];
            turn.read_special(&value, 1, what);
            value[0].get()
        };
        for &(first, count, preset) in &kernel.descriptor.presets {
            let value = match preset {
                None => 0,
                Some(Preset::StackBuffer) => {
                    registers.set_scalar(first + 2, true, STACK_BUFFER[1]);
                    STACK_BUFFER[0]
                }
                Some(Preset::DispatchPacket) => special(Special::DispatchPacket),
                Some(Preset::Arguments) => special(Special::Arguments),
                Some(Preset::DispatchId) => special(Special::Launch),
                Some(Preset::StackBytes) => wave.stack_limit,
                Some(Preset::Team(axis)) => special(Special::Team(axis)),
                Some(Preset::TeamInfo) => {
                    let threads: u64 = (0..3).map(|axis| special(Special::Threads(axis))).product();
                    u64::from(special(Special::Warp) == 0) << 31
                        | threads.div_ceil(registers.lanes as u64)
                }
            };
            registers.set_scalar(first, count > 1, value);
        }
        if kernel.code.generation.has_team_ids_in_trap_registers {
            let [x, y, z] = [0, 1, 2].map(|axis| special(Special::Team(axis)));
            for (index, value) in [(7, y | z << 16), (8, special(Special::Warp) << 25), (9, x)] {
                registers.set_scalar(TRAP_REGISTERS + index, false, value);
            }
        }
        // The thread's three coordinates share a register.
        let (ids, coordinate) = (registers.row(0), &kernel.operands[0]);
        turn.read_special(ids, wave.threads, Special::Thread(0));
        for axis in (1..3).filter(|&axis| special(Special::Threads(axis)) > 1) {
            turn.read_special(coordinate, wave.threads, Special::Thread(axis));
            lanes::update(ids, coordinate, wave.threads, |ids, it| ids | it << (10 * axis));
        }
    }
}

impl WarpState for Running {
    fn run(&mut self, mut turn: Turn) -> Outcome<Status> {
        if !std::mem::replace(&mut self.wave.has_started, true) {
            self.preset_registers(&turn);
            turn.act_as_wave(!self.kernel.code.generation.store_scopes.is_empty());
        }
        let Self { kernel, registers, wave } = self;
        Stepper { turn, kernel, registers, wave }.run()?;
        Ok(match wave.wait {
            _ if wave.has_ended => Status::Exited,
            Wait::Barrier(arrival) => Status::AtBarrier(arrival),
            Wait::Ready | Wait::Lanes => Status::Ready,
        })
    }

    fn leave_barrier(&mut self) -> Mask {
        let barrier = self.kernel.code.step(self.wave.position).expect("it has been decoded");
        (self.wave.position, self.wave.wait) = (barrier.next, Wait::Ready);
        self.wave.unreleased.has_left_barrier = true;
        Turn::WHOLE_WAVE
    }

    fn place(&self, index: usize) -> Option<Place<'_>> {
        (index == 0 && !self.wave.has_ended).then(|| self.wave.place(&self.registers))
    }
}
