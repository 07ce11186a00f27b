//! What a step works on: the running group, its registers, and the device.

use std::cell::Cell;

use super::{group::Group, warp::Warp};
use crate::{
    device::{Addresses, Atomicity, Instruction, Ordering, Turn},
    fault::Outcome,
    ir::code::{Address, Code, Slot},
    lanes::{Row, lanes},
};

/// What follows a step.
pub enum Flow {
    Next,
    /// The group's position is set, and another group may now be the lowest.
    Moved,
    /// The same, and the turn ends.
    Pause,
}

pub struct Stepper<'a> {
    pub turn: Turn<'a>,
    pub code: &'a Code,
    pub warp_size: usize,
    pub lockstep: bool,
    pub lds_kernel_id: u64,
    pub warp: &'a mut Warp,
    /// Taken out of the warp for the turn, as is the running group.
    pub registers: &'a [Cell<u64>],
    pub group: Group,
}

impl<'a> Stepper<'a> {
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
        &rows[index as usize * self.warp_size..][..self.warp_size]
    }

    /// A value as the group's first lane has it.
    pub fn first(&self, slot: Slot) -> u64 {
        self.row(slot)[self.group.mask.trailing_zeros() as usize].get()
    }

    pub fn largest(&self, slot: Slot) -> u64 {
        let row = self.row(slot);
        if let Slot::Constant(_) = slot {
            return row[0].get();
        }
        lanes(self.group.mask).map(|lane| row[lane].get()).max().unwrap_or(0)
    }

    #[inline]
    pub fn instruction(&self, is_counted: bool) -> Instruction {
        Instruction { position: self.group.position, mask: self.group.mask, is_counted }
    }

    #[inline]
    pub fn addresses(&self, Address { pointer, offset, window, bits }: Address) -> Addresses<'a> {
        Addresses { pointers: self.row(pointer), offset, window, bits }
    }

    /// Does an access that may write, and notes whether that was progress.
    #[inline]
    pub fn write(
        &mut self,
        counted: bool,
        access: impl FnOnce(&mut Turn, Instruction) -> Outcome,
    ) -> Outcome {
        let (by, before) = (self.instruction(counted), self.turn.changes());
        access(&mut self.turn, by)?;
        self.group.spin.progressed |= self.turn.changes() != before;
        Ok(())
    }

    /// As [`Turn::update`].
    pub fn update(
        &mut self,
        at: Address,
        atomicity: Atomicity,
        failure: Ordering,
        counted: bool,
        new_value: impl Fn(usize, u64) -> Option<u64>,
    ) -> Outcome {
        self.group.spin.polled = true;
        let at = self.addresses(at);
        self.write(counted, |turn, by| turn.update(by, at, atomicity, failure, new_value))
    }
}
