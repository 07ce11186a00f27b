//! Floating-point operations in any format, computed in double precision. An instruction that
//! hardware only approximates gets the accurate result.

use std::{
    cmp::Ordering,
    f64::consts::TAU,
    num::FpCategory::{Infinite, Nan, Normal, Subnormal, Zero},
};

use half::{bf16, f16};

use super::{
    integer,
    operator::{
        FloatOp::{self, *},
        FloatPredicate,
    },
    scalar::{
        FloatFormat::{self, BFloat, Double, Half, Single},
        General, Scalar,
    },
};

pub fn decode(format: FloatFormat, bits: u128) -> f64 {
    match format {
        Half => f16::from_bits(bits as u16).into(),
        BFloat => bf16::from_bits(bits as u16).into(),
        Single => f32::from_bits(bits as u32).into(),
        Double => f64::from_bits(bits as u64),
    }
}

pub fn encode(format: FloatFormat, value: f64) -> u128 {
    match format {
        Half => f16::from_f32(round_to_odd(value)).to_bits().into(),
        BFloat => bf16::from_f32(round_to_odd(value)).to_bits().into(),
        Single => (value as f32).to_bits().into(),
        Double => value.to_bits().into(),
    }
}

/// Narrows a value so that rounding it again gives what rounding once would.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    match value.partial_cmp(&nearest.into()) {
        Some(Ordering::Greater) if nearest.to_bits().is_multiple_of(2) => nearest.next_up(),
        Some(Ordering::Less) if nearest.to_bits().is_multiple_of(2) => nearest.next_down(),
        _ => nearest,
    }
}

/// The nearest sum, and exactly what it lacks.
#[inline]
pub fn sum(a: f64, b: f64) -> (f64, f64) {
    let nearest = a + b;
    let part_of_b = nearest - a;
    (nearest, (a - (nearest - part_of_b)) + (b - part_of_b))
}

pub fn convert(is_signed: bool, bits: u32, format: FloatFormat) -> General {
    Box::new(move |[value, ..]| {
        let value = match (is_signed, format) {
            (true, Single) => (integer::signed(value, bits) as f32).into(),
            (false, Single) => (value as f32).into(),
            (true, _) => integer::signed(value, bits) as f64,
            (false, _) => value as f64,
        };
        encode(format, value)
    })
}

pub fn operation(op: FloatOp, format: FloatFormat, to: Scalar) -> Option<General> {
    let read = move |bits| decode(format, bits);
    let write = move |value| encode(format, value);
    let sign = 1 << (Scalar::Float(format).bits() - 1);
    let largest = integer::all_ones(to.bits());
    Some(match op {
        FNeg => Box::new(move |[a, ..]| a ^ sign),
        FAbs => Box::new(move |[a, ..]| a & !sign),
        CopySign => Box::new(move |[a, b, _]| a & !sign | b & sign),
        FpToUi => Box::new(move |[a, ..]| (read(a) as u128).min(largest)),
        FpToSi => {
            let largest = (largest >> 1) as i128;
            Box::new(move |[a, ..]| (read(a) as i128).clamp(!largest, largest) as u128)
        }
        LRound => Box::new(move |[a, ..]| read(a).round() as i128 as u128),
        LRint => Box::new(move |[a, ..]| read(a).round_ties_even() as i128 as u128),
        Ldexp => Box::new(move |[a, b, _]| write(libm::ldexp(read(a), b as i32))),
        PowI => Box::new(move |[a, b, _]| write(read(a).powi(b as i32))),
        FrexpExponent => Box::new(move |[a, ..]| libm::frexp(read(a)).1 as u128),
        IsFpClass => Box::new(move |[a, b, _]| b >> class(format, a) & 1),
        TrigPreop => Box::new(move |[a, b, _]| write(two_over_pi(read(a), b as u32))),
        _ => {
            let (Scalar::Float(result), each) = (to, real_function(op)?) else { return None };
            Box::new(move |[a, b, c]| encode(result, each(read(a), read(b), read(c))))
        }
    })
}

