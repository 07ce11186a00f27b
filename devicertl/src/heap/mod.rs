//! Dynamic memory, from an arena of the runtime's own on both families. NVIDIA's driver has a heap
//! too, but it can neither align a block nor tell its size.

mod arena;
mod bitmap;
mod next_fit;

/// The alignment of every block.
pub const ALIGNMENT: usize = 16;

/// Returns `size` fresh bytes, or null if the heap has no room.
pub fn allocate(size: usize) -> *mut u8 {
    // SAFETY: that is a power of two.
    unsafe { allocate_aligned(size, ALIGNMENT) }
}

/// Like [`allocate`].
///
/// # Safety
/// `alignment` is a power of two.
pub unsafe fn allocate_aligned(size: usize, alignment: usize) -> *mut u8 {
    // SAFETY: the caller's promise, and a header has `ALIGNMENT` bytes.
    unsafe { arena::allocate(size, alignment.max(ALIGNMENT)) }
}

/// # Safety
/// `block` is null or a live block of this heap, and is not used again.
pub unsafe fn release(block: *mut u8) {
    if !block.is_null() {
        // SAFETY: the caller's promise.
        unsafe { arena::release(block) }
    }
}

/// C's `realloc`.
///
/// # Safety
/// As for [`release`], unless the result is null.
pub unsafe fn resize(block: *mut u8, size: usize) -> *mut u8 {
    let resized = allocate(size);
    if !resized.is_null() && !block.is_null() {
        // SAFETY: both blocks are live and distinct, and hold at least the bytes copied.
        unsafe {
            resized.copy_from_nonoverlapping(block, size.min(arena::size_of_block(block)));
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
