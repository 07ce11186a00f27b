//! Conversions, and the packing of two results into one register.

use half::f16;

use super::{Operation, Type};
use crate::{
    arithmetic::{FloatOp, Operator},
    lanes::{Function, function},
};

/// A float that does not fit an integer gives the nearest one that does.
pub fn operation(to: Type, from: Type) -> Option<Operation> {
    let operator = match (from.is_float(), to.is_float()) {
        (true, true) => FloatOp::FpTrunc.into(),
        (true, false) if to.is_signed() => FloatOp::FpToSi.into(),
        (true, false) => FloatOp::FpToUi.into(),
        (false, true) if from.is_signed() => Operator::SiToFp,
        (false, true) => Operator::UiToFp,
        (false, false) => {
            let read = from.reader();
            return Some(Operation::new(&[from], to, move |a, _, _| read(a) as u64));
        }
    };
    Some(Operation::of(&[from], to, from.apply(operator, to)?))
}

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// The conversions whose names follow no rule.
pub fn named(name: &str) -> Option<Operation> {
    let (word, float) = (Type::U32, Type::F32);
    let pair_of = |to: Type| Some(pair(float, operation(to, float)?.value));
    let saturating = |from: Type, to: Type| {
        let read = from.reader();
        pair(from, function(move |a, _, _| to.saturate(read(a))))
    };
    let normalized = |to: Type| {
        let largest = to.saturate(i64::MAX) as f64;
        let scaled = move |a| (f64::from(single(a)).clamp(-1.0, 1.0) * largest).round_ties_even();
        pair(float, function(move |a, _, _| to.saturate(scaled(a) as i64)))
    };
    Some(match name {
        "cvt_f32_ubyte0" | "cvt_f32_ubyte1" | "cvt_f32_ubyte2" | "cvt_f32_ubyte3" => {
            let shift = 8 * (name.bytes().last()? - b'0');
            Operation::new(&[word], float, move |a, _, _| {
                f32::from((a >> shift) as u8).to_bits().into()
            })
        }
        "cvt_f32_high_f16" => Operation::new(&[word], float, |a, _, _| {
            f16::from_bits((a >> 16) as u16).to_f32().to_bits().into()
        }),
        "cvt_floor_i32_f32" => {
            Operation::new(&[float], word, |a, _, _| single(a).floor() as i32 as u64)
        }
        "cvt_nearest_i32_f32" => Operation::new(&[float], word, |a, _, _| {
            (f64::from(single(a)) + 0.5).floor() as i32 as u64
        }),
        "pack_b32_f16" => pair(Type::F16, function(|a, _, _| a)),
        "cvt_pk_f16_f32" => pair_of(Type::F16)?,
        "cvt_pk_bf16_f32" => pair_of(Type::parse("bf16")?)?,
        "cvt_pk_i16_f32" => pair_of(Type::Signed(16))?,
        "cvt_pk_u16_f32" => pair_of(Type::U16)?,
        "cvt_pk_rtz_f16_f32" => pair(float, function(|a, _, _| half_toward_zero(single(a)))),
        "cvt_pk_i16_i32" => saturating(Type::Signed(32), Type::Signed(16)),
        "cvt_pk_u16_u32" => saturating(word, Type::U16),
        "cvt_pk_norm_i16_f32" => normalized(Type::Signed(16)),
        "cvt_pk_norm_u16_f32" => normalized(Type::U16),
        "sat_pk_u8_i16" => Operation::new(&[word], Type::U16, |a, _, _| {
            let byte = |half: u64| Type::Unsigned(8).saturate((half as i16).into());
            byte(a) | byte(a >> 16) << 8
        }),
        "ashr_pk_i8_i32" | "ashr_pk_u8_i32" => {
            let to = if name == "ashr_pk_i8_i32" { Type::Signed(8) } else { Type::Unsigned(8) };
            Operation::new(&[word; 3], Type::U16, move |a, b, c| {
                let byte = |value: u64| to.saturate((value as i32 >> (c & 31)).into());
                byte(a) | byte(b) << 8
            })
        }
        _ => return None,
    })
}

fn pair(from: Type, each: Function) -> Operation {
    Operation::new(&[from; 2], Type::U32, move |a, b, _| {
        each.one([a, 0, 0]) | each.one([b, 0, 0]) << 16
    })
}

fn half_toward_zero(value: f32) -> u64 {
    let nearest = f16::from_f32(value);
    u64::from(nearest.to_bits()) - u64::from(nearest.to_f32().abs() > value.abs())
}
