//! Whose memory is whose. All devices of all processes lie in one arena, and run on one scheduler.

use crate::protocol::DEVICE_BYTES;

/// One device, as one process has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tenant {
    pub process: u32,
    pub device: u32,
}

/// What a tenant has allocated.
pub struct Usage {
    bytes: u64,
    heap_bytes: u64,
    /// For `malloc` on NVPTX.
    pub heap_limit: u64,
}

impl Default for Usage {
    fn default() -> Self {
        Self { bytes: 0, heap_bytes: 0, heap_limit: 8 << 20 }
    }
}

impl Usage {
    /// Returns whether there was room.
    pub fn take(&mut self, bytes: u64, is_heap: bool) -> bool {
        let heap_bytes = if is_heap { bytes } else { 0 };
        let fits = bytes <= DEVICE_BYTES - self.bytes
            && heap_bytes <= self.heap_limit.saturating_sub(self.heap_bytes);
        if fits {
            self.bytes += bytes;
            self.heap_bytes += heap_bytes;
        }
        fits
    }

    pub fn give_back(&mut self, bytes: u64, is_heap: bool) {
        self.bytes -= bytes;
        self.heap_bytes -= if is_heap { bytes } else { 0 };
    }
}
