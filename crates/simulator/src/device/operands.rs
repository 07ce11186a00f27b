//! How an executor describes an instruction and its addresses to the device.

use super::{
    memory::{PRIVATE_WINDOW, SHARED_WINDOW, window},
    source::Position,
};
use crate::lanes::{Mask, Row};

/// The instruction on whose behalf the device acts.
#[derive(Clone, Copy)]
pub struct Instruction {
    pub position: Position,
    /// The active lanes.
    pub mask: Mask,
    /// An instruction may take several calls, of which only one shows in the statistics.
    pub is_counted: bool,
}

impl Instruction {
    #[inline]
    pub fn first_lane(self) -> usize {
        self.mask.trailing_zeros() as usize
    }
}

/// What each lane accesses.
#[derive(Clone, Copy)]
pub struct Addresses<'a> {
    pub pointers: &'a Row,
    pub offset: u32,
    /// For pointers into shared or private memory, what makes them flat ones; else 0.
    pub window: u64,
    /// At most 64.
    pub bits: u32,
}

impl Addresses<'_> {
    #[inline]
    pub fn bytes(&self) -> u64 {
        self.bits.div_ceil(8).into()
    }

    pub fn is_global(&self, lane: usize) -> bool {
        ![SHARED_WINDOW, PRIVATE_WINDOW].contains(&window(self.flat(lane)))
    }

    #[inline]
    pub fn flat(&self, lane: usize) -> u64 {
        let address = self.pointers[lane].get().wrapping_add(self.offset.into());
        if self.window == 0 { address } else { self.window | u64::from(address as u32) }
    }
}
