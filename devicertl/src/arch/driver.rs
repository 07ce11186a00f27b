//! The C functions that NVIDIA's driver lends to device code. AMD's lends none.

/// Whether the functions below exist. Where they do not, the runtime defines the same names.
pub const HAS_LIBC: bool = cfg!(target_arch = "nvptx64");

// SAFETY: these are the C library's signatures, with CUDA's argument buffer for a `va_list`.
unsafe extern "C" {
    pub safe fn malloc(size: usize) -> *mut u8;
    pub fn free(block: *mut u8);
    pub fn vprintf(format: *const u8, arguments: *const u8) -> i32;
}

/// Keeps the items only where [`HAS_LIBC`] is false.
macro_rules! unless_driver_has_libc {
    ($($item:item)*) => {$(
        #[cfg(not(target_arch = "nvptx64"))]
        $item
    )*};
}

pub(crate) use unless_driver_has_libc;
