//! Variables that each team has its own copy of, in shared memory.
//!
//! A kernel should pay only for the variables that it reads, and OpenMPOpt can delete one only if
//! every access is a plain scalar load or store. So each is a static of its own.

use crate::arch::{self, MAX_BLOCK_SIZE};
use core::{cell::UnsafeCell, mem::MaybeUninit};

/// Declares statics that the build moves to shared memory. They start out undefined.
macro_rules! team_state {
    ($($(#[$attribute:meta])* $visibility:vis static $name:ident: $type:ty;)*) => {$(
        $(#[$attribute])*
        #[unsafe(link_section = "devicertl.team_state")]
        // SAFETY: team state is built from `TeamCell` and the atomics, which accept any bits.
        $visibility static $name: $type = unsafe { core::mem::zeroed() };
    )*};
}
pub(crate) use team_state;

/// A value that one thread writes before a barrier, and that the others read after it.
#[repr(transparent)]
pub struct TeamCell<T>(UnsafeCell<MaybeUninit<T>>);

// SAFETY: the runtime puts a barrier between a write and another thread's access. The simulator's
// race checker tests that.
unsafe impl<T> Sync for TeamCell<T> {}

impl<T> TeamCell<T> {
    pub fn address(&self) -> *mut T {
        self.0.get().cast()
    }
}

impl<T: Copy> TeamCell<T> {
    pub fn get(&self) -> T {
        // SAFETY: each cell is set when the kernel or the construct that reads it starts.
        unsafe { self.address().read() }
    }

    pub fn set(&self, value: T) {
        // SAFETY: no reference to the content exists, and barriers keep other threads away.
        unsafe { self.address().write(value) }
    }
}

/// One cell for each thread of the block. GPUs have no thread-local storage.
#[repr(transparent)]
pub struct PerThread<T>([TeamCell<T>; MAX_BLOCK_SIZE]);

impl<T> PerThread<T> {
    pub fn mine(&self) -> &TeamCell<T> {
        &self.0[arch::thread_id() as usize % MAX_BLOCK_SIZE]
    }
}
