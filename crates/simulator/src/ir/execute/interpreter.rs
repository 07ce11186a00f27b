//! The interpreter's side of the device's interface.

use std::{
    cell::{Cell, RefCell},
    mem,
    rc::Rc,
};

use targets::Arch;

use super::{
    group::{Frame, Group},
    stepper::Stepper,
    warp::Warp,
};
use crate::{
    device::{Executor, Launch, Place, Status, Turn, Wait, WarpState, memory::value_of},
    fault::Outcome,
    ir::code::Code,
    lanes::{Mask, low_bits},
};

/// Runs the kernels of one module.
pub struct Interpreter {
    module: Rc<Shared>,
}

/// What all the warps of a module use.
struct Shared {
    code: Rc<Code>,
    entries: Vec<Entry>,
    warp_size: usize,
    lockstep: bool,
    spare_registers: SpareRegisters,
}

/// The registers of warps that have ended, for those of any module that start.
pub type SpareRegisters = Rc<RefCell<Vec<Vec<Cell<u64>>>>>;

/// How a kernel starts.
pub struct Entry {
    pub routine: usize,
    pub parameters: Vec<Parameter>,
    pub lds_kernel_id: u64,
}

/// How one register of a kernel's parameters comes out of the argument buffer.
pub enum Parameter {
    Value { offset: u64, bits: u32 },
    Address { offset: u64 },
}

impl Parameter {
    fn value(&self, launch: &Launch) -> u64 {
        match *self {
            Self::Address { offset } => launch.arguments + offset,
            Self::Value { offset, bits } => {
                let bytes = &launch.request.arguments[offset as usize..];
                value_of(&bytes[..bits.div_ceil(8) as usize]) & low_bits(bits)
            }
        }
    }
}

impl Interpreter {
    /// There is an entry for each of the module's kernels, in their order.
    pub fn new(
        code: Rc<Code>,
        entries: Vec<Entry>,
        arch: Arch,
        spare_registers: SpareRegisters,
    ) -> Self {
        let (warp_size, lockstep) = (arch.wave_size as usize, arch.runs_in_lockstep());
        Self { module: Rc::new(Shared { code, entries, warp_size, lockstep, spare_registers }) }
    }
}

impl Executor for Interpreter {
    fn start_warp(&self, launch: &Launch, lanes: Mask) -> Box<dyn WarpState> {
        let Shared { code, entries, warp_size, spare_registers, .. } = &*self.module;
        let entry = &entries[launch.request.kernel.index];
        let routine = &code.routines[entry.routine];
        let mut registers = spare_registers.borrow_mut().pop().unwrap_or_default();
        registers.resize(registers.len().max(routine.registers as usize * warp_size), Cell::new(0));
        for (row, parameter) in registers.chunks_mut(*warp_size).zip(&entry.parameters) {
            row.fill(Cell::new(parameter.value(launch)));
        }
        let frame = Frame { end_row: routine.registers, ..Frame::default() };
        let group = Group { mask: lanes, position: routine.entry, frame, ..Group::default() };
        let warp = Warp { groups: vec![group], live: lanes, registers, ..Warp::default() };
        Box::new(Running { module: self.module.clone(), lds_kernel_id: entry.lds_kernel_id, warp })
    }
}

struct Running {
    module: Rc<Shared>,
    lds_kernel_id: u64,
    warp: Warp,
}

impl WarpState for Running {
    fn run(&mut self, turn: Turn) -> Outcome<Status> {
        let Shared { ref code, warp_size, lockstep, .. } = *self.module;
        let (warp, lds_kernel_id) = (&mut self.warp, self.lds_kernel_id);
        let mut taken = mem::take(&mut warp.registers);
        let needed = warp.needed_rows as usize * warp_size;
        if needed > taken.len() {
            taken.resize(needed + needed / 2, Cell::new(0));
        }
        let group = warp.take_next(lockstep).expect("a ready warp has a ready group");
        let registers = &taken;
        Stepper { turn, code, warp_size, lockstep, lds_kernel_id, warp, registers, group }.run()?;
        warp.registers = taken;
        Ok(warp.status(lockstep))
    }

    fn leave_barrier(&mut self) -> Mask {
        let waits = |group: &Group| matches!(group.wait, Wait::Barrier(_));
        let lanes = self.warp.groups.iter().filter(|it| waits(it)).fold(0, |all, it| all | it.mask);
        self.warp.wake(waits);
        lanes
    }

    fn place(&self, index: usize) -> Option<Place<'_>> {
        self.warp.groups.get(index).map(Group::place)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.module.spare_registers.borrow_mut().push(mem::take(&mut self.warp.registers));
    }
}
