//! What the executor keeps for a wave.

use std::{array, cell::Cell, rc::Rc};

use super::{
    registers::Registers,
    waits::{Ticket, Waits},
};
use crate::{
    device::{Place, Position, Wait},
    lanes::{MAX_LANES, Mask},
    machine::{code::Code, descriptor::Descriptor, step::Register},
};

pub type Buffer = [Cell<u64>; MAX_LANES];

/// What all the waves of a kernel use.
pub struct Shared {
    pub code: Rc<Code>,
    pub entry: Position,
    pub descriptor: Descriptor,
    /// Rows for the operands and the results of the one instruction that is running.
    pub operands: [Buffer; 4],
    pub results: [[Buffer; 2]; 2],
}

impl Shared {
    pub fn new(code: Rc<Code>, entry: Position, descriptor: Descriptor) -> Self {
        let buffer = |_| array::from_fn(|_| Cell::new(0));
        let results = array::from_fn(|_| array::from_fn(buffer));
        Self { code, entry, descriptor, operands: array::from_fn(buffer), results }
    }
}

/// All of a wave but its registers.
#[derive(Default)]
pub struct Wave {
    pub position: Position,
    /// The lanes that are threads. Code may use the others to hold values.
    pub threads: Mask,
    /// The calls that are under way, and where each returns to.
    pub calls: Vec<Position>,
    pub returns: Vec<Position>,
    pub wait: Wait,
    pub has_started: bool,
    pub has_ended: bool,
    pub mode: u32,
    /// The operands of vector instructions that `m0` is added to.
    pub indexed: u32,
    /// How much stack each thread has, and how much of that has been touched.
    pub stack_limit: u64,
    pub stack_bytes: u64,
    /// The vector registers whose lanes hold spilled scalar registers.
    pub spill_registers: Vec<Register>,
    pub waits: Waits,
    pub unreleased: Unreleased,
}

/// What stands between a wave and a release.
#[derive(Default)]
pub struct Unreleased {
    /// Its last write to shared memory, and its last store and update of global memory.
    pub shared: Option<Ticket>,
    pub global: [Option<Ticket>; 2],
    pub needs_write_back: bool,
    pub has_left_barrier: bool,
}

impl Wave {
    pub fn place(&self, registers: &Registers) -> Place<'_> {
        let lanes = self.active_threads(registers);
        Place { lanes, position: self.position, calls: &self.calls, wait: self.wait }
    }

    /// Those that an instruction of the whole wave is laid on.
    pub fn active_threads(&self, registers: &Registers) -> Mask {
        Some(registers.exec() & self.threads).filter(|&it| it != 0).unwrap_or(self.threads)
    }
}
