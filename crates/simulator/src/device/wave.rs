//! What a turn offers an executor of machine code, which sees whole waves and not threads.

use super::{
    atomicity::Atomicity,
    memory::{Owner, SHARED_WINDOW, window},
    operands::Addresses,
    races::WaveRules,
    turn::Turn,
};
use crate::lanes::{self, Mask};

const FLAG_BYTES: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionKind {
    Vector,
    Scalar,
    Branch,
    /// Also barriers, and hints about timing.
    Wait,
    ScalarMemory,
    VectorMemory,
    SharedMemory,
    Stack,
    /// Whole registers, to or from a fixed place on the stack.
    SpillAccess,
    /// To or from an accumulation register.
    SpillCopy,
}

impl Turn<'_> {
    /// The lanes that stand for a wave in a fence or at a barrier.
    pub const WHOLE_WAVE: Mask = 1;

    /// Tells the race checker that the warp's lanes act as one, in the order of its instructions.
    pub fn act_as_wave(&mut self, marks_atomic_stores: bool) {
        self.launch.statistics.machine.get_or_insert_default();
        self.warp
            .clocks
            .iter_mut()
            .for_each(|it| it.wave = Some(WaveRules { marks_atomic_stores, is_like_flag: false }));
    }

    /// Tells the race checker whether the next access looks like one of a flag: all its lanes use one
    /// word, which is in shared memory or is a whole variable.
    #[inline]
    pub fn describe_access(&mut self, at: Addresses, mask: Mask) {
        if let Some(rules) = self.warp.clocks.as_mut().and_then(|clocks| clocks.wave.as_mut()) {
            let lane = mask.trailing_zeros() as usize;
            let (address, memory) = (at.flat(lane), &mut self.device.memory);
            let mut is_variable = || {
                let found = memory.region(address, FLAG_BYTES);
                found.is_some_and(|(it, owner)| {
                    owner == Owner::Variable && it.range() == (address..address + FLAG_BYTES)
                })
            };
            rules.is_like_flag = lanes::all_equal(at.pointers, mask, at.pointers[lane].get())
                && (window(address) == SHARED_WINDOW || is_variable());
        }
    }

    /// A fence that is no instruction.
    #[inline]
    pub fn order_wave(&mut self, atomicity: Atomicity) {
        self.warp.clocks.iter_mut().for_each(|clocks| clocks.fence(Self::WHOLE_WAVE, atomicity));
    }

    /// How much of the allocation that holds an address lies from there on.
    pub fn bytes_from(&mut self, address: u64) -> u64 {
        self.device
            .memory
            .region(address, 1)
            .map_or(u64::MAX, |(region, _)| region.range().end - address)
    }

    #[inline]
    pub fn count_instruction(&mut self, kind: InstructionKind) {
        use InstructionKind::*;
        let Some(counts) = &mut self.launch.statistics.machine else { return };
        counts.spills += u64::from(matches!(kind, SpillAccess | SpillCopy));
        *match kind {
            Vector | SpillCopy => &mut counts.vector,
            Scalar => &mut counts.scalar,
            Branch => &mut counts.branches,
            Wait => &mut counts.waits,
            ScalarMemory => &mut counts.scalar_memory,
            VectorMemory => &mut counts.vector_memory,
            SharedMemory => &mut counts.shared_memory,
            Stack | SpillAccess => &mut counts.stack,
        } += 1;
    }

    /// For an instruction whose kind does not show that it is one.
    pub fn count_spill(&mut self) {
        self.launch.statistics.machine.iter_mut().for_each(|counts| counts.spills += 1);
    }
}
