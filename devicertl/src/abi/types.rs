//! Layouts and constants that clang 22 and libomptarget 22 share with the runtime.

/// Written by libomptarget when it loads the image.
#[repr(C)]
pub struct DeviceEnvironment {
    pub debug_kind: u32,
    pub device_count: i32,
    pub device_number: i32,
    pub dynamic_shared_bytes: u32,
    pub clock_frequency: u64,
    pub indirect_call_table: u64,
    pub indirect_call_count: u64,
    pub hardware_parallelism: u64,
}
