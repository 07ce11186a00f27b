//! The guards that make a C++ static local's initializer run once.

use crate::arch::{self, atomic, atomic::Atomic32};

/// Compiled code tests the first byte itself, and calls in only while that is zero.
#[repr(C)]
pub struct Guard {
    is_done: Atomic32,
    is_claimed: Atomic32,
}

impl Guard {
    /// Whether the caller must run the initializer, and then call [`Self::finish`].
    pub fn claim(&self) -> bool {
        let lanes = arch::active_lanes();
        let address = core::ptr::from_ref(self).addr() as u64;
        let first_address = arch::in_halves(address, |half| arch::read_first_lane(lanes, half));
        // A lane in lockstep cannot poll for its neighbour. It need not: the hardware holds it at
        // the end of the branch in which the neighbour runs the initializer.
        let follows =
            arch::lanes_in_lockstep() && !arch::is_first_lane(lanes) && address == first_address;
        let mut has_claimed = false;
        while !follows && !has_claimed && self.is_done.load() == 0 {
            has_claimed = self.is_claimed.fetch_or(1) == 0;
            arch::pause();
        }
        atomic::acquire_device();
        if arch::lanes_in_lockstep() {
            arch::sync_lanes(lanes);
        }
        has_claimed
    }

    pub fn finish(&self) {
        atomic::release_device();
        self.is_done.store(1);
        // Orders the value before the reads of the lanes that `claim` let follow.
        if arch::lanes_in_lockstep() {
            arch::sync_lanes(arch::active_lanes());
        }
    }
}
