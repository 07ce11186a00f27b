//! The three instructions around the Newton steps of a division. `div_scale` moves the operands
//! away from the ends of the range, `div_fmas` takes the last step and moves the quotient back,
//! and `div_fixup` gives it its sign and sees to the special cases.

use super::{Operation, Type};
use crate::{arithmetic::FloatOp, lanes::function, machine::step::Flush};

#[derive(Clone, Copy)]
struct Format {
    is_double: bool,
    /// The exponent of the least normal number.
    least: i32,
    /// The exponent by which operands are moved.
    shift: i32,
    /// The difference of exponents from which a quotient is near the largest number.
    large_quotient: i32,
    /// The biased exponent up to which a numerator is tiny.
    tiny_numerator: i32,
}

const SINGLE: Format =
    Format { is_double: false, least: -126, shift: 64, large_quotient: 96, tiny_numerator: 23 };
const DOUBLE: Format =
    Format { is_double: true, least: -1022, shift: 128, large_quotient: 768, tiny_numerator: 53 };

pub fn operation(stem: &str, ty: Type) -> Option<Operation> {
    let format = || [(Type::F32, SINGLE), (Type::F64, DOUBLE)].into_iter().find(|it| it.0 == ty);
    Some(match stem {
        "div_scale" => {
            let (_, format) = format()?;
            Operation::new(&[ty; 3], ty, move |a, b, c| format.scale(a, b, c).0)
                .with_flag(move |a, b, c| format.scale(a, b, c).1)
        }
        "div_fmas" => {
            let (_, format) = format()?;
            Operation {
                value_under_vcc: Some(function(move |a, b, c| format.scaled_fma(a, b, c))),
                flush: Flush::Never,
                ..Operation::of(&[ty; 3], ty, ty.apply(FloatOp::Fma, ty)?)
            }
        }
        "div_fixup" => {
            let (divide, infinity) = (ty.apply(FloatOp::FDiv, ty)?, ty.real(f64::INFINITY)?);
            let (sign, unit) = (ty.sign_bit(), infinity & infinity.wrapping_neg());
            // A quotient whose exponent is lower by this much is less than half the least number.
            let vanishing = infinity / unit / 2 + u64::from(unit.trailing_zeros());
            Operation::new(&[ty; 3], ty, move |quotient, denominator, numerator| {
                let [q, d, n] = [quotient, denominator, numerator].map(|it| it & !sign);
                if [d, n].iter().any(|it| !(1..infinity).contains(it)) {
                    return divide.one([numerator, denominator, 0]);
                }
                let magnitude = if n / unit + vanishing < d / unit { 0 } else { q.min(infinity) };
                (numerator ^ denominator) & sign | magnitude
            })
        }
        _ => return None,
    })
}

impl Format {
    fn read(self, bits: u64) -> f64 {
        if self.is_double { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() }
    }

    fn write(self, value: f64) -> u64 {
        if self.is_double { value.to_bits() } else { (value as f32).to_bits().into() }
    }

    fn exponent(self, bits: u64) -> i32 {
        (if self.is_double { bits >> 52 & 0x7ff } else { bits >> 23 & 0xff }) as i32
    }

    /// One of the two operands, moved, and whether that moves the quotient.
    fn scale(self, operand: u64, denominator: u64, numerator: u64) -> (u64, bool) {
        let [x, d, n] = [operand, denominator, numerator].map(|it| self.read(it));
        if d == 0.0 || n == 0.0 {
            return (self.write(f64::NAN), false);
        }
        let is_subnormal = |value: f64| value.abs() < libm::ldexp(1.0, self.least);
        let (if_denominator, if_numerator) = (i32::from(x == d), i32::from(x == n));
        let (direction, moves_quotient) =
            if self.exponent(numerator) - self.exponent(denominator) >= self.large_quotient {
                (if_denominator, true)
            } else if is_subnormal(d) {
                (1, false)
            } else {
                match (is_subnormal(d.recip()), is_subnormal(n / d)) {
                    (true, true) => (-if_denominator, true),
                    (true, false) => (-1, false),
                    (false, true) => (if_numerator, true),
                    _ => (i32::from(self.exponent(numerator) <= self.tiny_numerator), false),
                }
            };
        (self.write(libm::ldexp(x, direction * self.shift)), moves_quotient)
    }

    /// A large quotient was moved down and a small one up. The result is rounded only once.
    fn scaled_fma(self, a: u64, b: u64, c: u64) -> u64 {
        let [a, b, c] = [a, b, c].map(|it| self.read(it));
        let shift = if c.abs() >= 2.0 { self.shift } else { -self.shift };
        let sum = a.mul_add(b, c);
        let error = a.mul_add(b, c - sum);
        // A sum that lies just between two results must lean the way that the exact one does.
        let leaning = match error {
            0.0 => sum,
            _ if error > 0.0 => sum.next_up(),
            _ => sum.next_down(),
        };
        let [nearest, other] = [sum, leaning].map(|it| self.write(libm::ldexp(it, shift)));
        let distance = |bits| (libm::ldexp(self.read(bits), -shift) - sum).abs();
        if distance(other) == distance(nearest) { other } else { nearest }
    }
}
