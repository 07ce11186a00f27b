//! The functions of `<complex.h>`. A zero's sign chooses the side of a branch cut, and nothing
//! overflows on the way to a result that does not. The inverse functions follow Kahan's formulas.

use core::f64::consts::{FRAC_PI_2, LN_2};

use super::complex::{Complex, multiply};
use crate::math::{self, atan2, hypot, sin_cos, times_exp, times_sinh_cosh};

/// Past this, 1 is lost in a sum with the square.
const HUGE: f64 = 1e150;

fn times_i([real, imaginary]: Complex) -> Complex {
    [-imaginary, real]
}

fn over_i([real, imaginary]: Complex) -> Complex {
    [imaginary, -real]
}

pub fn project(z @ [real, imaginary]: Complex) -> Complex {
    if real.is_infinite() || imaginary.is_infinite() {
        [f64::INFINITY, 0_f64.copysign(imaginary)]
    } else {
        z
    }
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn exp([x, y]: Complex) -> Complex {
    let [sine, cosine] = sin_cos(y);
    match () {
        () if y == 0.0 => [times_exp(1.0, x), y],
        () if x.is_infinite() && !y.is_finite() => {
            if x < 0.0 {
                [0.0; 2]
            } else {
                [x, f64::NAN]
            }
        }
        () => [times_exp(cosine, x), times_exp(sine, x)],
    }
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn log([x, y]: Complex) -> Complex {
    let (least, most) = (x.abs().min(y.abs()), x.abs().max(y.abs()));
    let size = match most {
        _ if x.is_nan() || y.is_nan() => hypot(x, y),
        0.5..2.0 => 0.5 * math::ln_1p((most - 1.0) * (most + 1.0) + least * least),
        HUGE.. => math::ln(hypot(0.5 * x, 0.5 * y)) + LN_2,
        ..1e-300 => math::ln(hypot(math::scale(x, 64), math::scale(y, 64))) - 64.0 * LN_2,
        _ => math::ln(hypot(x, y)),
    };
    [size, atan2(y, x)]
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn sqrt([x, y]: Complex) -> Complex {
    if y.is_infinite() || x == 0.0 && y == 0.0 {
        return [y.abs(), y];
    } else if x.is_infinite() {
        let small = (0.0 * y).abs();
        return if x > 0.0 { [x, small.copysign(y)] } else { [small, x.copysign(y)] };
    }
    let half_twos = i64::from(math::split(x.abs().max(y.abs())).1) / 2;
    let [a, b] = [x, y].map(|part| math::scale(part, -2 * half_twos));
    let large = math::scale(math::sqrt(0.5 * (a.abs() + hypot(a, b))), half_twos);
    let small = y.abs() / (2.0 * large);
    if x >= 0.0 { [large, small.copysign(y)] } else { [small, large.copysign(y)] }
}

pub fn pow(base: Complex, exponent: Complex) -> Complex {
    if exponent == [0.0; 2] { [1.0, 0.0] } else { exp(multiply(exponent, log(base))) }
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn sinh([x, y]: Complex) -> Complex {
    let [sine, cosine] = sin_cos(y);
    let [real, imaginary] = times_sinh_cosh([cosine, sine], x);
    let keeps_x = !y.is_finite() && (x == 0.0 || x.is_infinite());
    [if keeps_x { x } else { real }, if y == 0.0 { y } else { imaginary }]
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn cosh([x, y]: Complex) -> Complex {
    let [imaginary, real] = times_sinh_cosh(sin_cos(y), x);
    let is_real = imaginary.is_nan() && (x == 0.0 || y == 0.0);
    [
        if x.is_infinite() && !y.is_finite() { x.abs() } else { real },
        if is_real { 0.0 } else { imaginary },
    ]
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn tanh([x, y]: Complex) -> Complex {
    let [sine, cosine] = sin_cos(y);
    if x.abs() > 20.0 && (y.is_finite() || x.is_infinite()) {
        let small =
            if y.is_finite() { times_exp(4.0 * sine * cosine, -2.0 * x.abs()) } else { 0.0 };
        return [1_f64.copysign(x), small];
    }
    let [sinh, cosh] = times_sinh_cosh([1.0; 2], x);
    let bottom = sinh * sinh + cosine * cosine;
    [
        if x == 0.0 { x } else { sinh * cosh / bottom },
        if y == 0.0 { y } else { sine * cosine / bottom },
    ]
}

pub fn sin(z: Complex) -> Complex {
    over_i(sinh(times_i(z)))
}

pub fn cos(z: Complex) -> Complex {
    cosh(times_i(z))
}

pub fn tan(z: Complex) -> Complex {
    over_i(tanh(times_i(z)))
}

fn is_huge([x, y]: Complex) -> bool {
    x.abs().max(y.abs()) > HUGE
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn asin(z @ [x, y]: Complex) -> Complex {
    if is_huge(z) {
        return [atan2(x, y.abs()), (log(z)[0] + LN_2).copysign(y)];
    }
    let ([a, b], [c, d]) = (sqrt([1.0 - x, -y]), sqrt([1.0 + x, y]));
    [if x == 0.0 { x } else { atan2(x, a * c - b * d) }, math::asinh(a * d - b * c).copysign(y)]
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn acos(z @ [x, y]: Complex) -> Complex {
    let real = match () {
        () if is_huge(z) => atan2(y.abs(), x),
        () if x == 0.0 => FRAC_PI_2,
        () => 2.0 * atan2(sqrt([1.0 - x, -y])[0], sqrt([1.0 + x, y])[0]),
    };
    [real, -asin(z)[1]]
}

pub fn asinh(z: Complex) -> Complex {
    over_i(asin(times_i(z)))
}

pub fn acosh(z: Complex) -> Complex {
    let [real, imaginary] = acos(z);
    [imaginary.abs(), real.copysign(z[1])]
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn atanh(z @ [x, y]: Complex) -> Complex {
    if x.is_nan() && y.is_finite() {
        return [x, x];
    }
    if is_huge(z) {
        let size = hypot(0.5 * x, 0.5 * y);
        let real = if size.is_infinite() { 0_f64.copysign(x) } else { 0.25 * x / size / size };
        return [real, if y.is_nan() { y } else { FRAC_PI_2.copysign(y) }];
    }
    let (size, gap) = (x.abs(), 1.0 - x.abs());
    let real = match () {
        () if x == 0.0 => 0.0,
        () if gap == 0.0 && y.abs() < 1e-8 => 0.5 * (LN_2 - math::ln(y.abs())),
        () => 0.25 * math::ln_1p(4.0 * size / (gap * gap + y * y)),
    };
    let imaginary = if gap == 0.0 && y != 0.0 {
        atan2(2.0, -y.abs())
    } else {
        atan2(2.0 * y, gap * (1.0 + size) - y * y)
    };
    [real.copysign(x), (0.5 * imaginary).copysign(y)]
}

/// By squaring, as Fortran's `**` does on the host.
pub fn integer_power(mut base: Complex, exponent: i64) -> Complex {
    let (mut result, mut rest) = ([1.0, 0.0], exponent.unsigned_abs());
    while rest != 0 {
        result = if rest % 2 == 1 { multiply(result, base) } else { result };
        (base, rest) = (multiply(base, base), rest / 2);
    }
    if exponent < 0 { super::complex::divide([1.0, 0.0], result) } else { result }
}

pub fn atan(z: Complex) -> Complex {
    over_i(atanh(times_i(z)))
}
