//! The `vprintf` that NVIDIA's driver lends to device code. AMD's lends none.

/// Whether the driver defines [`vprintf`]. Where it does not, the runtime does.
pub const HAS_VPRINTF: bool = cfg!(target_arch = "nvptx64");

// SAFETY: this is CUDA's signature, in which a `va_list` is the address of the arguments.
unsafe extern "C" {
    pub fn vprintf(format: *const u8, arguments: *const u8) -> i32;
}

/// Keeps the item only where [`HAS_VPRINTF`] is false.
macro_rules! unless_driver_has_vprintf {
    ($item:item) => {
        #[cfg(not(target_arch = "nvptx64"))]
        $item
    };
}

pub(crate) use unless_driver_has_vprintf;
