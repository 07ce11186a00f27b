//! The `vprintf` that NVIDIA's driver lends to device code. AMD's lends none.

/// Whether the driver defines [`vprintf`]. Where it does not, the shims do.
pub const HAS_VPRINTF: bool = cfg!(target_arch = "nvptx64");

// SAFETY: this is CUDA's signature, in which a `va_list` is the address of the arguments.
unsafe extern "C" {
    pub fn vprintf(format: *const u8, arguments: *const u8) -> i32;
}
