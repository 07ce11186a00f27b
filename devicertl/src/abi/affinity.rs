//! The affinity format routines, under the names that omp.h and flang give them.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each body is sound by its C contract")]

use core::slice;

use crate::libc::string::{bytes, fill_terminated};
use crate::{affinity, arch};

exports! {
    fn ompc_set_affinity_format(format: *const u8) { affinity::set_format(unsafe { bytes(format) }) }
    fn ompc_get_affinity_format(buffer: *mut u8, size: usize) -> usize {
        unsafe { fill_terminated(buffer, size, affinity::get_format) }
    }
    fn ompc_capture_affinity(buffer: *mut u8, size: usize, format: *const u8) -> usize {
        arch::forbid_spmd_rewrite();
        unsafe { fill_terminated(buffer, size, |buffer| affinity::capture(buffer, bytes(format))) }
    }
    fn ompc_display_affinity(format: *const u8) {
        arch::forbid_spmd_rewrite();
        affinity::display(unsafe { bytes(format) })
    }
}

// Fortran passes the lengths of its strings last, and pads with blanks.
exports! {
    fn omp_set_affinity_format_(format: *const u8, length: usize) {
        affinity::set_format(unsafe { slice::from_raw_parts(format, length) })
    }
    fn omp_get_affinity_format_(buffer: *mut u8, size: usize) -> usize {
        affinity::get_format(unsafe { blanked(buffer, size) })
    }
    fn omp_capture_affinity_(buffer: *mut u8, format: *const u8, size: usize, length: usize) -> usize {
        arch::forbid_spmd_rewrite();
        unsafe { affinity::capture(blanked(buffer, size), slice::from_raw_parts(format, length)) }
    }
    fn omp_display_affinity_(format: *const u8, length: usize) {
        arch::forbid_spmd_rewrite();
        affinity::display(unsafe { slice::from_raw_parts(format, length) })
    }
}

unsafe fn blanked<'a>(buffer: *mut u8, size: usize) -> &'a mut [u8] {
    unsafe {
        buffer.write_bytes(b' ', size);
        slice::from_raw_parts_mut(buffer, size)
    }
}
