//! NVPTX's arithmetic intrinsics, which can round in any direction and flush to zero.

use super::{
    float::{self, decode, encode, sum},
    integer,
    operator::{Direction, FloatOp, Nvvm, NvvmOp},
    scalar::{
        FloatFormat::{self, Double, Half, Single},
        General, Scalar,
    },
};

pub fn operation(nvvm: Nvvm, from: Scalar, to: Scalar) -> Option<General> {
    let Nvvm { op, direction, flushes_to_zero } = nvvm;
    let unflushed: General = match (op, from, to) {
        (NvvmOp::LowWord, ..) => Box::new(|[a, ..]| a),
        (NvvmOp::HighWord, ..) => Box::new(|[a, ..]| a >> 32),
        (NvvmOp::JoinWords, ..) => Box::new(|[low, high, _]| high << 32 | low),
        (NvvmOp::PermuteBytes, ..) => Box::new(permute_bytes),
        (NvvmOp::ToHalf, ..) => Box::new(|[a, ..]| encode(Half, decode(Single, a))),
        (NvvmOp::Integer(op), Scalar::Integer(bits), Scalar::Integer(_)) => {
            integer::operation(op, bits)
        }
        (NvvmOp::ToInteger { is_signed }, Scalar::Float(format), Scalar::Integer(_)) => {
            to_integer(is_signed, direction, format, to)?
        }
        (NvvmOp::ToFloat { is_signed }, Scalar::Integer(bits), Scalar::Float(format)) => {
            let Some(direction) = direction else {
                return Some(float::convert(is_signed, bits, format));
            };
            Box::new(move |[a, ..]| {
                let exact = if is_signed { integer::signed(a, bits) } else { a as i128 };
                round(format, direction, (exact as f64, (exact - exact as f64 as i128) as f64))
            })
        }
        (NvvmOp::Float(op), Scalar::Float(source), Scalar::Float(format)) => match direction {
            None => float::operation(op, source, to)?,
            Some(direction) => {
                let each = with_error(op)?;
                Box::new(move |all| round(format, direction, each(all.map(|a| decode(source, a)))))
            }
        },
        _ => return None,
    };
    Some(if flushes_to_zero { float::flushing(unflushed, from, to) } else { unflushed })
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
    is_signed: bool,
    direction: Option<Direction>,
    from: FloatFormat,
    to: Scalar,
) -> Option<General> {
    let whole = match direction {
        None => FloatOp::Rint,
        Some(Direction::TowardZero) => FloatOp::Trunc,
        Some(Direction::Down) => FloatOp::Floor,
        Some(Direction::Up) => FloatOp::Ceil,
    };
    let conversion = if is_signed { FloatOp::FpToSi } else { FloatOp::FpToUi };
    let whole = float::operation(whole, from, Scalar::Float(from))?;
    let conversion = float::operation(conversion, from, to)?;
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

fn with_error(op: FloatOp) -> Option<fn([f64; 3]) -> Approximation> {
    Some(match op {
        FloatOp::FpTrunc => |[a, ..]| (a, 0.0),
        FloatOp::FAdd => |[a, b, _]| sum(a, b),
        FloatOp::FSub => |[a, b, _]| sum(a, -b),
        FloatOp::FMul => |[a, b, _]| product(a, b),
        FloatOp::FDiv => |[a, b, _]| quotient(a, b),
        FloatOp::Rcp => |[a, ..]| quotient(1.0, a),
        FloatOp::Sqrt => |[a, ..]| (a.sqrt(), a.sqrt().mul_add(-a.sqrt(), a)),
        // Boldo and Muller's exact error of a fused multiply-add.
        FloatOp::Fma => |[a, b, c]| {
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
