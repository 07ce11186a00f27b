//! The runtime's own heap: zero-filled static memory, so it takes no room in the image file and
//! vanishes from programs that never allocate.
//!
//! ```text
//! bitmap    0 0 1       1         1         0 ...     one bit for each 32-byte granule
//! granules     |header| payload ...        |          the header says which bits to clear
//! ```

use core::cell::UnsafeCell;
use core::ptr::null_mut;

use super::bitmap::{self, WORD_BITS, Words};
use super::traffic::Traffic;
use crate::arch::atomic::{Atomic32, Atomic64, acquire_device, release_device};
use crate::settings::HEAP_BYTES;

const GRANULE_BYTES: usize = 32;
const GRANULES: usize = HEAP_BYTES / GRANULE_BYTES;
const _: () = assert!(GRANULES < 1 << 30, "the heap must be smaller than 32 GiB");

/// The granules of a block. It sits just before the address that the caller gets.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Header {
    start: u32,
    end: u32,
}

#[repr(C, align(32))]
struct Arena {
    traffic: Atomic64,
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
    fn word(&self, index: u32) -> &Atomic32 {
        // SAFETY: `bitmap` only asks for words that cover granules below the capacity.
        unsafe { &*self.bitmap.get().cast::<Atomic32>().add(index as usize) }
    }

    fn address_of(&self, granule: u32) -> *mut u8 {
        self.granules.get().cast::<u8>().wrapping_add(granule as usize * GRANULE_BYTES)
    }
}

impl Words for Arena {
    fn set(&self, index: u32, bits: u32) -> u32 {
        self.word(index).fetch_or(bits)
    }

    fn clear(&self, index: u32, bits: u32) {
        self.word(index).fetch_and(!bits);
    }
}

pub fn allocate(size: usize) -> *mut u8 {
    if size >= HEAP_BYTES {
        return null_mut();
    }
    let count = (size + size_of::<Header>()).div_ceil(GRANULE_BYTES) as u32;
    let hint = Traffic(ARENA.traffic.fetch_add(Traffic::request(count))).hint(count);
    let claimed = bitmap::claim(&ARENA, GRANULES as u32, hint, count);
    if claimed != Some(hint) {
        let skipped = |start: u32| Traffic::skip(start.wrapping_sub(hint));
        ARENA.traffic.fetch_add(claimed.map_or(Traffic::give_back(count), skipped));
    }
    let Some(start) = claimed else { return null_mut() };
    // Pairs with the fence in `release`: the last owner's accesses come before ours.
    acquire_device();
    let block = ARENA.address_of(start).wrapping_add(size_of::<Header>());
    // SAFETY: the granules were just claimed, with room for the header.
    unsafe { header_of(block).write(Header { start, end: start + count }) };
    block
}

/// `alignment` is a power of two above that of every block.
pub fn allocate_aligned(size: usize, alignment: usize) -> *mut u8 {
    let block = allocate(size.saturating_add(alignment));
    if block.is_null() {
        return block;
    }
    let aligned = block.map_addr(|address| (address + alignment - 1) & !(alignment - 1));
    // SAFETY: `aligned` is less than `alignment` bytes into the block, and as aligned as a header.
    unsafe { header_of(aligned).write(header_of(block).read()) };
    aligned
}

/// # Safety
/// `block` is a live block of the arena, and is not used again.
pub unsafe fn release(block: *mut u8) {
    // SAFETY: a live block has its header.
    let Header { start, end } = unsafe { header_of(block).read() };
    release_device();
    bitmap::release(&ARENA, start, end);
    ARENA.traffic.fetch_add(Traffic::give_back(end - start));
}

/// The bytes that `block` can hold: at least those asked for.
///
/// # Safety
/// `block` is a live block of the arena.
pub unsafe fn capacity_of(block: *mut u8) -> usize {
    // SAFETY: a live block has its header.
    let end = unsafe { (*header_of(block)).end };
    ARENA.address_of(end).addr() - block.addr()
}

fn header_of(block: *mut u8) -> *mut Header {
    block.cast::<Header>().wrapping_sub(1)
}
