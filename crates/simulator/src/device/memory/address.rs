//! Flat addresses, and what the three kinds of memory have in common.

use std::fmt;

use crate::protocol::{ARENA_BASE, ARENA_BYTES};

/// A flat address with one of these high halves holds an offset, or a function's number.
pub const SHARED_WINDOW: u64 = 1 << 48;
pub const PRIVATE_WINDOW: u64 = 2 << 48;
pub const FUNCTION_WINDOW: u64 = 3 << 48;

/// The unused bytes between two objects in shared or private memory.
pub const RED_ZONE: u64 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    Update,
    HostCopy,
}

impl fmt::Display for Action {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Update => "atomic update",
            Self::HostCopy => "host copy",
        })
    }
}

#[inline]
pub fn window(address: u64) -> u64 {
    address & !0xffff_ffff
}

/// Whether an address is among those that the device hands out.
#[inline]
pub fn is_in_arena(address: u64) -> bool {
    address.wrapping_sub(ARENA_BASE) < ARENA_BYTES
}

/// The window of one of LLVM's address spaces, or 0 if its pointers are flat already.
pub fn window_of_space(space: u32) -> u64 {
    match space {
        3 => SHARED_WINDOW,
        5 => PRIVATE_WINDOW,
        _ => 0,
    }
}

/// A little-endian value of up to eight bytes.
#[inline]
pub fn value_of(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}
