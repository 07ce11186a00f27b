//! Doacross loops: `ordered(n)`.

/// A `kmp_dim`: one loop of the nest. Clang normalizes it to steps of one, and `upper` is exclusive.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dimension {
    pub lower: i64,
    pub upper: i64,
    pub step: i64,
}

impl Dimension {
    pub fn count(&self) -> u64 {
        (self.upper - self.lower).max(0) as u64
    }
}
