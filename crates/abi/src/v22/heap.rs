//! Ours: the two weak variables that make up the runtime's heap. To give a program another size,
//! its link replaces both.

/// Zero-filled global memory of [`arena_bytes`], aligned to [`GRANULE_BYTES`].
pub const ARENA: &str = "__devicertl_heap";
/// A 64-bit constant, below 32 GiB: how much of the arena is for blocks.
pub const BYTES: &str = "__devicertl_heap_bytes";

pub const GRANULE_BYTES: u64 = 32;

/// What precedes the blocks: a 64-bit word, and then a bit for each granule.
pub const fn header_bytes(heap_bytes: u64) -> u64 {
    (8 + (heap_bytes / GRANULE_BYTES).div_ceil(32) * 4).next_multiple_of(GRANULE_BYTES)
}

pub const fn arena_bytes(heap_bytes: u64) -> u64 {
    header_bytes(heap_bytes) + heap_bytes / GRANULE_BYTES * GRANULE_BYTES
}
