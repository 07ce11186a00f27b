//! The runtime's own heap: zero-filled static memory, so it takes no room in the image file and
//! vanishes from programs that never allocate.
//!
//! ```text
//! bitmap    0 0 1       1         1         0 ...     one bit for each 32-byte granule
//! granules     |header| payload ...        |          the header says which bits to clear
//! ```

use core::ptr::null_mut;

use super::bitmap::{self, Words};
use super::next_fit::NextFit;
use crate::arch::{
    self,
    atomic::{Atomic32, Atomic64, acquire_device, release_device},
};

const GRANULE_BYTES: usize = abi::heap::GRANULE_BYTES as usize;

/// The granules of a block. It sits just before the address that the caller gets.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Header {
    start: u32,
    count: u32,
    /// The bytes of those granules on either side of the caller's.
    before: u32,
    after: u32,
}

// SAFETY: the build defines both as `abi::heap` describes, and the size is a constant.
unsafe extern "C" {
    #[link_name = "__devicertl_heap"]
    static mut ARENA: [u8; 0];
    #[link_name = "__devicertl_heap_bytes"]
    safe static HEAP_BYTES: usize;
}

/// The number of granules.
fn capacity() -> usize {
    HEAP_BYTES / GRANULE_BYTES
}

fn offset_of(granule: usize) -> usize {
    abi::heap::header_bytes(HEAP_BYTES as u64) as usize + granule * GRANULE_BYTES
}

/// The address of this object's arena or of another's, which has the same size.
#[derive(Clone, Copy)]
struct Arena(*mut u8);

impl Arena {
    fn own() -> Self {
        Self((&raw mut ARENA).cast())
    }

    fn address_of(self, granule: usize) -> *mut u8 {
        self.0.wrapping_add(offset_of(granule))
    }

    fn next_fit(self) -> &'static Atomic64 {
        // SAFETY: the arena starts with that word.
        unsafe { &*self.0.cast() }
    }

    /// # Safety
    /// The bitmap is asked only about granules below the capacity.
    unsafe fn bitmap(self) -> Bitmap {
        Bitmap(self.0.wrapping_add(size_of::<Atomic64>()).cast())
    }
}

#[derive(Clone, Copy)]
struct Bitmap(*const Atomic32);

impl Bitmap {
    fn word(&self, index: u32) -> &Atomic32 {
        // SAFETY: the promise made to `Arena::bitmap`.
        unsafe { &*self.0.add(index as usize) }
    }
}

impl Words for Bitmap {
    fn set(self, index: u32, bits: u32) -> u32 {
        self.word(index).fetch_or(bits)
    }

    fn clear(self, index: u32, bits: u32) {
        self.word(index).fetch_and(!bits);
    }
}

/// # Safety
/// `alignment` is a power of two, and no less than a header's size.
pub unsafe fn allocate(size: usize, alignment: usize) -> *mut u8 {
    let (arena, heap_bytes) = (Arena::own(), capacity() * GRANULE_BYTES);
    if size >= heap_bytes || alignment >= heap_bytes.min(1 << 31) {
        return null_mut();
    }
    let count = (size + alignment).div_ceil(GRANULE_BYTES) as u32;
    let hint = NextFit(arena.next_fit().fetch_add(NextFit::request(count))).hint(count);
    // SAFETY: the search stays below the capacity that it is given.
    let claimed = bitmap::claim(unsafe { arena.bitmap() }, capacity() as u32, hint, count);
    if claimed != Some(hint) {
        let skipped = |start: u32| NextFit::skip(start.wrapping_sub(hint));
        arena.next_fit().fetch_add(claimed.map_or(NextFit::give_back(count), skipped));
    }
    let Some(start) = claimed else { return null_mut() };
    // Pairs with the fence in `release`: the last owner's accesses come before ours.
    acquire_device();
    let first = arena.address_of(start as usize);
    let block = first.map_addr(|first| (first + alignment) & !(alignment - 1));
    arch::announce_allocation(block, size);
    let before = (block.addr() - first.addr()) as u32;
    let after = (count as usize * GRANULE_BYTES - size) as u32 - before;
    // SAFETY: the granules were just claimed, and at least a header's bytes precede `block`.
    unsafe { header_of(block).write(Header { start, count, before, after }) };
    block
}

/// # Safety
/// `block` is a live block of an arena, and is not used again.
pub unsafe fn release(block: *mut u8) {
    arch::announce_release(block);
    // SAFETY: a live block has its header.
    let Header { start, count, before, .. } = unsafe { header_of(block).read() };
    let arena = if arch::IS_COPIED_INTO_EACH_OBJECT {
        // The block lies this far into the arena of the object that allocated it.
        let offset = offset_of(start as usize) + before as usize;
        Arena((block as usize - offset) as *mut u8)
    } else {
        Arena::own()
    };
    release_device();
    // SAFETY: these granules were claimed, so they exist.
    bitmap::release(unsafe { arena.bitmap() }, start, start + count);
    arena.next_fit().fetch_add(NextFit::give_back(count));
}

/// # Safety
/// `block` is a live block of an arena.
pub unsafe fn size_of_block(block: *mut u8) -> usize {
    // SAFETY: a live block has its header.
    let Header { count, before, after, .. } = unsafe { header_of(block).read() };
    count as usize * GRANULE_BYTES - (before + after) as usize
}

fn header_of(block: *mut u8) -> *mut Header {
    block.cast::<Header>().wrapping_sub(1)
}
