//! The commonest operations, each compiled into a loop of its own.

use crate::plain::FloatFormat::{Double, Single};

use super::{Scalar, float, signed};
use crate::lanes::{Function, function, low_bits};

macro_rules! float_operation {
    ($name:expr, $float:ty, $bits:ty) => {{
        let read = |bits: u64| <$float>::from_bits(bits as $bits);
        let write = |value: $float| u64::from(value.to_bits());
        match $name {
            "fadd" => function(move |a, b, _| write(read(a) + read(b))),
            "fsub" => function(move |a, b, _| write(read(a) - read(b))),
            "fmul" => function(move |a, b, _| write(read(a) * read(b))),
            "fdiv" => function(move |a, b, _| write(read(a) / read(b))),
            "fma" | "fmuladd" => function(move |a, b, c| write(read(a).mul_add(read(b), read(c)))),
            name => {
                let outcomes = float::comparison(name.strip_prefix("fcmp ")?)?;
                function(move |a, b, _| float::holds(outcomes, read(a), read(b)).into())
            }
        }
    }};
}

pub fn operation(name: &str, from: Scalar, to: Scalar) -> Option<Function> {
    Some(match (from, to) {
        (Scalar::Float(Single), _) if matches!(name, "fma" | "fmuladd") => {
            let read = |bits: u64| f32::from_bits(bits as u32);
            function(move |a, b, c| fused(read(a), read(b), read(c)).to_bits().into())
        }
        (Scalar::Float(Single), _) => float_operation!(name, f32, u32),
        (Scalar::Float(Double), _) => float_operation!(name, f64, u64),
        (Scalar::Integer(from), Scalar::Integer(to)) => integer_operation(name, from, to)?,
        _ => return None,
    })
}

fn integer_operation(name: &str, bits: u32, result_bits: u32) -> Option<Function> {
    let mask = low_bits(result_bits);
    let read = move |value| signed(value, bits);
    // Flipping the sign bits turns a signed order into an unsigned one.
    let flip =
        if name.starts_with("icmp s") || name.starts_with('s') { 1 << (bits - 1) } else { 0 };
    Some(match name {
        "trunc" | "zext" | "ptrtoint" | "inttoptr" => function(move |a, _, _| a & mask),
        "sext" => function(move |a, _, _| (a ^ flip).wrapping_sub(flip) & mask),
        "add" => function(move |a, b, _| a.wrapping_add(b) & mask),
        "sub" => function(move |a, b, _| a.wrapping_sub(b) & mask),
        "mul" => function(move |a, b, _| a.wrapping_mul(b) & mask),
        "udiv" => function(|a, b, _| a.checked_div(b).unwrap_or(0)),
        "urem" => function(|a, b, _| a.checked_rem(b).unwrap_or(0)),
        "sdiv" => function(move |a, b, _| read(a).checked_div(read(b)).unwrap_or(0) as u64 & mask),
        "srem" => function(move |a, b, _| read(a).checked_rem(read(b)).unwrap_or(0) as u64 & mask),
        "and" => function(|a, b, _| a & b),
        "or" => function(|a, b, _| a | b),
        "xor" => function(|a, b, _| a ^ b),
        "shl" => function(move |a, b, _| a.wrapping_shl(b as u32) & mask),
        "lshr" => function(|a, b, _| a.wrapping_shr(b as u32)),
        "ashr" => function(move |a, b, _| read(a).wrapping_shr(b as u32) as u64 & mask),
        "icmp eq" => function(|a, b, _| 1 ^ is_below(0, a ^ b)),
        "icmp ne" => function(|a, b, _| is_below(0, a ^ b)),
        "icmp ult" | "icmp slt" => function(move |a, b, _| is_below(a ^ flip, b ^ flip)),
        "icmp ule" | "icmp sle" => function(move |a, b, _| 1 ^ is_below(b ^ flip, a ^ flip)),
        "icmp ugt" | "icmp sgt" => function(move |a, b, _| is_below(b ^ flip, a ^ flip)),
        "icmp uge" | "icmp sge" => function(move |a, b, _| 1 ^ is_below(a ^ flip, b ^ flip)),
        "umin" | "smin" => function(move |a, b, _| (a ^ flip).min(b ^ flip) ^ flip),
        "umax" | "smax" => function(move |a, b, _| (a ^ flip).max(b ^ flip) ^ flip),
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
