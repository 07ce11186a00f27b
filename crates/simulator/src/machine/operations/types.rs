//! The types in the names of instructions.

use crate::{
    arithmetic::{self, FloatFormat, Operator, Scalar},
    lanes::{Function, low_bits},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Unsigned(u32),
    Signed(u32),
    Float(FloatFormat),
    /// A lane's bit of a mask, or a scalar instruction's condition code.
    Flag,
    /// The lane's number, which is no operand of the instruction.
    Lane,
}

impl Type {
    pub const U16: Self = Self::Unsigned(16);
    pub const U32: Self = Self::Unsigned(32);
    pub const U64: Self = Self::Unsigned(64);
    pub const F16: Self = Self::Float(FloatFormat::Half);
    pub const F32: Self = Self::Float(FloatFormat::Single);
    pub const F64: Self = Self::Float(FloatFormat::Double);

    pub fn parse(word: &str) -> Option<Self> {
        let bits = || word[1..].parse().ok().filter(|bits| (4..=512).contains(bits));
        Some(match word {
            "f16" => Self::F16,
            "bf16" => Self::Float(FloatFormat::BFloat),
            "f32" => Self::F32,
            "f64" => Self::F64,
            _ if word.starts_with(['b', 'u']) => Self::Unsigned(bits()?),
            _ if word.starts_with('i') => Self::Signed(bits()?),
            _ => return None,
        })
    }

    fn scalar(self) -> Scalar {
        match self {
            Self::Unsigned(bits) | Self::Signed(bits) => Scalar::Integer(bits),
            Self::Float(format) => Scalar::Float(format),
            Self::Flag => Scalar::Integer(1),
            Self::Lane => Scalar::Integer(32),
        }
    }

    pub fn bits(self) -> u32 {
        self.scalar().bits()
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Signed(_))
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// Reads the low bits of a register as a number of this type.
    pub fn reader(self) -> impl Fn(u64) -> i64 + Copy + use<> {
        let (mask, flip) = (low_bits(self.bits()), u64::from(self.is_signed()) * self.sign_bit());
        move |value| (value & mask ^ flip).wrapping_sub(flip) as i64
    }

    /// The nearest number of this type, which has at most 32 bits.
    pub fn saturate(self, value: i64) -> u64 {
        let least = if self.is_signed() { -(self.sign_bit() as i64) } else { 0 };
        value.clamp(least, least + low_bits(self.bits()) as i64) as u64 & low_bits(self.bits())
    }

    /// An operator of the arithmetic that all executors share, from this type to another.
    pub fn apply(self, operator: impl Into<Operator>, to: Self) -> Option<Function> {
        arithmetic::narrow(operator.into(), self.scalar(), to.scalar())
    }

    /// A real number, rounded to this floating-point type.
    pub fn real(self, value: f64) -> Option<u64> {
        Some(Self::F64.apply(arithmetic::FloatOp::FpTrunc, self)?.one([value.to_bits(), 0, 0]))
    }
}

/// A name's stem, and the types of its result and its operands, which may be one word.
pub fn split(name: &str) -> Option<(&str, Type, Type)> {
    fn last(name: &str) -> Option<(&str, Type)> {
        let (rest, word) = name.rsplit_once('_')?;
        Some((rest, Type::parse(word).filter(|it| it.bits() <= 64)?))
    }
    let (rest, operand) = last(name)?;
    let (stem, result) = last(rest).unwrap_or((rest, operand));
    Some((stem, result, operand))
}
