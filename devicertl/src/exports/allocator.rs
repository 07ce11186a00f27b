//! The memory management routines, and the calls that the compilers make for `allocate` and `depobj`.

use super::list;
use crate::allocator::{self, Handle};
use crate::{arch, heap, scope};
use abi::allocator::AllocatorTrait;

const NULL_SPACE: usize = 0;

exports! {
    fn omp_init_allocator(_space: usize, count: i32, traits: *const AllocatorTrait) -> Handle {
        // SAFETY: the caller passes `count` traits.
        allocator::create(unsafe { list(traits, count.max(0) as usize) })
    }
    fn omp_destroy_allocator(handle: Handle) {
        // SAFETY: OpenMP forbids any later use of the allocator or its blocks.
        unsafe { allocator::destroy(handle) }
    }
    fn omp_get_default_allocator() -> Handle {
        arch::opaque_call();
        scope::icvs().default_allocator as Handle
    }
    fn omp_set_default_allocator(handle: Handle) {
        arch::opaque_call();
        scope::update_icvs(|icvs| icvs.default_allocator = handle as u64)
    }

    // Every memory space is one resource: the heap.
    fn omp_get_memspace_num_resources(space: usize) -> i32 { (space != NULL_SPACE).into() }
    fn omp_get_submemspace(space: usize, count: i32, resources: *const i32) -> usize {
        // SAFETY: the caller passes `count` resources.
        if count == 1 && unsafe { *resources } == 0 { space } else { NULL_SPACE }
    }

    fn omp_alloc(size: usize, handle: Handle) -> *mut u8 {
        // SAFETY: OpenMP asks for a live allocator.
        unsafe { omp_aligned_alloc(1, size, handle) }
    }
    fn omp_aligned_alloc(alignment: usize, size: usize, handle: Handle) -> *mut u8 {
        // SAFETY: OpenMP asks for a live allocator.
        unsafe {
            let handle = if handle == allocator::NULL { omp_get_default_allocator() } else { handle };
            allocator::allocate(size, alignment, handle)
        }
    }
    fn omp_calloc(count: usize, size: usize, handle: Handle) -> *mut u8 {
        // SAFETY: OpenMP asks for a live allocator.
        unsafe { omp_aligned_calloc(1, count, size, handle) }
    }
    fn omp_aligned_calloc(alignment: usize, count: usize, size: usize, handle: Handle) -> *mut u8 {
        // SAFETY: the allocator is live, and returns null or the bytes that it is asked for.
        unsafe { heap::zeroed(count, size, |bytes| omp_aligned_alloc(alignment, bytes, handle)) }
    }
    fn omp_realloc(block: *mut u8, size: usize, handle: Handle, _old_handle: Handle) -> *mut u8 {
        // SAFETY: the allocator is live, and so is a block that is not null.
        unsafe { if block.is_null() { omp_alloc(size, handle) } else { allocator::resize(block, size, handle) } }
    }
    fn omp_free(block: *mut u8, _handle: Handle) {
        // SAFETY: the block is null or live, and OpenMP forbids any later use of it.
        unsafe { allocator::release(block) }
    }

    fn __kmpc_alloc(_thread: i32, size: usize, handle: *const u8) -> *mut u8 {
        // SAFETY: OpenMP asks for a live allocator.
        unsafe { omp_alloc(size, handle as Handle) }
    }
    fn __kmpc_aligned_alloc(_thread: i32, alignment: usize, size: usize, handle: *const u8) -> *mut u8 {
        // SAFETY: OpenMP asks for a live allocator.
        unsafe { omp_aligned_alloc(alignment, size, handle as Handle) }
    }
    fn __kmpc_free(_thread: i32, block: *mut u8, _handle: *const u8) {
        // SAFETY: the block is null or live, and OpenMP forbids any later use of it.
        unsafe { allocator::release(block) }
    }
    fn __kmpc_init_allocator(_thread: i32, space: *const u8, count: i32, traits: *const AllocatorTrait) -> *const u8 {
        // SAFETY: the caller passes `count` traits.
        unsafe { omp_init_allocator(space as usize, count, traits) as *const u8 }
    }
    fn __kmpc_destroy_allocator(_thread: i32, handle: *const u8) {
        // SAFETY: OpenMP forbids any later use of the allocator or its blocks.
        unsafe { allocator::destroy(handle as Handle) }
    }
}
