//! Floating-point operations in any format, computed in double precision. An instruction that
//! hardware only approximates gets the accurate result.

use std::{
    cmp::Ordering,
    f64::consts::TAU,
    num::FpCategory::{Infinite, Nan, Normal, Subnormal, Zero},
};

use crate::plain::FloatFormat::{self, BFloat, Double, Half, Single};
use half::{bf16, f16};

use super::{General, Scalar, integer};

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

pub fn convert(name: &str, bits: u32, format: FloatFormat) -> Option<General> {
    let is_signed = match name {
        "sitofp" => true,
        "uitofp" => false,
        _ => return None,
    };
    Some(Box::new(move |[value, ..]| {
        let value = match (is_signed, format) {
            (true, Single) => (integer::signed(value, bits) as f32).into(),
            (false, Single) => (value as f32).into(),
            (true, _) => integer::signed(value, bits) as f64,
            (false, _) => value as f64,
        };
        encode(format, value)
    }))
}

pub fn operation(name: &str, format: FloatFormat, to: Scalar) -> Option<General> {
    let read = move |bits| decode(format, bits);
    let write = move |value| encode(format, value);
    let sign = 1 << (Scalar::Float(format).bits() - 1);
    let largest = integer::all_ones(to.bits());
    if let Some(outcomes) = name.strip_prefix("fcmp ").and_then(comparison) {
        return Some(Box::new(move |[a, b, _]| holds(outcomes, read(a), read(b)).into()));
    }
    Some(match name {
        "xchg" => Box::new(|[_, b, _]| b),
        "fneg" => Box::new(move |[a, ..]| a ^ sign),
        "fabs" => Box::new(move |[a, ..]| a & !sign),
        "copysign" => Box::new(move |[a, b, _]| a & !sign | b & sign),
        "fptoui" | "fptoui.sat" => Box::new(move |[a, ..]| (read(a) as u128).min(largest)),
        "fptosi" | "fptosi.sat" => {
            let largest = (largest >> 1) as i128;
            Box::new(move |[a, ..]| (read(a) as i128).clamp(!largest, largest) as u128)
        }
        "lround" | "llround" => Box::new(move |[a, ..]| read(a).round() as i128 as u128),
        "lrint" | "llrint" => Box::new(move |[a, ..]| read(a).round_ties_even() as i128 as u128),
        "ldexp" => Box::new(move |[a, b, _]| write(libm::ldexp(read(a), b as i32))),
        "powi" => Box::new(move |[a, b, _]| write(read(a).powi(b as i32))),
        "frexp.exponent" | "amdgcn.frexp.exp" => {
            Box::new(move |[a, ..]| libm::frexp(read(a)).1 as u128)
        }
        "is.fpclass" | "amdgcn.class" => Box::new(move |[a, b, _]| b >> class(format, a) & 1),
        "amdgcn.trig.preop" => Box::new(move |[a, b, _]| write(two_over_pi(read(a), b as u32))),
        _ => {
            let (Scalar::Float(result), each) = (to, real_function(name)?) else { return None };
            Box::new(move |[a, b, c]| encode(result, each(read(a), read(b), read(c))))
        }
    })
}

fn real_function(name: &str) -> Option<fn(f64, f64, f64) -> f64> {
    Some(match name {
        "fpext" | "fptrunc" | "canonicalize" | "arithmetic.fence" => |a, _, _| a,
        "fadd" => |a, b, _| a + b,
        "fsub" => |a, b, _| a - b,
        "fmul" => |a, b, _| a * b,
        "fdiv" | "amdgcn.fdiv.fast" => |a, b, _| a / b,
        "frem" => |a, b, _| a % b,
        "fma" | "fmuladd" => f64::mul_add,
        "minnum" | "minimumnum" => |a, b, _| libm::fminimum_num(a, b),
        "maxnum" | "maximumnum" => |a, b, _| libm::fmaximum_num(a, b),
        "minimum" => |a, b, _| libm::fminimum(a, b),
        "maximum" => |a, b, _| libm::fmaximum(a, b),
        "amdgcn.fmed3" => |a, b, c| a.min(b).max(a.max(b).min(c)),
        "saturate" => |a, _, _| if a > 0.0 { a.min(1.0) } else { 0.0 },

        "floor" => |a, _, _| a.floor(),
        "ceil" => |a, _, _| a.ceil(),
        "trunc" => |a, _, _| a.trunc(),
        "round" => |a, _, _| a.round(),
        "rint" | "nearbyint" | "roundeven" => |a, _, _| a.round_ties_even(),
        "amdgcn.fract" => |a, _, _| a - a.floor(),
        "modf.fraction" => |a, _, _| libm::modf(a).0,
        "frexp.fraction" | "amdgcn.frexp.mant" => |a, _, _| libm::frexp(a).0,

        "sqrt" | "amdgcn.sqrt" => |a, _, _| a.sqrt(),
        "rcp" | "amdgcn.rcp" => |a, _, _| a.recip(),
        "rsqrt" | "amdgcn.rsq" => |a, _, _| a.sqrt().recip(),
        "pow" => |a, b, _| a.powf(b),
        "exp" => |a, _, _| a.exp(),
        "exp2" | "amdgcn.exp2" => |a, _, _| a.exp2(),
        "exp10" => |a, _, _| libm::exp10(a),
        "log" => |a, _, _| a.ln(),
        "log2" | "amdgcn.log" => |a, _, _| a.log2(),
        "log10" => |a, _, _| a.log10(),
        "sin" => |a, _, _| a.sin(),
        "cos" => |a, _, _| a.cos(),
        "tan" => |a, _, _| a.tan(),
        "tanh" => |a, _, _| a.tanh(),
        "amdgcn.sin" => |turns, _, _| (turns * TAU).sin(),
        "amdgcn.cos" => |turns, _, _| (turns * TAU).cos(),
        _ => return None,
    })
}

/// The outcomes for which a predicate holds, as bits: equal, greater, less, unordered.
pub fn comparison(predicate: &str) -> Option<u8> {
    let all = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";
    all.split(' ').position(|known| known == predicate).map(|outcomes| outcomes as u8)
}

#[inline]
pub fn holds<T: PartialOrd>(outcomes: u8, a: T, b: T) -> bool {
    let ordered = u8::from(a == b) | u8::from(a > b) << 1 | u8::from(a < b) << 2;
    outcomes & if ordered == 0 { 8 } else { ordered } != 0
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
