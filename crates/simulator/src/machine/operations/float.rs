//! Floating-point arithmetic. What hardware only approximates gets the accurate result.

use super::{Operation, Type};
use crate::{
    arithmetic::{FloatOp::*, signed},
    lanes::{Function, function},
    machine::step::Flush,
};

pub fn operation(stem: &str, result: Type, ty: Type) -> Option<Operation> {
    let of = |count, op| Some(Operation::of(&vec![ty; count], ty, ty.apply(op, ty)?));
    let flushing = |operation| Operation { flush: Flush::Always, ..operation };
    let (two, three, sign) = (&[ty; 2], &[ty; 3], ty.sign_bit());
    Some(match stem {
        "add" => of(2, FAdd)?,
        "sub" => of(2, FSub)?,
        "subrev" => {
            let subtract = ty.apply(FSub, ty)?;
            Operation::new(two, ty, move |a, b, _| subtract.one([b, a, 0]))
        }
        "mul" => of(2, FMul)?,
        "fma" => of(3, Fma)?,
        "mad" if ty == Type::F32 => flushing(Operation::new(three, ty, |a, b, c| {
            let [a, b, c] = [a, b, c].map(|it| f32::from_bits(it as u32));
            let product = if (a * b).is_subnormal() { 0f32.copysign(a * b) } else { a * b };
            (product + c).to_bits().into()
        })),
        // Zero times anything is zero.
        "mul_dx9_zero" | "fma_dx9_zero" => {
            let usual = if stem == "mul_dx9_zero" { of(2, FMul)? } else { of(3, Fma)? };
            Operation::new(&usual.inputs, ty, move |a, b, c| {
                match a & !sign == 0 || b & !sign == 0 {
                    true => c,
                    false => usual.value.one([a, b, c]),
                }
            })
        }
        "dot2" if (result, ty) == (Type::F32, Type::F16) => {
            Operation::new(&[Type::U32, Type::U32, result], result, |a, b, c| {
                let half = |bits: u64| half::f16::from_bits(bits as u16).to_f64();
                let products = half(a) * half(b) + half(a >> 16) * half(b >> 16);
                ((products + f64::from(f32::from_bits(c as u32))) as f32).to_bits().into()
            })
        }

        "floor" => of(1, Floor)?,
        "ceil" => of(1, Ceil)?,
        "trunc" => of(1, Trunc)?,
        "rndne" => of(1, Rint)?,
        "fract" => {
            let (fraction, one) = (ty.apply(Fract, ty)?, ty.real(1.0)?);
            Operation::new(&[ty], ty, move |a, _, _| match fraction.one([a, 0, 0]) {
                rounded_up if rounded_up == one => one - 1,
                fraction => fraction,
            })
        }
        "frexp_mant" => of(1, FrexpFraction)?,
        "frexp_exp" => Operation::of(&[ty], result, ty.apply(FrexpExponent, result)?),
        "ldexp" => {
            let (scale, bits) = (ty.apply(Ldexp, ty)?, ty.bits().min(32));
            Operation::new(&[ty, Type::Signed(bits)], ty, move |a, b, _| {
                scale.one([a, signed(b, bits) as u64, 0])
            })
        }
        "trig_preop" => Operation::of(&[ty, Type::U32], ty, ty.apply(TrigPreop, ty)?),

        "rcp" => flushing(of(1, Rcp)?),
        "rsq" => flushing(of(1, Rsqrt)?),
        "sqrt" => flushing(of(1, Sqrt)?),
        "exp" => flushing(of(1, Exp2)?),
        "log" => flushing(of(1, Log2)?),
        "sin" => of(1, SinOfTurns)?,
        "cos" => of(1, CosOfTurns)?,
        _ => return ordering(stem, ty),
    })
}

/// How many floating-point operations a stem stands for.
pub fn count(stem: &str) -> u32 {
    match stem {
        "dot2" => 4,
        "fma" | "mad" | "fma_dx9_zero" | "div_fmas" => 2,
        "add" | "sub" | "subrev" | "mul" | "mul_dx9_zero" => 1,
        "rcp" | "rsq" | "sqrt" | "exp" | "log" | "sin" | "cos" => 1,
        _ => 0,
    }
}

/// The minima, the maxima and the median, of two or three values.
fn ordering(stem: &str, ty: Type) -> Option<Operation> {
    let (stem, prefers_numbers) = stem.strip_suffix("_num").map_or((stem, false), |it| (it, true));
    let infinity = ty.real(f64::INFINITY)?;
    let (magnitude, quiet) = (ty.sign_bit() - 1, (infinity & infinity.wrapping_neg()) >> 1);
    let is_nan = move |value: u64| value & magnitude > infinity;
    let pick = |name: &str| -> Option<Function> {
        let op = [("min", MinNum), ("max", MaxNum), ("minimum", Minimum), ("maximum", Maximum)];
        let usual = ty.apply(op.into_iter().find(|(its, _)| *its == name)?.1, ty)?;
        // Before RDNA 4 a signalling NaN is not passed over, but made quiet.
        let signals = move |value: &u64| !prefers_numbers && is_nan(*value) && value & quiet == 0;
        Some(function(move |a, b, _| {
            [a, b].into_iter().find(signals).map_or_else(|| usual.one([a, b, 0]), |it| it | quiet)
        }))
    };
    let [first, second] = match stem {
        "minmax" | "med3" => ["min", "max"],
        "maxmin" => ["max", "min"],
        "minimummaximum" => ["minimum", "maximum"],
        "maximumminimum" => ["maximum", "minimum"],
        _ => match stem.strip_suffix('3') {
            Some(name) => [name; 2],
            None => return Some(Operation::of(&[ty; 2], ty, pick(stem)?)),
        },
    }
    .map(|name| pick(name).map(|function| move |a, b| function.one([a, b, 0])));
    let (first, second, is_median) = (first?, second?, stem == "med3");
    Some(Operation::new(&[ty; 3], ty, move |a, b, c| match is_median {
        false => second(first(a, b), c),
        true if [a, b, c].into_iter().any(is_nan) => first(first(a, b), c),
        true => second(first(a, b), first(second(a, b), c)),
    }))
}
