//! Intrinsics on scalars that flang does not inline.

use core::cmp::Ordering;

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

/// Compares strings as if the shorter were padded with blanks.
pub fn compare(left: &[u8], right: &[u8]) -> Ordering {
    let at = |text: &[u8], index| text.get(index).copied().unwrap_or(b' ');
    let mut orders =
        (0..left.len().max(right.len())).map(|index| at(left, index).cmp(&at(right, index)));
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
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

    #[test]
    fn trailing_blanks_do_not_count() {
        assert_eq!(compare(b"ab  ", b"ab"), Ordering::Equal);
        assert_eq!(compare(b"ab\t", b"ab"), Ordering::Less);
        assert_eq!(compare(b"b", b"ab"), Ordering::Greater);
    }
}
