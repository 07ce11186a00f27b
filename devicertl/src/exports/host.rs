//! Entry points that involve the host or its tools.

use crate::{arch, indirect, rpc};

/// `omp_control_tool_notool`: no OMPT tool runs on a device.
const NO_TOOL: i32 = -2;

exports! {
    fn __llvm_omp_host_call(function: *const u8, data: *const u8, size: usize) -> u64 {
        arch::opaque_call();
        // SAFETY: the caller passes a host function, and `size` bytes for it.
        unsafe { rpc::call_host(function as usize, data, size) }
    }
    fn __llvm_omp_indirect_call_lookup(function: *const u8) -> *const u8 {
        indirect::lookup(function as usize) as *const u8
    }
    fn omp_control_tool(_command: i32, _modifier: i32, _argument: *mut u8) -> i32 { NO_TOOL }

    // Libomptarget finds profile counters by name in the image and reads no value profiles, so
    // instrumented code has nothing to register or record.
    fn __llvm_profile_register_function(_data: *const u8) {}
    fn __llvm_profile_register_names_function(_names: *const u8, _size: u64) {}
    fn __llvm_profile_instrument_memop(_size: u64, _data: *const u8, _site: u32) {}
}
