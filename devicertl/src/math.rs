//! Elementary functions in double precision, to within a few units in the last place.
//!
//! The vendors' libraries have faster ones, but they are linked into each source file, where the
//! runtime cannot reach them.

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, PI};

#[cfg(not(test))]
pub use crate::arch::sqrt;
#[cfg(test)]
pub fn sqrt(value: f64) -> f64 {
    value.sqrt()
}

/// The first part has so few bits that its multiples by an exponent are exact.
const LN_2_PARTS: [f64; 2] =
    [f64::from_bits(LN_2.to_bits() >> 21 << 21), 1.908_214_929_270_587_7e-10];

/// The bits of 2/π after the point.
const TWO_OVER_PI: [u32; 38] = [
    0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab, 0xdebbc561,
    0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484,
    0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f,
    0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b,
    0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab,
];

fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// A fraction from 0.5 up to 1 and a power of two, or a zero and 0. `value` is finite.
pub fn split(value: f64) -> (f64, i32) {
    let lift = if value.abs() < f64::MIN_POSITIVE { 64 } else { 0 };
    let bits = (value * power_of_two(lift)).to_bits();
    let exponent = (bits >> 52 & 0x7ff) as i32 - 1022 - lift as i32;
    if value == 0.0 {
        (value, 0)
    } else {
        (f64::from_bits(bits & !(0x7ff << 52) | 1022 << 52), exponent)
    }
}

/// `value` times 2 to the `exponent`, rounded once.
#[unsafe(link_section = "devicertl.noinline")]
pub fn scale(value: f64, exponent: i64) -> f64 {
    if !value.is_finite() {
        return value;
    }
    let (fraction, own) = split(value);
    let exponent = exponent.saturating_add(own.into()).clamp(-1200, 1200);
    fraction * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2)
}

/// `1 + x/first (1 + x/(first + 1) (…))`
fn exponential_series(x: f64, first: u32) -> f64 {
    (first..18).rev().fold(1.0, |rest, index| 1.0 + rest * x * (1.0 / f64::from(index)))
}

/// `1 + square/3 + square²/5 + …`, for a square below 0.04 in size.
fn odd_series(square: f64) -> f64 {
    (0..12).rev().fold(0.0, |rest, index| rest * square + 1.0 / f64::from(2 * index + 1))
}

/// `factor * exp(x)`, which overflows only if the product does.
#[unsafe(link_section = "devicertl.noinline")]
pub fn times_exp(factor: f64, x: f64) -> f64 {
    let x = x.clamp(-1600.0, 1600.0);
    let twos = (x / LN_2 + 0.5_f64.copysign(x)) as i32;
    let rest = x - f64::from(twos) * LN_2_PARTS[0] - f64::from(twos) * LN_2_PARTS[1];
    scale(factor * exponential_series(rest, 1), twos.into())
}

/// `factor` times the hyperbolic sine and cosine of `x`.
#[unsafe(link_section = "devicertl.noinline")]
pub fn times_sinh_cosh([for_sine, for_cosine]: [f64; 2], x: f64) -> [f64; 2] {
    if x.abs() > 20.0 {
        return [
            times_exp(for_sine * 0.5_f64.copysign(x), x.abs()),
            times_exp(for_cosine * 0.5, x.abs()),
        ];
    }
    let size = x.abs();
    let less_one =
        if size < 0.5 { size * exponential_series(size, 2) } else { times_exp(1.0, size) - 1.0 };
    let exp = less_one + 1.0;
    [
        for_sine * (0.5 * (less_one + less_one / exp)).copysign(x),
        for_cosine * 0.5 * (exp + 1.0 / exp),
    ]
}

/// Of a number that is not negative.
#[unsafe(link_section = "devicertl.noinline")]
pub fn ln(x: f64) -> f64 {
    if x == 0.0 || !x.is_finite() {
        return if x == 0.0 { f64::NEG_INFINITY } else { x };
    }
    let (fraction, twos) = split(x);
    let (near_one, twos) =
        if fraction < FRAC_1_SQRT_2 { (2.0 * fraction, twos - 1) } else { (fraction, twos) };
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    f64::from(twos) * LN_2_PARTS[0]
        + (2.0 * ratio * odd_series(ratio * ratio) + f64::from(twos) * LN_2_PARTS[1])
}

/// `ln(1 + x)`. The quotient undoes the rounding of the sum.
pub fn ln_1p(x: f64) -> f64 {
    let sum = 1.0 + x;
    if sum == 1.0 || sum.is_infinite() { x } else { ln(sum) * (x / (sum - 1.0)) }
}

