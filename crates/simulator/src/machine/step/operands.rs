//! Registers, and where a step reads and writes.

use std::ops::Range;

use crate::lanes::Function;

pub type Register = u16;

/// The scalar registers that have names of their own.
pub const FLAT_SCRATCH: Register = 102;
pub const VCC: Register = 106;
pub const TRAP_REGISTERS: Register = 108;
pub const M0: Register = 124;
pub const EXEC: Register = 126;
pub const SCALAR_REGISTERS: Register = 128;
/// The number of the first accumulation register among the vector registers.
pub const ACCUMULATORS: Register = 256;

/// Some halves of registers, numbered through the scalar and then the vector registers.
pub type Halves = Range<u16>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Constant(u64),
    Scalar(Register),
    Vector(Register),
    Scc,
    /// Each lane's bit of a mask in scalar registers.
    LaneBit(Register),
    Lane,
}

#[derive(Clone)]
pub struct Source {
    pub location: Location,
    /// Whether it is a pair of registers.
    pub is_wide: bool,
    /// What is done to the value as it is read: taking a part, negating it, and so on.
    pub changes: Vec<Function>,
}

impl Source {
    pub fn at(location: Location, is_wide: bool) -> Self {
        Self { location, is_wide, changes: Vec::new() }
    }

    pub fn constant(value: u64) -> Self {
        Self::at(Location::Constant(value), false)
    }
}

#[derive(Clone, Copy)]
pub enum Destination {
    Discard,
    Scc,
    Scalar {
        register: Register,
        is_wide: bool,
    },
    /// One bit for each lane, which is 0 for the inactive ones.
    Mask(Register),
    Vector {
        register: Register,
        is_wide: bool,
    },
    Field {
        register: Register,
        shift: u32,
        bits: u32,
        rest: Rest,
    },
}

/// What becomes of the other bits of a register when a field is written.
#[derive(Clone, Copy)]
pub enum Rest {
    Kept,
    Cleared,
    SignExtended,
}
