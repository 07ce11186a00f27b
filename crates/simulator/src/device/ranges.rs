//! Copies and fills of whole ranges, which each lane does word by word.

use super::{
    atomicity::Atomicity,
    memory::Action,
    operands::{Addresses, Instruction},
    turn::Turn,
};
use crate::{
    fault::Outcome,
    lanes::{Row, lanes, low_bits},
};

impl Turn<'_> {
    pub fn copy_memory(
        &mut self,
        by: Instruction,
        to: Addresses,
        from: Addresses,
        bytes: &Row,
    ) -> Outcome {
        self.count(by, from, Atomicity::NOT_ATOMIC);
        self.count(by, to, Atomicity::NOT_ATOMIC);
        self.check_range(by, from, bytes, Action::Read)?;
        self.check_range(by, to, bytes, Action::Write)?;
        let mut words = Vec::new();
        for lane in lanes(by.mask) {
            let (to, from, bytes) = (to.flat(lane), from.flat(lane), bytes[lane].get());
            // All is read before any is written, as the ranges may overlap.
            for (offset, size) in pieces(bytes) {
                words.push(self.peek(by, lane, from.wrapping_add(offset), size)?);
            }
            for ((offset, size), word) in pieces(bytes).zip(words.drain(..)) {
                self.poke(by, lane, to.wrapping_add(offset), size, word)?;
            }
        }
        self.count_range(by, from, bytes, Action::Read);
        self.count_range(by, to, bytes, Action::Write);
        self.observe_written(by, to, |lane| bytes[lane].get());
        Ok(())
    }

    pub fn fill_memory(
        &mut self,
        by: Instruction,
        to: Addresses,
        value: &Row,
        bytes: &Row,
    ) -> Outcome {
        self.count(by, to, Atomicity::NOT_ATOMIC);
        self.check_range(by, to, bytes, Action::Write)?;
        for lane in lanes(by.mask) {
            let (start, word) = (to.flat(lane), u64::from_le_bytes([value[lane].get() as u8; 8]));
            for (offset, size) in pieces(bytes[lane].get()) {
                let word = word & low_bits(size as u32 * 8);
                self.poke(by, lane, start.wrapping_add(offset), size, word)?;
            }
        }
        self.count_range(by, to, bytes, Action::Write);
        Ok(())
    }
}

/// The offset and the size of each word of a range.
fn pieces(bytes: u64) -> impl Iterator<Item = (u64, u64)> {
    (0..bytes).step_by(8).map(move |offset| (offset, (bytes - offset).min(8)))
}
