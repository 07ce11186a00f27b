//! The heap, through calls. A procedure can make hundreds of temporaries, and with the heap's code
//! inlined for each, OpenMPOpt would take minutes over it.

use crate::{fault::fatal, heap};

/// Null if the heap is full.
#[unsafe(link_section = "devicertl.noinline")]
pub fn try_allocate(bytes: usize) -> *mut u8 {
    heap::allocate(bytes.max(1))
}

pub fn allocate(bytes: usize) -> *mut u8 {
    let block = try_allocate(bytes);
    if block.is_null() { exhausted() } else { block }
}

/// # Safety
/// As for [`heap::release`].
#[unsafe(link_section = "devicertl.noinline")]
pub unsafe fn release(block: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe { heap::release(block) }
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn exhausted() -> ! {
    fatal!("Fortran's library has run out of heap; raise `runtime.heap-bytes`")
}
