//! Atomic access to objects too large for the hardware's atomics, under a table of locks.

use super::string;
use crate::arch::{self, atomic, atomic::Atomic32};

static LOCKS: [Atomic32; 64] = [const { Atomic32::new(0) }; 64];

/// Reads `object` into `old` and then writes `new` to it, either of which may be null.
///
/// # Safety
/// Each pointer that is not null points to `size` bytes. `old` and `new` may be the same.
pub unsafe fn exchange(size: usize, object: *mut u8, new: *const u8, old: *mut u8) {
    exclusively(object, || {
        for index in 0..size {
            // SAFETY: the caller's promise, and the lock.
            unsafe {
                let byte = *object.add(index);
                if !new.is_null() {
                    *object.add(index) = *new.add(index);
                }
                if !old.is_null() {
                    *old.add(index) = byte;
                }
            }
        }
    });
}

/// Writes `new` to `object` if that equals `expected`, and otherwise reads it into `expected`.
///
/// # Safety
/// Each pointer points to `size` bytes.
pub unsafe fn compare_exchange(
    size: usize,
    object: *mut u8,
    expected: *mut u8,
    new: *const u8,
) -> bool {
    let mut is_equal = false;
    // SAFETY: the caller's promise, and the lock.
    exclusively(object, || unsafe {
        is_equal = string::compare(object, expected, size, false) == 0;
        let (target, source) =
            if is_equal { (object, new) } else { (expected, object.cast_const()) };
        target.copy_from(source, size);
    });
    is_equal
}

/// Lanes take turns, so that none waits for a lock that a lane in lockstep with it holds.
fn exclusively(object: *const u8, mut access: impl FnMut()) {
    let lock = &LOCKS[object.addr() / 16 % LOCKS.len()];
    let lanes = arch::active_lanes();
    let mut waiting = lanes;
    while waiting != 0 {
        if arch::is_first_lane(waiting) {
            while lock.fetch_or(1) != 0 {
                arch::pause();
            }
            atomic::flush();
            access();
            atomic::flush();
            lock.store(0);
        }
        arch::sync_lanes(lanes);
        waiting &= waiting - 1;
    }
}
