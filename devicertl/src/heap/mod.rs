//! Dynamic memory: the driver's on NVPTX, and a static arena of the runtime's own on AMDGPU.

mod arena;
mod bitmap;
mod traffic;

use crate::arch::driver;
use crate::fault::fatal;

/// The alignment of every block.
pub const ALIGNMENT: usize = 16;

/// Returns `size` fresh bytes, or null if the heap has no room.
pub fn allocate(size: usize) -> *mut u8 {
    if driver::HAS_LIBC { driver::malloc(size) } else { arena::allocate(size) }
}

/// Like [`allocate`], or null for an alignment that the heap cannot give.
pub fn allocate_aligned(size: usize, alignment: usize) -> *mut u8 {
    if !alignment.is_power_of_two() {
        core::ptr::null_mut()
    } else if alignment <= ALIGNMENT {
        allocate(size)
    } else if driver::HAS_LIBC {
        // The driver's `free` accepts only the very address that its `malloc` returned.
        core::ptr::null_mut()
    } else {
        arena::allocate_aligned(size, alignment)
    }
}

/// # Safety
/// `block` is null or a live block of this heap, and is not used again.
pub unsafe fn release(block: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe {
        if driver::HAS_LIBC {
            driver::free(block)
        } else if !block.is_null() {
            arena::release(block)
        }
    }
}

/// C's `realloc`.
///
/// # Safety
/// As for [`release`], unless the result is null.
pub unsafe fn resize(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        return allocate(size);
    }
    if driver::HAS_LIBC {
        fatal!("realloc cannot learn a block's size from NVIDIA's heap; use omp_realloc")
    }
    let resized = allocate(size);
    if !resized.is_null() {
        // SAFETY: both blocks are live and distinct, and hold at least the bytes copied.
        unsafe {
            resized.copy_from_nonoverlapping(block, size.min(arena::capacity_of(block)));
            release(block);
        }
    }
    resized
}

/// Calls `allocate` for `count` items of `size` bytes, and zeroes them.
///
/// # Safety
/// `allocate` returns null or as many writable bytes as it is asked for.
pub unsafe fn zeroed(
    count: usize,
    size: usize,
    allocate: impl FnOnce(usize) -> *mut u8,
) -> *mut u8 {
    let bytes = count.saturating_mul(size);
    let block = allocate(bytes);
    if !block.is_null() {
        // SAFETY: the caller's promise.
        unsafe { block.write_bytes(0, bytes) };
    }
    block
}
