//! What `_FORTIFY_SOURCE` calls where the compiler knows the `room` at the target.

use super::libc::{
    __devicertl_vfprintf, memcpy, memmove, memset, strcpy, strlen, strncat, strncpy, strnlen,
};
use crate::console::{File, STDOUT};
use crate::fault::fatal;

fn check(needed: usize, room: usize) {
    if needed > room {
        fatal!("buffer overflow detected")
    }
}

macro_rules! counted {
    ($($checked:ident = $plain:ident($second:ty),)*) => { exports! {$(
        fn $checked(target: *mut u8, second: $second, count: usize, room: usize) -> *mut u8 {
            check(count, room);
            // SAFETY: the contract is that of the plain function.
            unsafe { $plain(target, second, count) }
        }
    )*}};
}

counted! {
    __memcpy_chk = memcpy(*const u8),
    __memmove_chk = memmove(*const u8),
    __memset_chk = memset(i32),
    __strncpy_chk = strncpy(*const u8),
}

exports! {
    fn __strcpy_chk(target: *mut u8, source: *const u8, room: usize) -> *mut u8 {
        // SAFETY: the contract is that of the plain function.
        unsafe {
            check(strlen(source) + 1, room);
            strcpy(target, source)
        }
    }
    fn __strcat_chk(target: *mut u8, source: *const u8, room: usize) -> *mut u8 {
        // SAFETY: the contract is that of the plain function.
        unsafe { __strncat_chk(target, source, usize::MAX, room) }
    }
    fn __strncat_chk(target: *mut u8, source: *const u8, limit: usize, room: usize) -> *mut u8 {
        // SAFETY: the contract is that of the plain function.
        unsafe {
            check(strlen(target) + strnlen(source, limit) + 1, room);
            strncat(target, source, limit)
        }
    }
    fn __vfprintf_chk(file: File, _level: i32, format: *const u8, arguments: *const u8) -> i32 {
        // SAFETY: the contract is that of the plain function.
        unsafe { __devicertl_vfprintf(file, format, arguments) }
    }
    fn __vprintf_chk(_level: i32, format: *const u8, arguments: *const u8) -> i32 {
        // SAFETY: the contract is that of the plain function.
        unsafe { __devicertl_vfprintf(STDOUT, format, arguments) }
    }
}