pub fn asinh(x: f64) -> f64 {
    let size = x.abs();
    let result = if size > 1e8 {
        ln(size) + LN_2
    } else {
        ln_1p(size + size * size / (1.0 + sqrt(1.0 + size * size)))
    };
    result.copysign(x)
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn hypot(x: f64, y: f64) -> f64 {
    let largest = x.abs().max(y.abs());
    if !largest.is_finite() {
        return largest;
    }
    let twos = i64::from(split(largest).1);
    let (x, y) = (scale(x, -twos), scale(y, -twos));
    scale(sqrt(x * x + y * y), twos)
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn atan2(y: f64, x: f64) -> f64 {
    if x.is_nan() || y.is_nan() {
        return x + y;
    }
    let (least, most) = (x.abs().min(y.abs()), x.abs().max(y.abs()));
    let ratio = if least == most { f64::from(u8::from(most != 0.0)) } else { least / most };
    let halved = |tangent: f64| tangent / (1.0 + sqrt(1.0 + tangent * tangent));
    let quarter = halved(halved(ratio));
    let angle = if ratio < 1e-9 { ratio } else { 4.0 * quarter * odd_series(-quarter * quarter) };
    let angle = if y.abs() > x.abs() { FRAC_PI_2 - angle } else { angle };
    if x.is_sign_negative() { PI - angle } else { angle }.copysign(y)
}

/// The sine and the cosine.
#[unsafe(link_section = "devicertl.noinline")]
pub fn sin_cos(x: f64) -> [f64; 2] {
    if !x.is_finite() {
        return [f64::NAN; 2];
    }
    let (quarters, rest) =
        if x.abs() <= FRAC_PI_4 { (0, x.abs()) } else { in_quarter_turns(x.abs()) };
    let series = |first: u32| {
        let factors = (0..9).rev().map(|index| 2 * index + first);
        factors.fold(1.0, |sum, it| 1.0 - sum * rest * rest * (1.0 / f64::from(it * (it + 1))))
    };
    let (sine, cosine) = (rest * series(2), series(1));
    let (sine, cosine) = if quarters % 2 == 1 { (cosine, -sine) } else { (sine, cosine) };
    let sign = if quarters % 4 >= 2 { -1.0 } else { 1.0 };
    [sine * sign * 1_f64.copysign(x), cosine * sign]
}

/// The nearest number of quarter turns, and the angle that is left. The product with 2/π is exact in
/// those of its bits that matter, however large `x` is.
fn in_quarter_turns(x: f64) -> (u32, f64) {
    let (fraction, twos) = split(x);
    let digits = fraction.to_bits() & ((1 << 52) - 1) | 1 << 52;
    // The 32 bits of 2/π from this place after the point on. Earlier ones make whole turns.
    let window = |place: i32| {
        let word = |index: i32| TWO_OVER_PI.get(index as usize).map_or(0, |&word| u64::from(word));
        ((word(place >> 5) << 32 | word((place >> 5) + 1)) >> (32 - (place & 31))) & 0xffff_ffff
    };
    // Six words of the product, least first. Two bits of the last are before the point.
    let (mut words, mut carry, mut previous) = ([0_u32; 6], 0, 0);
    for (word, index) in words.iter_mut().zip((0..6).rev()) {
        let own = window(twos - 55 + 32 * index);
        let (low, high) = (own * (digits & 0xffff_ffff), previous * (digits >> 32) + carry);
        let sum = (low & 0xffff_ffff) + (high & 0xffff_ffff);
        (*word, carry, previous) = (sum as u32, (low >> 32) + (high >> 32) + (sum >> 32), own);
    }
    let is_past_half = words[5] >> 29 & 1 == 1;
    let quarters = (words[5] >> 30) + u32::from(is_past_half);
    let mut words = words.map(|word| if is_past_half { !word } else { word });
    words[5] &= (1 << 30) - 1;
    let turn = words.iter().fold(0.0, |sum, &word| sum * power_of_two(-32) + f64::from(word));
    (quarters, turn * power_of_two(-30) * if is_past_half { -FRAC_PI_2 } else { FRAC_PI_2 })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of both signs and every magnitude, with many near 1.
    fn samples() -> impl Iterator<Item = f64> + Clone {
        let wide = (-1074..1024).step_by(7).map(|twos| scale(1.234_567_891_234_567, twos));
        wide.chain((1..400).map(|it| f64::from(it) * 0.0731))
            .chain([PI, 1e22])
            .flat_map(|it| [it, -it])
    }

    #[track_caller]
    fn assert_close(got: f64, expected: f64, x: f64) {
        let distance = got.to_bits().abs_diff(expected.to_bits());
        assert!(distance <= 6, "{got:e} and {expected:e}, at {x:e}");
    }

    #[test]
    fn each_function_agrees_with_the_hosts() {
        for x in samples() {
            assert_close(times_exp(1.0, x), x.exp(), x);
            assert_close(ln(x.abs()), x.abs().ln(), x);
            assert_close(ln_1p(x.abs()), x.abs().ln_1p(), x);
            assert_close(sin_cos(x)[0], x.sin(), x);
            assert_close(sin_cos(x)[1], x.cos(), x);
            assert_close(times_sinh_cosh([1.0; 2], x)[0], x.sinh(), x);
            assert_close(times_sinh_cosh([1.0; 2], x)[1], x.cosh(), x);
            for y in samples().step_by(97).chain([0.0, -0.0, f64::INFINITY]) {
                assert_close(atan2(y, x), y.atan2(x), x);
                assert_close(hypot(x, y), x.hypot(y), x);
            }
        }
    }

    #[test]
    fn scaling_undoes_splitting() {
        for x in samples().chain([0.0, f64::MAX, 5e-324]) {
            let (fraction, twos) = split(x);
            assert!(x == 0.0 || (0.5..1.0).contains(&fraction.abs()));
            assert_eq!(scale(fraction, twos.into()), x);
        }
    }
}