fn real_function(op: FloatOp) -> Option<fn(f64, f64, f64) -> f64> {
    Some(match op {
        FpExt | FpTrunc | Canonicalize => |a, _, _| a,
        FAdd => |a, b, _| a + b,
        FSub => |a, b, _| a - b,
        FMul => |a, b, _| a * b,
        FDiv => |a, b, _| a / b,
        FRem => |a, b, _| a % b,
        Fma => f64::mul_add,
        MinNum => |a, b, _| libm::fminimum_num(a, b),
        MaxNum => |a, b, _| libm::fmaximum_num(a, b),
        Minimum => |a, b, _| libm::fminimum(a, b),
        Maximum => |a, b, _| libm::fmaximum(a, b),
        FMed3 => |a, b, c| a.min(b).max(a.max(b).min(c)),
        Saturate => |a, _, _| if a > 0.0 { a.min(1.0) } else { 0.0 },

        Floor => |a, _, _| a.floor(),
        Ceil => |a, _, _| a.ceil(),
        Trunc => |a, _, _| a.trunc(),
        Round => |a, _, _| a.round(),
        Rint => |a, _, _| a.round_ties_even(),
        Fract => |a, _, _| a - a.floor(),
        ModfFraction => |a, _, _| libm::modf(a).0,
        FrexpFraction => |a, _, _| libm::frexp(a).0,

        Sqrt => |a, _, _| a.sqrt(),
        Rcp => |a, _, _| a.recip(),
        Rsqrt => |a, _, _| a.sqrt().recip(),
        Pow => |a, b, _| a.powf(b),
        Exp => |a, _, _| a.exp(),
        Exp2 => |a, _, _| a.exp2(),
        Exp10 => |a, _, _| libm::exp10(a),
        Log => |a, _, _| a.ln(),
        Log2 => |a, _, _| a.log2(),
        Log10 => |a, _, _| a.log10(),
        Sin => |a, _, _| a.sin(),
        Cos => |a, _, _| a.cos(),
        Tan => |a, _, _| a.tan(),
        Tanh => |a, _, _| a.tanh(),
        SinOfTurns => |turns, _, _| (turns * TAU).sin(),
        CosOfTurns => |turns, _, _| (turns * TAU).cos(),
        _ => return None,
    })
}

pub fn compare(predicate: FloatPredicate, format: FloatFormat) -> General {
    Box::new(move |[a, b, _]| holds(predicate, decode(format, a), decode(format, b)).into())
}

#[inline]
pub fn holds<T: PartialOrd>(predicate: FloatPredicate, a: T, b: T) -> bool {
    let ordered = u8::from(a == b) | u8::from(a > b) << 1 | u8::from(a < b) << 2;
    predicate as u8 & if ordered == 0 { 8 } else { ordered } != 0
}

/// The bit of `is.fpclass` that a value belongs to.
fn class(format: FloatFormat, bits: u128) -> u32 {
    let (category, fraction_bits) = match format {
        Half => (f16::from_bits(bits as u16).classify(), 10),
        BFloat => (bf16::from_bits(bits as u16).classify(), 7),
        Single => (f32::from_bits(bits as u32).classify(), 23),
        Double => (f64::from_bits(bits as u64).classify(), 52),
    };
    let magnitude = match category {
        Nan => return (bits >> (fraction_bits - 1) & 1) as u32,
        Zero => 0,
        Subnormal => 1,
        Normal => 2,
        Infinite => 3,
    };
    if decode(format, bits).is_sign_negative() { 5 - magnitude } else { 6 + magnitude }
}

/// The first 1,216 bits after the point of 2/π.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
];

/// `v_trig_preop_f64`: 53 bits of 2/π, skipping those that add only whole turns for `angle`.
fn two_over_pi(angle: f64, segment: u32) -> f64 {
    let exponent = (angle.to_bits() >> 52 & 0x7ff) as u32;
    let skipped = segment % 32 * 53 + exponent.saturating_sub(1077);
    let word = |index: u32| u128::from(*TWO_OVER_PI.get(index as usize).unwrap_or(&0));
    let window = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64);
    let scale = if exponent >= 1968 { 128 } else { 0 } - 53 - skipped as i32;
    libm::ldexp((window >> (128 - 53)) as f64, scale)
}

/// The same operation, taking subnormal 32-bit operands and results for zero.
pub fn flushing(operation: General, from: Scalar, to: Scalar) -> General {
    let flush = |ty, bits: u128| {
        let is_single = ty == Scalar::Float(FloatFormat::Single);
        if is_single && f32::from_bits(bits as u32).is_subnormal() { bits & 1 << 31 } else { bits }
    };
    Box::new(move |all| flush(to, operation(all.map(|each| flush(from, each)))))
}
