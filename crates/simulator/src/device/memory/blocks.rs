//! The blocks of a heap that a runtime keeps in a variable of its own and announces.
//!
//! From the lowest block to the end of the variable, only live blocks may be used. The exception
//! is each block's header, which may be written once and read at any time.

use std::collections::BTreeMap;

use super::address::Action;
use crate::fault::FaultKind;

const HEADER_BYTES: u64 = 16;

#[derive(Default)]
pub struct Blocks(BTreeMap<u64, Block>);

struct Block {
    bytes: u64,
    is_live: bool,
    unwritten_header: u64,
}

impl Blocks {
    pub fn allocate(&mut self, start: u64, bytes: u64) {
        let (first, end) = (start.saturating_sub(HEADER_BYTES), start + bytes);
        while let Some((&stale, _)) = self
            .0
            .range(..end + HEADER_BYTES)
            .next_back()
            .filter(|&(at, old)| at + old.bytes > first && !old.is_live)
        {
            self.0.remove(&stale);
        }
        self.0.insert(start, Block { bytes, is_live: true, unwritten_header: HEADER_BYTES });
    }

    /// Returns the size of the block, if a live one started there.
    pub fn release(&mut self, start: u64) -> Option<u64> {
        let block = self.0.get_mut(&start)?;
        std::mem::take(&mut block.is_live).then_some(block.bytes)
    }

    /// The start and the size of the block that is nearest to an address.
    pub fn nearest(&self, address: u64) -> Option<(u64, u64)> {
        let around =
            self.0.range(..=address).next_back().into_iter().chain(self.0.range(address..).next());
        let around = around.map(|(&start, block)| (start, block.bytes));
        around.min_by_key(|&(start, bytes)| address.abs_diff(address.clamp(start, start + bytes)))
    }

    pub fn check(&mut self, address: u64, bytes: u64, action: Action) -> Result<(), FaultKind> {
        let Some((&start, block)) = self.0.range_mut(..=address + HEADER_BYTES).next_back() else {
            return Ok(());
        };
        let end = address + bytes;
        match action {
            _ if address >= start && address < start + block.bytes && !block.is_live => {
                Err(FaultKind::UseAfterFree)
            }
            _ if address >= start && end <= start + block.bytes => Ok(()),
            Action::Read if end <= start => Ok(()),
            Action::Write if end <= start && bytes <= block.unwritten_header => {
                block.unwritten_header -= bytes;
                Ok(())
            }
            _ => Err(FaultKind::GlobalOutOfBounds),
        }
    }
}

#[test]
fn a_released_header_stays_readable_beside_a_new_block() {
    let mut blocks = Blocks::default();
    blocks.allocate(16, 16);
    blocks.allocate(48, 16);
    assert_eq!(blocks.release(48), Some(16));
    blocks.allocate(80, 16);
    assert_eq!(blocks.check(32, 4, Action::Read), Ok(()));
    assert_eq!(blocks.check(48, 4, Action::Read), Err(FaultKind::UseAfterFree));
}
