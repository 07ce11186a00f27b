//! NVPTX's arithmetic intrinsics, whose names carry a rounding mode: `fma.rz.ftz.f`, `d2i.rn`.

use crate::plain::FloatFormat::{self, Double, Half, Single};

use super::{
    General, Scalar,
    float::{self, decode, encode, sum},
    general, integer,
};

#[derive(Clone, Copy)]
enum Direction {
    TowardZero,
    Down,
    Up,
}

pub fn operation(name: &str, from: Scalar, to: Scalar) -> Option<General> {
    let (base, modifiers) = name.split_once('.').unwrap_or((name, ""));
    let has = |modifier: &str| modifiers.split('.').any(|each| each == modifier);
    let known = ["", "rn", "rz", "rm", "rp", "ftz", "approx", "full", "lo", "hi", "i2d"];
    let types = ["f", "d", "i", "ui", "ll", "ull", "s", "us"];
    if !modifiers.split('.').all(|each| known.contains(&each) || types.contains(&each)) {
        return None;
    }
    let directions =
        [("rz", Direction::TowardZero), ("rm", Direction::Down), ("rp", Direction::Up)];
    let direction = directions.into_iter().find(|(name, _)| has(name)).map(|(_, each)| each);

    let unflushed: General = match (base, from, to) {
        ("d2i", ..) if has("lo") => Box::new(|[a, ..]| a),
        ("d2i", ..) if has("hi") => Box::new(|[a, ..]| a >> 32),
        ("lohi", ..) => Box::new(|[low, high, _]| high << 32 | low),
        ("prmt", ..) => Box::new(permute_bytes),
        ("f2h", ..) => Box::new(|[a, ..]| encode(Half, decode(Single, a))),
        ("mulhi" | "mul24" | "sad", ..) => {
            let sign = if modifiers.starts_with('u') { "unsigned" } else { "signed" };
            general(&format!("{base}.{sign}"), from, to)?
        }
        (_, Scalar::Float(_), Scalar::Integer(_)) => to_integer(base, direction, from, to)?,
        (_, Scalar::Integer(bits), Scalar::Float(format)) => {
            let is_signed = ["i", "ll"].contains(&base.split_once('2')?.0);
            let Some(direction) = direction else {
                return general(if is_signed { "sitofp" } else { "uitofp" }, from, to);
            };
            Box::new(move |[a, ..]| {
                let exact = if is_signed { integer::signed(a, bits) } else { a as i128 };
                round(format, direction, (exact as f64, (exact - exact as f64 as i128) as f64))
            })
        }
        (_, Scalar::Float(source), Scalar::Float(format)) => match direction {
            None => float::operation(common_name(base), source, to)?,
            Some(direction) => {
                let each = with_error(base)?;
                Box::new(move |all| round(format, direction, each(all.map(|a| decode(source, a)))))
            }
        },
        _ => return None,
    };
    if !has("ftz") {
        return Some(unflushed);
    }
    Some(Box::new(move |all| flush(to, unflushed(all.map(|each| flush(from, each))))))
}

fn common_name(base: &str) -> &str {
    match base {
        "add" => "fadd",
        "sub" => "fsub",
        "mul" => "fmul",
        "div" => "fdiv",
        "fmin" => "minnum",
        "fmax" => "maxnum",
        "ex2" => "exp2",
        "lg2" => "log2",
        "round" => "rint",
        "d2f" => "fptrunc",
        same => same,
    }
}

fn flush(ty: Scalar, bits: u128) -> u128 {
    let is_subnormal = ty == Scalar::Float(Single) && f32::from_bits(bits as u32).is_subnormal();
    if is_subnormal { bits & 1 << 31 } else { bits }
}

fn permute_bytes([low, high, selectors]: [u128; 3]) -> u128 {
    (0..4).fold(0, |result, index| {
        let selector = selectors >> (4 * index);
        let byte = ((high << 32 | low) >> (selector % 8 * 8)) as u8;
        let byte = if selector & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 };
        result | u128::from(byte) << (8 * index)
    })
}

fn to_integer(
    base: &str,
    direction: Option<Direction>,
    from: Scalar,
    to: Scalar,
) -> Option<General> {
    let whole = match direction {
        None => "rint",
        Some(Direction::TowardZero) => "trunc",
        Some(Direction::Down) => "floor",
        Some(Direction::Up) => "ceil",
    };
    let conversion = match base.split_once('2')?.1 {
        "i" | "ll" => "fptosi",
        "ui" | "ull" => "fptoui",
        _ => return None,
    };
    let (whole, conversion) = (general(whole, from, from)?, general(conversion, from, to)?);
    Some(Box::new(move |all| conversion([whole(all), 0, 0])))
}

/// The nearest double, and a number with the sign of what it lacks.
type Approximation = (f64, f64);

fn product(a: f64, b: f64) -> Approximation {
    (a * b, a.mul_add(b, -(a * b)))
}

fn quotient(a: f64, b: f64) -> Approximation {
    (a / b, (a / b).mul_add(-b, a) * b.signum())
}

fn with_error(base: &str) -> Option<fn([f64; 3]) -> Approximation> {
    Some(match base {
        "d2f" => |[a, ..]| (a, 0.0),
        "add" => |[a, b, _]| sum(a, b),
        "sub" => |[a, b, _]| sum(a, -b),
        "mul" => |[a, b, _]| product(a, b),
        "div" => |[a, b, _]| quotient(a, b),
        "rcp" => |[a, ..]| quotient(1.0, a),
        "sqrt" => |[a, ..]| (a.sqrt(), a.sqrt().mul_add(-a.sqrt(), a)),
        // Boldo and Muller's exact error of a fused multiply-add.
        "fma" => |[a, b, c]| {
            let (nearest, (high, low)) = (a.mul_add(b, c), product(a, b));
            let (small, smallest) = sum(c, low);
            let (large, middle) = sum(high, small);
            (nearest, (large - nearest) + middle + smallest)
        },
        _ => return None,
    })
}

fn round(format: FloatFormat, direction: Direction, (value, error): Approximation) -> u128 {
    let nearest = decode(format, encode(format, value));
    let lacking = if nearest == value { error } else { value - nearest };
    let upward = match direction {
        Direction::TowardZero => value.is_sign_negative(),
        Direction::Down => false,
        Direction::Up => true,
    };
    let must_step = if upward { lacking > 0.0 } else { lacking < 0.0 };
    let rounded = match (must_step, upward, format) {
        (false, ..) => nearest,
        (_, true, Double) => nearest.next_up(),
        (_, false, Double) => nearest.next_down(),
        (_, true, _) => (nearest as f32).next_up().into(),
        (_, false, _) => (nearest as f32).next_down().into(),
    };
    encode(format, rounded)
}
