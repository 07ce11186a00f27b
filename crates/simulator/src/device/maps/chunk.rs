//! The parts in which a mapping's state is kept.

use std::ops::Range;

use crate::device::memory::Arena;

pub type Flags = u8;
pub const UNSET: Flags = 1;
/// The host has changed it since either side last set the device's copy.
pub const STALE: Flags = 2;
/// It has been copied one way or the other. Until then, the host's byte is another matter.
pub const SENT: Flags = 4;

pub const CHUNK: u64 = 16 << 10;

#[derive(Clone)]
pub struct Chunk {
    /// The flags of every byte, while `each` is empty.
    pub all: Flags,
    pub each: Vec<Flags>,
    pub has_sent_bytes: bool,
    /// The host's bytes when they were last looked at. It is empty while the device has the same.
    pub host_bytes: Vec<u8>,
    /// The latest launch that has looked.
    pub launch: u64,
}

/// The part of a range that lies in one chunk.
pub struct Piece {
    pub index: usize,
    pub within: Range<usize>,
    /// The whole chunk's addresses.
    pub start: u64,
    pub length: usize,
}

impl Chunk {
    pub fn new(all: Flags) -> Self {
        Self {
            all,
            each: Vec::new(),
            has_sent_bytes: all == SENT,
            host_bytes: Vec::new(),
            launch: 0,
        }
    }

    #[inline]
    pub fn each(&mut self, length: usize) -> &mut [Flags] {
        if self.each.is_empty() {
            self.each = vec![self.all; length];
        }
        &mut self.each
    }
}

impl Piece {
    pub fn device_bytes(&self, arena: &Arena) -> Vec<u8> {
        let mut bytes = vec![0; self.length];
        arena.read_all(self.start, &mut bytes);
        bytes
    }
}

#[inline]
pub fn pieces(whole: Range<u64>, range: Range<u64>) -> impl Iterator<Item = Piece> {
    let (size, offset) =
        (whole.end - whole.start, |at: u64| at.clamp(whole.start, whole.end) - whole.start);
    let (from, to) = (offset(range.start), offset(range.end));
    let indices = if from < to { from / CHUNK..to.div_ceil(CHUNK) } else { 0..0 };
    indices.map(move |index| {
        let first = index * CHUNK;
        Piece {
            index: index as usize,
            within: from.saturating_sub(first) as usize..(to - first).min(CHUNK) as usize,
            start: whole.start + first,
            length: (size - first).min(CHUNK) as usize,
        }
    })
}
