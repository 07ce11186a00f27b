//! The commonest operations, each compiled into a loop of its own.

use super::{
    float,
    operator::{
        FloatOp,
        IntegerOp::{self, *},
        Operator,
    },
    scalar::{
        FloatFormat::{Double, Single},
        Scalar, signed,
    },
};
use crate::lanes::{Function, function, low_bits};

macro_rules! float_operation {
    ($operator:expr, $float:ty, $bits:ty) => {{
        let read = |bits: u64| <$float>::from_bits(bits as $bits);
        let write = |value: $float| u64::from(value.to_bits());
        match $operator {
            Operator::Float(FloatOp::FAdd) => function(move |a, b, _| write(read(a) + read(b))),
            Operator::Float(FloatOp::FSub) => function(move |a, b, _| write(read(a) - read(b))),
            Operator::Float(FloatOp::FMul) => function(move |a, b, _| write(read(a) * read(b))),
            Operator::Float(FloatOp::FDiv) => function(move |a, b, _| write(read(a) / read(b))),
            Operator::Float(FloatOp::Fma) => {
                function(move |a, b, c| write(read(a).mul_add(read(b), read(c))))
            }
            Operator::FCmp(predicate) => {
                function(move |a, b, _| float::holds(predicate, read(a), read(b)).into())
            }
            _ => return None,
        }
    }};
}

pub fn operation(operator: Operator, from: Scalar, to: Scalar) -> Option<Function> {
    Some(match (operator, from, to) {
        (Operator::Float(FloatOp::Fma), Scalar::Float(Single), _) => {
            let read = |bits: u64| f32::from_bits(bits as u32);
            function(move |a, b, c| fused(read(a), read(b), read(c)).to_bits().into())
        }
        (_, Scalar::Float(Single), _) => float_operation!(operator, f32, u32),
        (_, Scalar::Float(Double), _) => float_operation!(operator, f64, u64),
        (Operator::Integer(op), Scalar::Integer(from), Scalar::Integer(to)) => {
            integer_operation(op, from, to)?
        }
        _ => return None,
    })
}

fn integer_operation(op: IntegerOp, bits: u32, result_bits: u32) -> Option<Function> {
    let mask = low_bits(result_bits);
    let read = move |value| signed(value, bits);
    // Flipping the sign bits turns a signed order into an unsigned one.
    let flip =
        if matches!(op, SExt | Slt | Sle | Sgt | Sge | SMin | SMax) { 1 << (bits - 1) } else { 0 };
    Some(match op {
        Trunc | ZExt | PtrToInt | IntToPtr => function(move |a, _, _| a & mask),
        SExt => function(move |a, _, _| (a ^ flip).wrapping_sub(flip) & mask),
        Add => function(move |a, b, _| a.wrapping_add(b) & mask),
        Sub => function(move |a, b, _| a.wrapping_sub(b) & mask),
        Mul => function(move |a, b, _| a.wrapping_mul(b) & mask),
        // The step of a loop that `cc` has merged.
        UAddSat => function(move |a, b, _| {
            (a.wrapping_add(b) | is_below(a ^ mask, b).wrapping_neg()) & mask
        }),
        UDiv => function(|a, b, _| a.checked_div(b).unwrap_or(0)),
        URem => function(|a, b, _| a.checked_rem(b).unwrap_or(0)),
        SDiv => function(move |a, b, _| read(a).checked_div(read(b)).unwrap_or(0) as u64 & mask),
        SRem => function(move |a, b, _| read(a).checked_rem(read(b)).unwrap_or(0) as u64 & mask),
        And => function(|a, b, _| a & b),
        Or => function(|a, b, _| a | b),
        Xor => function(|a, b, _| a ^ b),
        Shl => function(move |a, b, _| a.wrapping_shl(b as u32) & mask),
        LShr => function(|a, b, _| a.wrapping_shr(b as u32)),
        AShr => function(move |a, b, _| read(a).wrapping_shr(b as u32) as u64 & mask),
        Eq => function(|a, b, _| 1 ^ is_below(0, a ^ b)),
        Ne => function(|a, b, _| is_below(0, a ^ b)),
        Ult | Slt => function(move |a, b, _| is_below(a ^ flip, b ^ flip)),
        Ule | Sle => function(move |a, b, _| 1 ^ is_below(b ^ flip, a ^ flip)),
        Ugt | Sgt => function(move |a, b, _| is_below(b ^ flip, a ^ flip)),
        Uge | Sge => function(move |a, b, _| 1 ^ is_below(a ^ flip, b ^ flip)),
        UMin | SMin => function(move |a, b, _| (a ^ flip).min(b ^ flip) ^ flip),
        UMax | SMax => function(move |a, b, _| (a ^ flip).max(b ^ flip) ^ flip),
        _ => return None,
    })
}

/// The borrow out of `a - b`. Baseline x86-64 has no vector comparison of 64-bit lanes.
#[inline]
fn is_below(a: u64, b: u64) -> u64 {
    (!a & b | !(a ^ b) & a.wrapping_sub(b)) >> 63
}

/// A fused multiply-add that vectorizes. In double precision the product is exact, and a sum that
/// is rounded to odd can safely be rounded again.
#[inline]
fn fused(a: f32, b: f32, c: f32) -> f32 {
    let (sum, error) = float::sum(f64::from(a) * f64::from(b), c.into());
    let toward_zero = sum.to_bits().wrapping_sub((sum.to_bits() ^ error.to_bits()) >> 63);
    (if error.abs() > 0.0 { f64::from_bits(toward_zero | 1) } else { sum }) as f32
}

#[test]
fn a_fused_tie_is_rounded_once() {
    let (factor, tiny) = (1.0 + 2f32.powi(-12), 2f32.powi(-80));
    assert_eq!(fused(factor, factor, tiny), 1.0 + 2f32.powi(-11) + 2f32.powi(-23));
}
