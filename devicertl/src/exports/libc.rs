//! The C library and the compiler's helpers. `printf` and the complex helpers are in the shims,
//! because their signatures cannot be written in Rust.

use core::ptr::{null, null_mut};

use crate::console::{self, File, Stream};
use crate::fault::fatal;
use crate::libc::{complex, string, wide_atomic};
use crate::{arch, heap};

// <stdlib.h>, <stdio.h> and <assert.h>
exports! {
    fn malloc(size: usize) -> *mut u8 { heap::allocate(size) }
    fn free(block: *mut u8) {
        // SAFETY: C asks for null or a live block.
        unsafe { heap::release(block) }
    }
    fn calloc(count: usize, size: usize) -> *mut u8 {
        // SAFETY: the heap returns null or the bytes that it is asked for.
        unsafe { heap::zeroed(count, size, heap::allocate) }
    }
    fn realloc(block: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: C asks for null or a live block.
        unsafe { heap::resize(block, size) }
    }
    fn aligned_alloc(alignment: usize, size: usize) -> *mut u8 {
        // SAFETY: the alignment is tested first.
        if alignment.is_power_of_two() { unsafe { heap::allocate_aligned(size, alignment) } } else { null_mut() }
    }
    fn abs(value: i32) -> i32 { value.wrapping_abs() }
    fn labs(value: i64) -> i64 { value.wrapping_abs() }
    fn llabs(value: i64) -> i64 { value.wrapping_abs() }
    fn abort() { fatal!("abort was called") }

    fn puts(text: *const u8) -> i32 {
        arch::opaque_call();
        // SAFETY: the text is a C string.
        unsafe { console::print(Stream::Output, c"%s\n".as_ptr(), &[text as u64]) }
    }
    fn fputs(text: *const u8, file: File) -> i32 {
        arch::opaque_call();
        // SAFETY: the text is a C string.
        unsafe { console::print(Stream::of(file), c"%s".as_ptr(), &[text as u64]) }
    }
    fn fputc(byte: i32, file: File) -> i32 {
        arch::opaque_call();
        // SAFETY: `%c` takes any number.
        let status = unsafe { console::print(Stream::of(file), c"%c".as_ptr(), &[byte as u64]) };
        if status < 0 { status } else { byte & 0xff }
    }
    fn putc(byte: i32, file: File) -> i32 {
        // SAFETY: `fputc` asks nothing of its caller.
        unsafe { fputc(byte, file) }
    }
    fn putchar(byte: i32) -> i32 {
        // SAFETY: `fputc` asks nothing of its caller.
        unsafe { fputc(byte, console::STDOUT) }
    }
    fn fflush(file: File) -> i32 {
        arch::opaque_call();
        console::flush(file)
    }
    fn __assert_fail(fact: *const u8, file: *const u8, line: u32, function: *const u8) {
        let arguments = [file as u64, line.into(), function as u64, fact as u64];
        let format = c"%s:%llu: %s: Assertion `%s' failed.\n";
        // SAFETY: `assert` passes three C strings.
        unsafe { console::print(Stream::Error, format.as_ptr(), &arguments) };
        arch::trap()
    }
}

