//! Relaxed device-wide atomics, and the fences that order them.
//!
//! Workaround(atomic-ordering): atomics carry no ordering of their own, since LLVM drops it from
//! NVPTX read-modify-writes. Before sm_70, loads and stores cannot have one either.

use core::cell::UnsafeCell;

// SAFETY: the signatures match the shims, and a fence touches no memory.
unsafe extern "C" {
    #[link_name = "__devicertl_acquire_team"]
    pub safe fn acquire_team();
    #[link_name = "__devicertl_release_team"]
    pub safe fn release_team();
    #[link_name = "__devicertl_acquire_device"]
    pub safe fn acquire_device();
    #[link_name = "__devicertl_release_device"]
    pub safe fn release_device();
    #[link_name = "__devicertl_acquire_system"]
    pub safe fn acquire_system();
    #[link_name = "__devicertl_release_system"]
    pub safe fn release_system();
    /// A sequentially consistent fence across the device.
    #[link_name = "__devicertl_flush"]
    pub safe fn flush();
    /// A load that may return a stale value, and that the optimizer may therefore drop.
    #[link_name = "__devicertl_peek32"]
    pub safe fn peek(at: &Atomic32) -> u32;
    /// Adds to the float whose bits are there. It may take a subnormal operand or result for zero.
    #[link_name = "__devicertl_hardware_add_float"]
    pub safe fn add_float(at: &Atomic32, value: f32);
}

macro_rules! atomic {
    ($name:ident, $int:ty, $bits:literal) => {
        /// An integer in global or shared memory. Updates return the value that they found.
        #[repr(transparent)]
        pub struct $name(UnsafeCell<$int>);

        // SAFETY: every access is atomic.
        unsafe impl Sync for $name {}

        #[allow(dead_code, reason = "both widths have every operation")]
        const _: () = {
            // SAFETY: the signatures match the shims, and a reference is a valid address.
            unsafe extern "C" {
                #[link_name = concat!("__devicertl_load", $bits)]
                safe fn load(at: &$name) -> $int;
                #[link_name = concat!("__devicertl_store", $bits)]
                safe fn store(at: &$name, value: $int);
                #[link_name = concat!("__devicertl_add", $bits)]
                safe fn add(at: &$name, value: $int) -> $int;
                #[link_name = concat!("__devicertl_or", $bits)]
                safe fn or(at: &$name, value: $int) -> $int;
                #[link_name = concat!("__devicertl_and", $bits)]
                safe fn and(at: &$name, value: $int) -> $int;
                #[link_name = concat!("__devicertl_cas", $bits)]
                safe fn cas(at: &$name, expected: $int, value: $int) -> $int;
            }

            impl $name {
                pub const fn new(value: $int) -> Self {
                    Self(UnsafeCell::new(value))
                }

                pub fn as_ptr(&self) -> *mut $int {
                    self.0.get()
                }

                pub fn load(&self) -> $int {
                    load(self)
                }

                pub fn store(&self, value: $int) {
                    store(self, value)
                }

                pub fn fetch_add(&self, value: $int) -> $int {
                    add(self, value)
                }

                pub fn fetch_or(&self, bits: $int) -> $int {
                    or(self, bits)
                }

                pub fn fetch_and(&self, bits: $int) -> $int {
                    and(self, bits)
                }

                pub fn compare_and_swap(&self, expected: $int, value: $int) -> $int {
                    cas(self, expected, value)
                }
            }
        };
    };
}

atomic!(Atomic32, u32, "32");
atomic!(Atomic64, u64, "64");

/// A byte in global or shared memory. Not every GPU can update one atomically.
#[repr(transparent)]
pub struct Atomic8(UnsafeCell<u8>);

// SAFETY: every access is atomic.
unsafe impl Sync for Atomic8 {}

// SAFETY: the signatures match the shims, and a reference is a valid address.
unsafe extern "C" {
    #[link_name = "__devicertl_load8"]
    safe fn load8(at: &Atomic8) -> u8;
    #[link_name = "__devicertl_store8"]
    safe fn store8(at: &Atomic8, value: u8);
}

impl Atomic8 {
    pub fn load(&self) -> u8 {
        load8(self)
    }

    pub fn store(&self, value: u8) {
        store8(self, value)
    }
}

// SAFETY: the signature matches the shim.
unsafe extern "C" {
    /// A store that several lanes may make at once, which spares them choosing one.
    #[link_name = "__devicertl_store_together"]
    pub fn store_together(at: *mut u16, value: u16);
}
