//! The scans behind `mem*` and `str*`. Each reads no byte past the one that ends it.

use core::ptr::null_mut;
use core::slice;

/// The length of the C string at `text`, or `limit` if that is less.
///
/// # Safety
/// `text` is readable up to its NUL or for `limit` bytes.
pub unsafe fn length(text: *const u8, limit: usize) -> usize {
    // SAFETY: the caller's promise.
    unsafe { position(text, limit, |byte| byte == 0) }
}

/// The index of the first of `limit` bytes that `is_wanted`, or `limit`.
///
/// # Safety
/// `bytes` is readable that far.
pub unsafe fn position(bytes: *const u8, limit: usize, is_wanted: impl Fn(u8) -> bool) -> usize {
    let mut index = 0;
    // SAFETY: the caller's promise.
    while index < limit && !is_wanted(unsafe { *bytes.add(index) }) {
        index += 1;
    }
    index
}

/// The difference of the first bytes that differ, among at most `limit`.
///
/// # Safety
/// Both are readable for `limit` bytes or, if `ends_at_nul`, up to a NUL.
pub unsafe fn compare(left: *const u8, right: *const u8, limit: usize, ends_at_nul: bool) -> i32 {
    for index in 0..limit {
        // SAFETY: the caller's promise.
        let (left, right) = unsafe { (*left.add(index), *right.add(index)) };
        if left != right || (ends_at_nul && left == 0) {
            return i32::from(left) - i32::from(right);
        }
    }
    0
}

/// Copies at most `limit` bytes of the string `source`, and a NUL after them.
///
/// # Safety
/// `source` is as for [`length`], and `target` has room for the copy elsewhere.
pub unsafe fn copy_terminated(target: *mut u8, source: *const u8, limit: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        let count = length(source, limit);
        target.copy_from_nonoverlapping(source, count);
        target.add(count).write(0);
    }
}

/// The first of `places` in `text` where the `count` bytes of `pattern` stand, or null.
///
/// # Safety
/// `pattern` is readable for `count` bytes, and so is `text` from each place on.
pub unsafe fn find(
    text: *const u8,
    mut places: impl Iterator<Item = usize>,
    pattern: *const u8,
    count: usize,
) -> *mut u8 {
    // SAFETY: the caller's promise.
    let found = places.find(|&at| unsafe { compare(text.add(at), pattern, count, false) } == 0);
    found.map_or(null_mut(), |at| text.wrapping_add(at).cast_mut())
}

/// The bytes of a C string, or none for null.
///
/// # Safety
/// `text` is null or a C string that outlives the result.
pub unsafe fn bytes<'a>(text: *const u8) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe {
        if text.is_null() { &[] } else { slice::from_raw_parts(text, length(text, usize::MAX)) }
    }
}

/// Makes a C string of what `fill` writes, cut to fit `size` bytes, and returns its full length.
///
/// # Safety
/// `buffer` is null or points to `size` bytes.
pub unsafe fn fill_terminated(
    buffer: *mut u8,
    size: usize,
    fill: impl FnOnce(&mut [u8]) -> usize,
) -> usize {
    let has_room = size != 0 && !buffer.is_null();
    // SAFETY: the caller's promise.
    unsafe {
        let length =
            fill(if has_room { slice::from_raw_parts_mut(buffer, size - 1) } else { &mut [] });
        if has_room {
            buffer.add(length.min(size - 1)).write(0);
        }
        length
    }
}
