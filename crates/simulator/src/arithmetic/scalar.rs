//! The types that arithmetic works on.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatFormat {
    Half,
    BFloat,
    Single,
    Double,
}

/// The type of one element. A pointer is an integer here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Integer(u32),
    Float(FloatFormat),
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Self::Integer(bits) => bits,
            Self::Float(FloatFormat::Half | FloatFormat::BFloat) => 16,
            Self::Float(FloatFormat::Single) => 32,
            Self::Float(FloatFormat::Double) => 64,
        }
    }

    /// How many registers it takes.
    pub fn limbs(self) -> usize {
        self.bits().div_ceil(64) as usize
    }
}

/// An operation on values of any width.
pub type General = Box<dyn Fn([u128; 3]) -> u128>;

/// Reads the low bits of a register as a signed number.
#[inline]
pub fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}
