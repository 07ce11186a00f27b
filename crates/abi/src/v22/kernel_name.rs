//! What a kernel's name says.

pub const PREFIX: &str = "__omp_offloading_";

/// The host function's symbol and the line in `__omp_offloading_DEVICE_FILE_FUNCTION_lLINE`.
/// A count may follow, and the functions outlined from a kernel add suffixes of their own.
pub fn origin(symbol: &str) -> Option<(&str, u32)> {
    let place = symbol.strip_prefix(PREFIX)?.splitn(3, '_').nth(2)?;
    let (function, line) = place.rsplit_once("_l")?;
    Some((function, line.split(['_', '.']).next()?.parse().ok()?))
}
