//! Strings and buffers across the C API.

use std::{
    ffi::{CStr, CString, c_char},
    slice,
};

use inkwell::llvm_sys::{core::*, prelude::*};

/// `text` up to its first NUL.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).expect("the NULs are cut off")
}

/// Copies and frees a string of LLVM's.
///
/// # Safety
/// `message` is one that LLVM allocated for the caller to dispose of.
pub(crate) unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller hands over a C string of LLVM's.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().trim_end().to_owned();
        LLVMDisposeMessage(message);
        text
    }
}

/// Copies and frees a buffer of LLVM's.
///
/// # Safety
/// `buffer` is live, and the caller's to dispose of.
pub(crate) unsafe fn take_buffer(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    // SAFETY: the bytes are copied before the buffer is freed.
    unsafe {
        let start = LLVMGetBufferStart(buffer).cast();
        let bytes = slice::from_raw_parts(start, LLVMGetBufferSize(buffer)).to_vec();
        LLVMDisposeMemoryBuffer(buffer);
        bytes
    }
}

/// Copies text that LLVM keeps.
///
/// # Safety
/// `length` bytes can be read at `start`, which may be null if there are none.
pub(crate) unsafe fn copy_bytes(start: *const c_char, length: usize) -> Vec<u8> {
    if length == 0 {
        return Vec::new();
    }
    // SAFETY: as the caller says, and the pointer is not null since there are bytes.
    unsafe { slice::from_raw_parts(start.cast(), length) }.to_vec()
}

/// As [`copy_bytes`].
///
/// # Safety
/// As for [`copy_bytes`].
pub(crate) unsafe fn copy_text(start: *const c_char, length: usize) -> String {
    // SAFETY: the contract is the same.
    String::from_utf8_lossy(&unsafe { copy_bytes(start, length) }).into_owned()
}
