//! The memory management routines, and the calls that the compilers make for `allocate` and `depobj`.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each body is sound by its C contract")]

use core::slice;

use crate::allocator::{self, AllocatorTrait, Handle};
use crate::{arch, heap, icv};

const NULL_SPACE: usize = 0;

exports! {
    fn omp_init_allocator(_space: usize, count: i32, traits: *const AllocatorTrait) -> Handle {
        allocator::create(if count > 0 { unsafe { slice::from_raw_parts(traits, count as usize) } } else { &[] })
    }
    fn omp_destroy_allocator(handle: Handle) { unsafe { allocator::destroy(handle) } }
    fn omp_get_default_allocator() -> Handle {
        arch::forbid_spmd_rewrite();
        icv::current().default_allocator as Handle
    }
    fn omp_set_default_allocator(handle: Handle) {
        arch::forbid_spmd_rewrite();
        icv::update(|icvs| icvs.default_allocator = handle as u64)
    }

    // Every memory space is one resource: the heap.
    fn omp_get_memspace_num_resources(space: usize) -> i32 { (space != NULL_SPACE).into() }
    fn omp_get_submemspace(space: usize, count: i32, resources: *const i32) -> usize {
        if count == 1 && unsafe { *resources } == 0 { space } else { NULL_SPACE }
    }

    fn omp_alloc(size: usize, handle: Handle) -> *mut u8 { unsafe { omp_aligned_alloc(1, size, handle) } }
    fn omp_aligned_alloc(alignment: usize, size: usize, handle: Handle) -> *mut u8 {
        unsafe {
            let handle = if handle == allocator::NULL { omp_get_default_allocator() } else { handle };
            allocator::allocate(size, alignment, handle)
        }
    }
    fn omp_calloc(count: usize, size: usize, handle: Handle) -> *mut u8 {
        unsafe { omp_aligned_calloc(1, count, size, handle) }
    }
    fn omp_aligned_calloc(alignment: usize, count: usize, size: usize, handle: Handle) -> *mut u8 {
        unsafe { heap::zeroed(count, size, |bytes| omp_aligned_alloc(alignment, bytes, handle)) }
    }
    fn omp_realloc(block: *mut u8, size: usize, handle: Handle, _old_handle: Handle) -> *mut u8 {
        unsafe { if block.is_null() { omp_alloc(size, handle) } else { allocator::resize(block, size, handle) } }
    }
    fn omp_free(block: *mut u8, _handle: Handle) { unsafe { allocator::release(block) } }

    fn __kmpc_alloc(_thread: i32, size: usize, handle: *const u8) -> *mut u8 {
        unsafe { omp_alloc(size, handle as Handle) }
    }
    fn __kmpc_aligned_alloc(_thread: i32, alignment: usize, size: usize, handle: *const u8) -> *mut u8 {
        unsafe { omp_aligned_alloc(alignment, size, handle as Handle) }
    }
    fn __kmpc_free(_thread: i32, block: *mut u8, _handle: *const u8) { unsafe { allocator::release(block) } }
    fn __kmpc_init_allocator(_thread: i32, space: *const u8, count: i32, traits: *const AllocatorTrait) -> *const u8 {
        unsafe { omp_init_allocator(space as usize, count, traits) as *const u8 }
    }
    fn __kmpc_destroy_allocator(_thread: i32, handle: *const u8) {
        unsafe { allocator::destroy(handle as Handle) }
    }
}
