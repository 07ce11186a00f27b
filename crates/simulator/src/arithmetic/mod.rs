//! What each arithmetic instruction and intrinsic does to one element, by name.
//!
//! [`general`] defines them all, for any width up to 128 bits. [`narrow`] prefers a version
//! compiled for the operation, where one is common enough to deserve it.

mod fast;
mod float;
mod integer;
mod nvvm;

use llvm::plain::FloatFormat;

use crate::lanes::{Function, function};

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

pub type General = Box<dyn Fn([u128; 3]) -> u128>;

/// `from` is the type of the first operand, and `to` that of the result.
pub fn general(name: &str, from: Scalar, to: Scalar) -> Option<General> {
    if from.bits().max(to.bits()) > 128 {
        return None;
    }
    let unmasked = match (name.strip_prefix("nvvm."), from, to) {
        (Some(name), ..) => nvvm::operation(name, from, to)?,
        (_, Scalar::Float(format), _) => float::operation(name, format, to)?,
        (_, Scalar::Integer(bits), Scalar::Float(format)) => float::convert(name, bits, format)?,
        (_, Scalar::Integer(bits), _) => integer::operation(name, bits)?,
    };
    let mask = integer::all_ones(to.bits());
    Some(Box::new(move |values| unmasked(values) & mask))
}

/// The same for types that fit one register.
pub fn narrow(name: &str, from: Scalar, to: Scalar) -> Option<Function> {
    if from.limbs().max(to.limbs()) > 1 {
        return None;
    }
    fast::operation(name, from, to).or_else(|| {
        let general = general(name, from, to)?;
        Some(function(move |a, b, c| general([a, b, c].map(u128::from)) as u64))
    })
}

/// Reads the low bits of a register as a signed number.
#[inline]
pub fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}
