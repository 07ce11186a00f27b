//! The traits of OpenMP allocators.

/// An `omp_alloctrait_t`.
#[repr(C)]
pub struct AllocatorTrait {
    pub key: u32,
    pub value: usize,
}

/// `omp_alloctrait_key_t`.
pub mod key {
    pub const ALIGNMENT: u32 = 2;
    pub const POOL_SIZE: u32 = 4;
    pub const FALLBACK: u32 = 5;
    pub const FALLBACK_DATA: u32 = 6;
}

/// `omp_alloctrait_value_t`.
pub mod value {
    pub const DEFAULT: usize = usize::MAX;
    pub const DEFAULT_MEMORY_FALLBACK: usize = 11;
    pub const NULL_FALLBACK: usize = 12;
    pub const ABORT_FALLBACK: usize = 13;
    pub const ALLOCATOR_FALLBACK: usize = 14;
}