// <string.h>
exports! {
    fn memcpy(target: *mut u8, source: *const u8, count: usize) -> *mut u8 {
        // SAFETY: C asks for `count` bytes at each, which do not overlap.
        unsafe { target.copy_from_nonoverlapping(source, count) };
        target
    }
    fn memmove(target: *mut u8, source: *const u8, count: usize) -> *mut u8 {
        // SAFETY: C asks for `count` bytes at each.
        unsafe { target.copy_from(source, count) };
        target
    }
    fn memset(target: *mut u8, byte: i32, count: usize) -> *mut u8 {
        // SAFETY: C asks for `count` bytes there.
        unsafe { target.write_bytes(byte as u8, count) };
        target
    }
    fn memcmp(left: *const u8, right: *const u8, count: usize) -> i32 {
        // SAFETY: C asks for `count` bytes at each.
        unsafe { string::compare(left, right, count, false) }
    }
    fn memchr(bytes: *const u8, byte: i32, count: usize) -> *mut u8 {
        // SAFETY: C asks that the bytes be readable up to the first match.
        unsafe { string::find(bytes, 0..count, &(byte as u8), 1) }
    }
    fn strlen(text: *const u8) -> usize {
        // SAFETY: the text is a C string.
        unsafe { string::length(text, usize::MAX) }
    }
    fn strnlen(text: *const u8, limit: usize) -> usize {
        // SAFETY: the text has a NUL or `limit` bytes.
        unsafe { string::length(text, limit) }
    }
    fn strcmp(left: *const u8, right: *const u8) -> i32 {
        // SAFETY: both are C strings.
        unsafe { string::compare(left, right, usize::MAX, true) }
    }
    fn strncmp(left: *const u8, right: *const u8, limit: usize) -> i32 {
        // SAFETY: each has a NUL or `limit` bytes.
        unsafe { string::compare(left, right, limit, true) }
    }
    fn strcpy(target: *mut u8, source: *const u8) -> *mut u8 {
        // SAFETY: C asks for a string, and room for it elsewhere.
        unsafe { string::copy_terminated(target, source, usize::MAX) };
        target
    }
    fn strncpy(target: *mut u8, source: *const u8, count: usize) -> *mut u8 {
        // SAFETY: the target has `count` bytes, and the source, elsewhere, those or a NUL.
        unsafe {
            target.write_bytes(0, count);
            target.copy_from_nonoverlapping(source, string::length(source, count));
        }
        target
    }
    fn strcat(target: *mut u8, source: *const u8) -> *mut u8 {
        // SAFETY: C asks for a string, and room for it elsewhere.
        unsafe { strncat(target, source, usize::MAX) }
    }
    fn strncat(target: *mut u8, source: *const u8, limit: usize) -> *mut u8 {
        // SAFETY: the target is a C string with room for the copy after it.
        unsafe { string::copy_terminated(target.add(strlen(target)), source, limit) };
        target
    }
    fn strchr(text: *const u8, byte: i32) -> *mut u8 {
        // SAFETY: the text is a C string.
        unsafe { memchr(text, byte, strlen(text) + 1) }
    }
    fn strrchr(text: *const u8, byte: i32) -> *mut u8 {
        // SAFETY: the text is a C string.
        unsafe { string::find(text, (0..strlen(text) + 1).rev(), &(byte as u8), 1) }
    }
    fn strstr(text: *const u8, pattern: *const u8) -> *mut u8 {
        // SAFETY: both are C strings.
        unsafe {
            let count = strlen(pattern);
            string::find(text, 0..(strlen(text) + 1).saturating_sub(count), pattern, count)
        }
    }
}

// libatomic. Every ordering is treated as the strongest.
exports! {
    fn __atomic_load(size: usize, object: *mut u8, old: *mut u8, _order: i32) {
        // SAFETY: the compiler passes objects of `size` bytes.
        unsafe { __atomic_exchange(size, object, null(), old, 0) }
    }
    fn __atomic_store(size: usize, object: *mut u8, new: *const u8, _order: i32) {
        // SAFETY: the compiler passes objects of `size` bytes.
        unsafe { __atomic_exchange(size, object, new, null_mut(), 0) }
    }
    fn __atomic_exchange(size: usize, object: *mut u8, new: *const u8, old: *mut u8, _order: i32) {
        arch::opaque_call();
        // SAFETY: the compiler passes objects of `size` bytes.
        unsafe { wide_atomic::exchange(size, object, new, old) }
    }
    fn __atomic_compare_exchange(
        size: usize, object: *mut u8, expected: *mut u8, new: *const u8, _success: i32, _failure: i32
    ) -> bool {
        arch::opaque_call();
        // SAFETY: the compiler passes objects of `size` bytes.
        unsafe { wide_atomic::compare_exchange(size, object, expected, new) }
    }
}

// What the shims' exports call.
exports! {
    fn __devicertl_vfprintf(file: File, format: *const u8, arguments: *const u8) -> i32 {
        arch::opaque_call();
        // SAFETY: C asks that the arguments suit the format.
        unsafe { console::print_variadic(Stream::of(file), format, arguments) }
    }
    fn __devicertl_muldc3(a: f64, b: f64, c: f64, d: f64, result: &mut [f64; 2]) {
        *result = complex::multiply([a, b], [c, d])
    }
    fn __devicertl_divdc3(a: f64, b: f64, c: f64, d: f64, result: &mut [f64; 2]) {
        *result = complex::divide([a, b], [c, d])
    }
    fn __devicertl_mulsc3(a: f32, b: f32, c: f32, d: f32, result: &mut [f32; 2]) {
        *result = complex::narrow(complex::multiply, [a, b, c, d])
    }
    fn __devicertl_divsc3(a: f32, b: f32, c: f32, d: f32, result: &mut [f32; 2]) {
        *result = complex::narrow(complex::divide, [a, b, c, d])
    }
}

// `-finstrument-functions`. A program that wants these on the device defines its own.
exports! {
    fn __cyg_profile_func_enter(_function: *const (), _caller: *const ()) {}
    fn __cyg_profile_func_exit(_function: *const (), _caller: *const ()) {}
}
