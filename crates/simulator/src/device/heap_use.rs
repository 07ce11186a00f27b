//! Whether a runtime's heap would hold a kernel's blocks on a real GPU, which runs far more threads
//! at once than the simulator does.

use std::fmt;

/// A block's share of the heap, with its header.
pub fn room_for(bytes: u64) -> u64 {
    (bytes + 16).next_multiple_of(32)
}

/// The room that one warp's blocks take.
#[derive(Default)]
pub struct WarpHeap {
    live: u64,
    peak: u64,
}

impl WarpHeap {
    pub fn allocate(&mut self, bytes: u64) {
        self.live += room_for(bytes);
        self.peak = self.peak.max(self.live);
    }

    /// The block may be another warp's.
    pub fn release(&mut self, bytes: u64) {
        self.live = self.live.saturating_sub(room_for(bytes));
    }

    /// What it needed for a while and gave back. What it keeps grows with the work, not the GPU.
    pub fn borrowed(&self) -> u64 {
        self.peak - self.live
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
