//! Variables that each team has its own copy of, in shared memory.
//!
//! A kernel should pay only for the variables that it reads, and OpenMPOpt can delete one only if
//! every access is a plain scalar load or store. So each is a static of its own.

use crate::arch::{self, MAX_BLOCK_SIZE, atomic, atomic::Atomic32};
use core::{cell::UnsafeCell, mem::MaybeUninit};

/// Declares statics that the build moves to shared memory. They start out undefined.
macro_rules! team_state {
    ($($(#[$attribute:meta])* $visibility:vis static $name:ident: $type:ty;)*) => {$(
        $(#[$attribute])*
        #[unsafe(link_section = "devicertl.team_state")]
        $visibility static $name: $type = $crate::team_state::undefined();
    )*};
}
pub(crate) use team_state;

/// A type that shared memory can hold before anything is written there.
///
/// # Safety
/// Any bits are a value of it.
pub unsafe trait AnyBits {}

// SAFETY: it holds a `MaybeUninit`.
unsafe impl<T> AnyBits for TeamCell<T> {}
// SAFETY: it is an array of cells.
unsafe impl<T> AnyBits for PerThread<T> {}
// SAFETY: an array has no bits but its items'.
unsafe impl<T: AnyBits, const N: usize> AnyBits for [T; N] {}
// SAFETY: it is an integer.
unsafe impl AnyBits for atomic::Atomic8 {}
// SAFETY: it is an integer.
unsafe impl AnyBits for Atomic32 {}
// SAFETY: it is an integer.
unsafe impl AnyBits for atomic::Atomic64 {}
// SAFETY: it is an integer.
unsafe impl AnyBits for TeamFlag {}

/// The initializer that Rust insists on, and that the build drops.
pub const fn undefined<T: AnyBits>() -> T {
    // SAFETY: `AnyBits` promises it.
    unsafe { core::mem::zeroed() }
}

/// A value that one thread writes before a barrier, and that the others read after it.
///
/// The writer answers for there being no race, and the reader for there being a value.
#[repr(transparent)]
pub struct TeamCell<T>(UnsafeCell<MaybeUninit<T>>);

// SAFETY: every way to the content is unsafe, and a write has to exclude the other threads.
unsafe impl<T> Sync for TeamCell<T> {}

impl<T> TeamCell<T> {
    pub fn address(&self) -> *mut T {
        self.0.get().cast()
    }
}

impl<T: Copy> TeamCell<T> {
    /// # Safety
    /// The team has set the cell.
    pub unsafe fn get(&self) -> T {
        // SAFETY: the caller's promise, and that of each `set`.
        unsafe { self.address().read() }
    }

    /// # Safety
    /// A barrier, or a pair of fences, lies between this and any other thread's use of the cell.
    pub unsafe fn set(&self, value: T) {
        // SAFETY: the caller's promise, and no reference to the content exists.
        unsafe { self.address().write(value) }
    }
}

/// A flag that any thread may raise, and that stays up until the kernel ends. A thread sees its own
/// raising at once. Where nothing raises it, the optimizer folds it and what it guards.
#[repr(transparent)]
pub struct TeamFlag(Atomic32);

impl TeamFlag {
    pub fn reset(&self) {
        self.0.store(0);
    }

    pub fn raise(&self) {
        self.0.store(1);
    }

    pub fn is_raised(&self) -> bool {
        atomic::peek(&self.0) != 0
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
