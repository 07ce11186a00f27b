//! Complex multiplication and division as annex G of the C standard asks: a result is infinite,
//! not NaN, wherever one operand makes it so, and a quotient does not overflow on the way.
//!
//! Single precision is computed in double, which can neither overflow nor lose accuracy.

/// The real and the imaginary part.
pub type Complex = [f64; 2];

pub fn multiply(left: Complex, right: Complex) -> Complex {
    let plain = product(left, right);
    if !is_all_nan(plain) {
        return plain;
    }
    let overflows = is_infinite(scaled(left, right[0])) || is_infinite(scaled(left, right[1]));
    if !(is_infinite(left) || is_infinite(right) || overflows) {
        return plain;
    }
    scaled(product(direction(left), direction(right)), f64::INFINITY)
}

pub fn divide(top: Complex, bottom: Complex) -> Complex {
    let (top_scale, bottom_scale) = (scale_for(top), scale_for(bottom));
    let [c, d] = scaled(bottom, bottom_scale);
    let norm = c * c + d * d;
    let [real, imaginary] = product(scaled(top, top_scale), [c, -d]);
    let quotient = [real / norm, imaginary / norm];
    if !is_all_nan(quotient) {
        // Equal scales cancel; unequal ones pull the same way, but their ratio may overflow.
        let unscaled = scaled(scaled(quotient, bottom_scale), 1.0 / top_scale);
        return if top_scale == bottom_scale { quotient } else { unscaled };
    }
    if norm == 0.0 {
        scaled(top, f64::INFINITY.copysign(c))
    } else if is_infinite(top) && is_finite(bottom) {
        scaled(product(direction(top), [c, -d]), f64::INFINITY)
    } else if is_infinite(bottom) && is_finite(top) {
        scaled(product(scaled(top, top_scale), direction([c, -d])), 0.0)
    } else {
        quotient
    }
}

/// Runs `operation` on single-precision operands.
pub fn narrow(operation: fn(Complex, Complex) -> Complex, parts: [f32; 4]) -> [f32; 2] {
    let [a, b, c, d] = parts;
    let [real, imaginary] = operation([a.into(), b.into()], [c.into(), d.into()]);
    [real as f32, imaginary as f32]
}

fn product([a, b]: Complex, [c, d]: Complex) -> Complex {
    [a * c - b * d, a * d + b * c]
}

fn scaled([real, imaginary]: Complex, factor: f64) -> Complex {
    [real * factor, imaginary * factor]
}

/// A power of two that brings `value` to where products of two such values stay in range.
fn scale_for([real, imaginary]: Complex) -> f64 {
    const fn power_of_two(exponent: i64) -> f64 {
        f64::from_bits(((1023 + exponent) as u64) << 52)
    }
    let magnitude = real.abs().max(imaginary.abs());
    if magnitude > power_of_two(400) {
        power_of_two(-700)
    } else if magnitude < power_of_two(-400) {
        power_of_two(700)
    } else {
        1.0
    }
}

/// A finite value that points the same way: NaNs count as zeros, and an infinity dwarfs the rest.
fn direction(value: Complex) -> Complex {
    let part = |part: f64| {
        if is_infinite(value) || part.is_nan() {
            f64::from(u8::from(part.is_infinite())).copysign(part)
        } else {
            part
        }
    };
    [part(value[0]), part(value[1])]
}

fn is_infinite([real, imaginary]: Complex) -> bool {
    real.is_infinite() || imaginary.is_infinite()
}

fn is_finite([real, imaginary]: Complex) -> bool {
    real.is_finite() && imaginary.is_finite()
}

fn is_all_nan([real, imaginary]: Complex) -> bool {
    real.is_nan() && imaginary.is_nan()
}

#[cfg(test)]
mod tests {
    use super::*;

    const INFINITY: f64 = f64::INFINITY;

    #[test]
    fn quotients_are_right_at_every_magnitude() {
        let exponents = (-1000..=1000).step_by(50);
        for (top, bottom) in exponents.clone().flat_map(|a| exponents.clone().map(move |b| (a, b)))
        {
            let got = divide(
                scaled([11.0, -2.0], 2f64.powi(top)),
                scaled([1.0, -2.0], 2f64.powi(bottom)),
            );
            let half = 2f64.powi((top - bottom) / 2);
            assert_eq!(got, scaled(scaled([3.0, 4.0], half), half), "2^{top} / 2^{bottom}");
        }
    }

    #[test]
    fn infinities_and_zeros_follow_annex_g() {
        assert_eq!(multiply([3.0, 4.0], [1.0, -2.0]), [11.0, -2.0]);
        assert_eq!(multiply([INFINITY, f64::NAN], [1.0, -1.0]), [INFINITY, -INFINITY]);
        assert!(is_infinite(multiply([1e300, f64::NAN], [1e300, 1.0])));
        assert!(is_all_nan(multiply([f64::NAN, 1.0], [1.0, 1.0])));
        assert_eq!(divide([1.0, -1.0], [0.0, 0.0]), [INFINITY, -INFINITY]);
        assert_eq!(divide([1e308, 1e308], [INFINITY, INFINITY]), [0.0, 0.0]);
        assert!(is_infinite(divide([INFINITY, f64::NAN], [1.0, 1.0])));
        assert!(is_all_nan(divide([0.0, 0.0], [0.0, 0.0])));
        assert_eq!(narrow(divide, [1e38, 1e38, 1e38, -1e38]), [0.0, 1.0]);
    }
}
