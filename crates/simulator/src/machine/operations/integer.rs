//! Integer arithmetic.

use super::{Operation, Type};
use crate::lanes::function;

/// An operation with an exact result, which wraps, or saturates under `clamp`.
fn exact(
    inputs: &[Type],
    output: Type,
    value: impl Fn(i64, i64, i64) -> i64 + Copy + 'static,
) -> Operation {
    let [x, y, z] = [0, 1, 2].map(|at| inputs.get(at).unwrap_or(&output).reader());
    let exact = move |a, b, c| value(x(a), y(b), z(c));
    let saturated = function(move |a, b, c| output.saturate(exact(a, b, c)));
    // An operand of 24 bits is the low part of a whole register.
    let whole = |&input: &Type| if input.bits() == 24 { Type::U32 } else { input };
    let inputs: Vec<_> = inputs.iter().map(whole).collect();
    let operation = Operation::new(&inputs, output, move |a, b, c| exact(a, b, c) as u64);
    Operation { saturated: (output.bits() <= 32).then_some(saturated), ..operation }
}

/// Adds or subtracts two words and a carry, with a carry out.
fn with_carry(inputs: &[Type], value: impl Fn(i64, i64, i64) -> i64 + Copy + 'static) -> Operation {
    exact(inputs, Type::U32, value)
        .with_flag(move |a, b, c| value(a as i64, b as i64, c as i64) >> 32 != 0)
}

pub fn operation(stem: &str, result: Type, ty: Type) -> Option<Operation> {
    let (two, three, carrying) = (&[ty; 2], &[ty; 3], &[ty, ty, Type::Flag]);
    let read = ty.reader();
    Some(match stem {
        "add" => exact(two, ty, |a, b, _| a.wrapping_add(b)),
        "sub" => exact(two, ty, |a, b, _| a.wrapping_sub(b)),
        "subrev" => exact(two, ty, |a, b, _| b.wrapping_sub(a)),
        "add3" => Operation::new(three, ty, |a, b, c| a + b + c),
        "add_co" if ty == Type::U32 => with_carry(two, |a, b, _| a + b),
        "sub_co" if ty == Type::U32 => with_carry(two, |a, b, _| a - b),
        "subrev_co" => with_carry(two, |a, b, _| b - a),
        "add_co_ci" => with_carry(carrying, |a, b, c| a + b + c),
        "sub_co_ci" => with_carry(carrying, |a, b, c| a - b - c),
        "subrev_co_ci" => with_carry(carrying, |a, b, c| b - a - c),

        "mul" if ty.bits() == 24 => exact(two, result, |a, b, _| a * b),
        "mul" | "mul_lo" => Operation::new(two, ty, |a, b, _| a.wrapping_mul(b)),
        "mul_hi" => Operation::new(&[result; 2], result, move |a, b, _| {
            read(a).wrapping_mul(read(b)) as u64 >> 32
        }),
        "mad" => exact(&[ty, ty, result], result, |a, b, c| a * b + c),
        "mad_co" => exact(&[ty, ty, result], result, |a, b, c| a.wrapping_mul(b).wrapping_add(c))
            .with_flag(move |a, b, c| {
                let addend = if ty.is_signed() { i128::from(c as i64) } else { c.into() };
                (i128::from(read(a)) * i128::from(read(b)) + addend) >> 64 & 1 != 0
            }),

        "min" => exact(two, ty, |a, b, _| a.min(b)),
        "max" => exact(two, ty, |a, b, _| a.max(b)),
        "min3" => exact(three, ty, |a, b, c| a.min(b).min(c)),
        "max3" => exact(three, ty, |a, b, c| a.max(b).max(c)),
        "med3" => exact(three, ty, |a, b, c| a.min(b).max(a.max(b).min(c))),
        "minmax" => exact(three, ty, |a, b, c| a.min(b).max(c)),
        "maxmin" => exact(three, ty, |a, b, c| a.max(b).min(c)),

        "sad" => over_elements(ty, ty, Type::U32, |a, b| (a - b).abs()),
        "msad" => over_elements(ty, ty, Type::U32, |a, b| if b == 0 { 0 } else { (a - b).abs() }),
        "sad_hi" => over_elements(ty, ty, Type::U32, |a, b| (a - b).abs() << 16),
        "dot2" | "dot4" | "dot8" => dot(ty, ty, result),
        _ => return None,
    })
}

/// The products of the elements of two words, added to a third word.
pub fn dot(left: Type, right: Type, result: Type) -> Operation {
    over_elements(left, right, result, |a, b| a * b)
}

fn over_elements(left: Type, right: Type, result: Type, term: fn(i64, i64) -> i64) -> Operation {
    let (x, y, bits) = (left.reader(), right.reader(), left.bits() as usize);
    exact(&[Type::U32, Type::U32, result], result, move |a, b, c| {
        let terms = (0..32).step_by(bits).map(|at| term(x(a as u64 >> at), y(b as u64 >> at)));
        terms.sum::<i64>() + c
    })
}
