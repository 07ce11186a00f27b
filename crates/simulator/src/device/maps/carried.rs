//! Unset bytes stay unset when the host copies them: from one allocation to another, or to itself and back.
//! Where a copy's source has some, they are the words that still hold the fill of fresh memory.

use std::ops::Range;

use super::{Mapping, Maps};
use crate::{
    device::memory::{Arena, is_in_arena, process},
    fault::Outcome,
};

/// A process, and an address in it.
pub type HostAddress = (u32, u64);

/// A copy to the host that had unset bytes.
pub struct Fetch {
    bytes: u64,
    advice: String,
}

const PIECE_BYTES: u64 = 1 << 16;

impl Maps {
    /// `range` is about to be copied to the host.
    pub fn note_fetch(&mut self, range: Range<u64>, to: HostAddress) {
        let bytes = range.end - range.start;
        match self.at(range.start).filter(|it| it.has_unset(range)).map(Mapping::advice_for_fetch) {
            Some(advice) => self.unset_fetches.insert(to, Fetch { bytes, advice }),
            None => self.unset_fetches.remove(&to),
        };
    }

    /// If the host's bytes may have come from unset memory, the advice for a kernel that uses them.
    pub fn unset_on_host(&self, (process, start): HostAddress, bytes: u64) -> Option<String> {
        let mut before = self.unset_fetches.range((process, 0)..(process, start + bytes)).rev();
        Some(before.find(|((_, at), it)| at + it.bytes > start)?.1.advice.clone())
    }

    /// The same for a range on a device.
    pub fn unset_on_device(&self, range: Range<u64>) -> Option<String> {
        self.at(range.start).filter(|it| it.has_unset(range)).map(Mapping::advice_for_copy)
    }
}

impl Mapping {
    /// `range` is about to get the bytes at `from`, some of which may be unset.
    pub fn receive_unset(
        &mut self,
        range: Range<u64>,
        from: u64,
        advice: String,
        arena: &Arena,
    ) -> Outcome {
        for start in (range.start.next_multiple_of(4)..range.end).step_by(PIECE_BYTES as usize) {
            let source = from + (start - range.start);
            let mut bytes = vec![0; (range.end - start).min(PIECE_BYTES) as usize];
            if is_in_arena(source) {
                arena.read_all(source, &mut bytes);
            } else if !process::read(self.tenant.process, source, &mut bytes)? {
                break;
            }
            for (address, word) in (start..).step_by(4).zip(bytes.as_chunks().0) {
                if self.unset_if_garbage(address, u32::from_le_bytes(*word)) {
                    self.unset_source.get_or_insert_with(|| advice.clone());
                }
            }
        }
        Ok(())
    }
}
