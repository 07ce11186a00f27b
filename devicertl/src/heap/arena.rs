//! The runtime's own heap: zero-filled static memory, so it takes no room in the image file and
//! vanishes from programs that never allocate.
//!
//! ```text
//! bitmap    0 0 1       1         1         0 ...     one bit for each 32-byte granule
//! granules     |header| payload ...        |          the header says which bits to clear
//! ```

use core::cell::UnsafeCell;
use core::mem::offset_of;
use core::ptr::null_mut;

use super::bitmap::{self, WORD_BITS, Words};
use super::next_fit::NextFit;
use crate::arch::{
    self,
    atomic::{Atomic32, Atomic64, acquire_device, release_device},
};
use crate::settings::HEAP_BYTES;

const GRANULE_BYTES: usize = 32;
const GRANULES: usize = HEAP_BYTES / GRANULE_BYTES;
const _: () = assert!(GRANULES < 1 << 30, "the heap must be smaller than 32 GiB");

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

#[repr(C, align(32))]
struct Arena {
    next_fit: Atomic64,
    /// Atomic words. An array of `Atomic32` this long would take rustc seconds to evaluate.
    bitmap: UnsafeCell<[u32; GRANULES.div_ceil(WORD_BITS as usize)]>,
    granules: UnsafeCell<Granules>,
}

#[repr(C, align(32))]
struct Granules([u8; GRANULES * GRANULE_BYTES]);

// SAFETY: the bitmap is only changed atomically, and gives each granule to one owner at a time.
unsafe impl Sync for Arena {}

// SAFETY: every field is made of integers.
static ARENA: Arena = unsafe { core::mem::zeroed() };

impl Arena {
    /// # Safety
    /// The bitmap is asked only about granules below `GRANULES`.
    unsafe fn bitmap(&self) -> Bitmap {
        Bitmap(self.bitmap.get().cast())
    }

    fn address_of(&self, granule: u32) -> *mut u8 {
        self.granules.get().cast::<u8>().wrapping_add(granule as usize * GRANULE_BYTES)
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
    if size >= HEAP_BYTES || alignment >= HEAP_BYTES.min(1 << 31) {
        return null_mut();
    }
    let count = (size + alignment).div_ceil(GRANULE_BYTES) as u32;
    let hint = NextFit(ARENA.next_fit.fetch_add(NextFit::request(count))).hint(count);
    // SAFETY: the search stays below the capacity that it is given.
    let claimed = bitmap::claim(unsafe { ARENA.bitmap() }, GRANULES as u32, hint, count);
    if claimed != Some(hint) {
        let skipped = |start: u32| NextFit::skip(start.wrapping_sub(hint));
        ARENA.next_fit.fetch_add(claimed.map_or(NextFit::give_back(count), skipped));
    }
    let Some(start) = claimed else { return null_mut() };
    // Pairs with the fence in `release`: the last owner's accesses come before ours.
    acquire_device();
    let block = ARENA.address_of(start).map_addr(|first| (first + alignment) & !(alignment - 1));
    arch::announce_allocation(block, size);
    let before = (block.addr() - ARENA.address_of(start).addr()) as u32;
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
        let offset = offset_of!(Arena, granules) + start as usize * GRANULE_BYTES + before as usize;
        // SAFETY: the block lies that far into the arena of the object that allocated it.
        unsafe { &*((block as usize - offset) as *const Arena) }
    } else {
        &ARENA
    };
    release_device();
    // SAFETY: these granules were claimed, so they exist.
    bitmap::release(unsafe { arena.bitmap() }, start, start + count);
    arena.next_fit.fetch_add(NextFit::give_back(count));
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
