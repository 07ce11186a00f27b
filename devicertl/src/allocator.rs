//! OpenMP allocators. Every memory space is the heap; the traits that can differ are the
//! alignment, the pool size and the fallback.

use abi::allocator::{AllocatorTrait, key, value};
use core::ptr::null_mut;

use crate::arch::atomic::Atomic64;
use crate::fault::fatal;
use crate::heap;

/// An `omp_allocator_handle_t`: a small number if predefined, else the address of a [`Custom`].
pub type Handle = usize;

pub const NULL: Handle = 0;
pub const DEFAULT: Handle = 1;
const LAST_PREDEFINED: Handle = 1024;

struct Custom {
    alignment: usize,
    pool_size: usize,
    pool_used: Atomic64,
    fallback: usize,
    fallback_allocator: Handle,
}

impl Custom {
    /// # Safety
    /// `handle` is predefined or live.
    unsafe fn of<'a>(handle: Handle) -> Option<&'a Self> {
        // SAFETY: the caller's promise.
        (handle > LAST_PREDEFINED).then(|| unsafe { &*(handle as *const Self) })
    }

    fn take_from_pool(&self, size: usize) -> bool {
        let mut used = self.pool_used.load();
        while size <= self.pool_size - used as usize {
            match self.pool_used.compare_and_swap(used, used + size as u64) {
                found if found == used => return true,
                found => used = found,
            }
        }
        false
    }

    fn return_to_pool(&self, size: usize) {
        self.pool_used.fetch_add((size as u64).wrapping_neg());
    }
}

/// Sits just before each block, because the routines that free one need not name its allocator.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Header {
    heap_block: *mut u8,
    size: usize,
    /// The allocator that the caller named.
    asked: Handle,
    /// The one whose pool the block counts against.
    supplier: Handle,
}

/// Returns [`NULL`] if the traits are invalid or the heap is full.
pub fn create(traits: &[AllocatorTrait]) -> Handle {
    let mut custom = Custom {
        alignment: 1,
        pool_size: usize::MAX,
        pool_used: Atomic64::new(0),
        fallback: value::DEFAULT_MEMORY_FALLBACK,
        fallback_allocator: NULL,
    };
    for given in traits.iter().filter(|given| given.value != value::DEFAULT) {
        match given.key {
            key::ALIGNMENT => custom.alignment = given.value,
            key::POOL_SIZE => custom.pool_size = given.value,
            key::FALLBACK => custom.fallback = given.value,
            key::FALLBACK_DATA => custom.fallback_allocator = given.value,
            _ => {}
        }
    }
    let has_valid_fallback = match custom.fallback {
        value::ALLOCATOR_FALLBACK => custom.fallback_allocator != NULL,
        other => (value::DEFAULT_MEMORY_FALLBACK..=value::ABORT_FALLBACK).contains(&other),
    };
    if !has_valid_fallback || !custom.alignment.is_power_of_two() {
        return NULL;
    }
    let home = heap::allocate(size_of::<Custom>()).cast::<Custom>();
    if !home.is_null() {
        // SAFETY: a fresh block of the right size.
        unsafe { home.write(custom) };
    }
    home as Handle
}

/// # Safety
/// `handle` is predefined or live, and neither it nor its blocks are used again.
pub unsafe fn destroy(handle: Handle) {
    if handle > LAST_PREDEFINED {
        // SAFETY: `create` allocated it.
        unsafe { heap::release(handle as *mut u8) }
    }
}

/// Returns null for a size of zero, and otherwise only if the allocator's fallback says so.
///
/// # Safety
/// `asked` is predefined or live, and so are its fallbacks.
pub unsafe fn allocate(size: usize, alignment: usize, asked: Handle) -> *mut u8 {
    if size == 0 || !alignment.is_power_of_two() {
        return null_mut();
    }
    let (mut supplier, mut alignment) = (asked, alignment.max(heap::ALIGNMENT));
    loop {
        // SAFETY: the caller's promise.
        let custom = unsafe { Custom::of(supplier) };
        alignment = alignment.max(custom.map_or(1, |custom| custom.alignment));
        if custom.is_none_or(|custom| custom.take_from_pool(size)) {
            let padding = size_of::<Header>() + (alignment - heap::ALIGNMENT);
            let heap_block = heap::allocate(size.saturating_add(padding));
            if !heap_block.is_null() {
                let block = heap_block.map_addr(|address| (address + padding) & !(alignment - 1));
                // SAFETY: at least a header's bytes of the fresh heap block lie before `block`.
                unsafe { header_of(block).write(Header { heap_block, size, asked, supplier }) };
                return block;
            }
            custom.inspect(|custom| custom.return_to_pool(size));
        }
        let Some(custom) = custom else { return null_mut() };
        supplier = match custom.fallback {
            value::NULL_FALLBACK => return null_mut(),
            value::ABORT_FALLBACK => {
                fatal!("an allocator whose fallback is abort_fb ran out of memory")
            }
            value::ALLOCATOR_FALLBACK => custom.fallback_allocator,
            _ => DEFAULT,
        };
    }
}

/// # Safety
/// `block` is null or a live block from [`allocate`], and is not used again.
pub unsafe fn release(block: *mut u8) {
    if block.is_null() {
        return;
    }
    // SAFETY: a live block has its header, and its supplier is live too.
    unsafe {
        let header = header_of(block).read();
        heap::release(header.heap_block);
        Custom::of(header.supplier).inspect(|custom| custom.return_to_pool(header.size));
    }
}

/// Moves `block` to one of `size` bytes from `asked`, or from its own allocator if that is [`NULL`].
///
/// # Safety
/// `block` is a live block from [`allocate`], and `asked` is as for that.
pub unsafe fn resize(block: *mut u8, size: usize, asked: Handle) -> *mut u8 {
    // SAFETY: the caller's promise; both blocks hold the bytes copied.
    unsafe {
        let old = header_of(block).read();
        let resized = allocate(size, 1, if asked == NULL { old.asked } else { asked });
        if !resized.is_null() {
            resized.copy_from_nonoverlapping(block, size.min(old.size));
        }
        if !resized.is_null() || size == 0 {
            release(block);
        }
        resized
    }
}

fn header_of(block: *mut u8) -> *mut Header {
    block.cast::<Header>().wrapping_sub(1)
}
