//! Whether a runtime's heap would hold a kernel's blocks on a real GPU, which runs far more threads
//! at once than the simulator does.

use std::{collections::BTreeMap, fmt};

/// A block's share of the heap, with its header.
pub fn room_for(bytes: u64) -> u64 {
    (bytes + 16).next_multiple_of(32)
}

/// The room that the blocks of each of a warp's lanes take. How far the lanes overlap in time is up to
/// the GPU, so each counts at its peak.
#[derive(Default)]
pub struct WarpHeap(BTreeMap<usize, Room>);

#[derive(Default)]
struct Room {
    live: u64,
    peak: u64,
}

impl WarpHeap {
    pub fn allocate(&mut self, lane: usize, bytes: u64) {
        let room = self.0.entry(lane).or_default();
        room.live += room_for(bytes);
        room.peak = room.peak.max(room.live);
    }

    /// The block may be another thread's.
    pub fn release(&mut self, lane: usize, bytes: u64) {
        self.0.entry(lane).and_modify(|room| room.live = room.live.saturating_sub(room_for(bytes)));
    }

    /// What it needed for a while and gave back. What it keeps grows with the work, not the GPU.
    pub fn borrowed(&self) -> u64 {
        self.0.values().map(|room| room.peak - room.live).sum()
    }
}

/// A kernel that passed here, and could run out of heap on a full GPU.
#[derive(Debug, Clone)]
pub struct HeapShortfall {
    pub kernel: String,
    /// Those that the GPU would run at once.
    pub threads: u64,
    pub needed_bytes: u64,
    pub heap_bytes: u64,
}

impl fmt::Display for HeapShortfall {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, threads, needed_bytes, heap_bytes } = self;
        write!(
            formatter,
            "kernel {kernel} could run out of heap on a real GPU: {threads} threads at once would \
             take {needed_bytes} bytes, and the heap has about {heap_bytes}; allocate less in each \
             thread, or link with `devicertl cc --set runtime.heap-bytes={}`",
            needed_bytes.next_power_of_two()
        )
    }
}
