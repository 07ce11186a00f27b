//! The affinity format routines, under the names that omp.h and flang give them.

use core::slice;

use crate::libc::string::{bytes, fill_terminated};
use crate::{affinity, arch};

exports! {
    fn ompc_set_affinity_format(format: *const u8) {
        // SAFETY: the format is a C string, and is set outside parallel regions.
        unsafe { affinity::set_format(bytes(format)) }
    }
    fn ompc_get_affinity_format(buffer: *mut u8, size: usize) -> usize {
        // SAFETY: the buffer is null or has `size` bytes.
        unsafe { fill_terminated(buffer, size, affinity::get_format) }
    }
    fn ompc_capture_affinity(buffer: *mut u8, size: usize, format: *const u8) -> usize {
        arch::opaque_call();
        // SAFETY: the buffer is null or has `size` bytes, and the format is null or a C string.
        unsafe { fill_terminated(buffer, size, |buffer| affinity::capture(buffer, bytes(format))) }
    }
    fn ompc_display_affinity(format: *const u8) {
        arch::opaque_call();
        // SAFETY: the format is null or a C string.
        affinity::display(unsafe { bytes(format) })
    }
}

// Fortran passes the lengths of its strings last, and pads with blanks.
exports! {
    fn omp_set_affinity_format_(format: *const u8, length: usize) {
        // SAFETY: the format has that length, and is set outside parallel regions.
        unsafe { affinity::set_format(slice::from_raw_parts(format, length)) }
    }
    fn omp_get_affinity_format_(buffer: *mut u8, size: usize) -> usize {
        // SAFETY: Fortran passes each string with its length.
        affinity::get_format(unsafe { blanked(buffer, size) })
    }
    fn omp_capture_affinity_(buffer: *mut u8, format: *const u8, size: usize, length: usize) -> usize {
        arch::opaque_call();
        // SAFETY: Fortran passes each string with its length.
        unsafe { affinity::capture(blanked(buffer, size), slice::from_raw_parts(format, length)) }
    }
    fn omp_display_affinity_(format: *const u8, length: usize) {
        arch::opaque_call();
        // SAFETY: Fortran passes each string with its length.
        affinity::display(unsafe { slice::from_raw_parts(format, length) })
    }
}

/// # Safety
/// `buffer` points to `size` bytes that outlive the result.
unsafe fn blanked<'a>(buffer: *mut u8, size: usize) -> &'a mut [u8] {
    // SAFETY: the caller's promise.
    unsafe {
        buffer.write_bytes(b' ', size);
        slice::from_raw_parts_mut(buffer, size)
    }
}
