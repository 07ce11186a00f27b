//! Intrinsics on scalars that flang does not inline.

use core::ops::{Div, Mul};

use crate::math;

/// `mod`: the exact remainder, with the sign of `value`. NVPTX's own is inexact for large quotients.
pub fn remainder(value: f64, divisor: f64) -> f64 {
    let (mut rest, divisor) = (value.abs(), divisor.abs());
    if !rest.is_finite() || divisor == 0.0 || divisor.is_nan() {
        return f64::NAN;
    }
    let mut multiple = divisor;
    while multiple + multiple <= rest {
        multiple += multiple;
    }
    // Each difference is of numbers within a factor of two, and so exact.
    while rest >= divisor {
        rest -= if rest >= multiple { multiple } else { 0.0 };
        multiple *= 0.5;
    }
    rest.copysign(value)
}

/// `modulo`: the remainder with the sign of `divisor`.
pub fn modulo(value: f64, divisor: f64) -> f64 {
    let rest = remainder(value, divisor);
    if rest != 0.0 && (rest < 0.0) != (divisor < 0.0) { rest + divisor } else { rest }
}

/// `exponent`, of which an infinity or a NaN has the largest.
pub fn exponent(value: f64) -> i64 {
    if value.is_finite() { math::split(value).1.into() } else { i64::MAX }
}

/// `set_exponent`, and with 0 `fraction`.
pub fn with_exponent(value: f64, exponent: i64) -> f64 {
    if value.is_finite() { math::scale(math::split(value).0, exponent) } else { f64::NAN }
}

/// `spacing` in a kind that has so many `digits`, and `tiny` as its least normal number.
pub fn spacing(value: f64, digits: u32, tiny: f64) -> f64 {
    match value {
        0.0 => tiny,
        _ if !value.is_finite() => f64::NAN,
        _ => math::scale(1.0, exponent(value) - i64::from(digits)).max(tiny),
    }
}

/// By squaring, in the base's own kind, as the host does.
pub fn power<T: Copy + From<u8> + Mul<Output = T> + Div<Output = T>>(
    mut base: T,
    exponent: i64,
) -> T {
    let (mut result, mut rest) = (T::from(1), exponent.unsigned_abs());
    while rest != 0 {
        result = if rest % 2 == 1 { result * base } else { result };
        (base, rest) = (base * base, rest / 2);
    }
    if exponent < 0 { T::from(1) / result } else { result }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remainders_are_exact() {
        let values =
            [0.0, 5e-324, 1e-300, 0.1, 1.0, 3.0, 7.5, 1e17, 1e300, f64::MAX, f64::INFINITY];
        let signed = || values.into_iter().flat_map(|value| [value, -value]);
        for (value, divisor) in signed().flat_map(|a| signed().map(move |b| (a, b))) {
            let (got, exact) = (remainder(value, divisor), value % divisor);
            assert!(
                got.to_bits() == exact.to_bits() || got.is_nan() && exact.is_nan(),
                "{value} {divisor}"
            );
        }
        assert_eq!([modulo(-7.0, 3.0), modulo(7.0, -3.0), modulo(-6.0, 3.0)], [2.0, -2.0, 0.0]);
    }
}
