//! Local variables that other threads may reach, which the compiler moves off the private stack.
//!
//! Nearly all belong to the main thread, so it alone uses the scratchpad in shared memory. Its
//! overflow, and the other threads' variables, go to the heap.

use crate::team_state::{TeamCell, team_state};
use crate::{arch, fault::fatal, heap, mode, settings::SCRATCHPAD_BYTES};

#[repr(C, align(256))]
struct Scratchpad([u8; SCRATCHPAD_BYTES]);

team_state! {
    static SCRATCHPAD: TeamCell<Scratchpad>;
    static USED_BYTES: TeamCell<u32>;
}

/// # Safety
/// The caller is the main thread, in `kernel::start`.
pub unsafe fn reset() {
    // SAFETY: only the main thread uses the cell.
    unsafe { USED_BYTES.set(0) };
}

/// The compiler passes no alignment, but a type's alignment divides its size.
pub fn alignment_for(size: usize) -> usize {
    (1 << (size | align_of::<Scratchpad>()).trailing_zeros()).max(16)
}

pub fn push(size: usize) -> *mut u8 {
    let alignment = alignment_for(size);
    if mode::is_main_thread() {
        // SAFETY: the kernel's start has set it.
        let start = (unsafe { USED_BYTES.get() } as usize + alignment - 1) & !(alignment - 1);
        if size <= SCRATCHPAD_BYTES && start + size.max(1) <= SCRATCHPAD_BYTES {
            // SAFETY: only the main thread uses the cell.
            unsafe { USED_BYTES.set((start + size) as u32) };
            return SCRATCHPAD.address().cast::<u8>().wrapping_add(start);
        }
    }
    // SAFETY: `alignment_for` returns a power of two.
    let block = unsafe { heap::allocate_aligned(size.max(1), alignment) };
    if block.is_null() {
        fatal!("the device heap has no room for a shared local variable: enlarge the heap");
    }
    block
}

/// # Safety
/// `block` is the last one that this thread pushed and has not popped.
pub unsafe fn pop(block: *mut u8) {
    let offset = block.addr().wrapping_sub(SCRATCHPAD.address().addr());
    if offset < SCRATCHPAD_BYTES {
        // SAFETY: only the main thread has blocks there, and uses the cell.
        unsafe { USED_BYTES.set(offset as u32) };
    } else if !arch::is_private(block) {
        // Workaround(stack-block-freed): a private block is a variable that OpenMPOpt moved to the
        // stack without finding the call that frees it.
        // SAFETY: `push` took any other from the heap.
        unsafe { heap::release(block) };
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn alignment_is_the_largest_that_the_size_allows() {
        let alignments = [0, 1, 24, 32, 96, 192, 256, 4096].map(super::alignment_for);
        assert_eq!(alignments, [256, 16, 16, 32, 32, 64, 256, 256]);
    }
}
