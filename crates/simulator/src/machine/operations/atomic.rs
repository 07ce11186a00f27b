//! What an atomic update makes of the old value and its data.

use super::Type;
use crate::{
    arithmetic::{FloatOp, IntegerOp},
    lanes::{Function, function},
};

pub fn atomic(stem: &str, ty: Type) -> Option<Function> {
    let by_sign = |unsigned, signed| if ty.is_signed() { signed } else { unsigned };
    if ty.is_float() {
        return match stem {
            "add" => ty.apply(FloatOp::FAdd, ty),
            "min" | "min_num" => ty.apply(FloatOp::MinNum, ty),
            "max" | "max_num" => ty.apply(FloatOp::MaxNum, ty),
            "pk_add" => {
                let add = ty.apply(FloatOp::FAdd, ty)?;
                let half = move |a: u64, b: u64| add.one([a & 0xffff, b & 0xffff, 0]);
                Some(function(move |a, b, _| half(a, b) | half(a >> 16, b >> 16) << 16))
            }
            _ => None,
        };
    }
    let op = match stem {
        "swap" => return Some(function(|_, b, _| b)),
        "rsub" => return Some(function(|a, b, _| b.wrapping_sub(a))),
        "mskor" => return Some(function(|a, b, c| a & !b | c)),
        "add" => IntegerOp::Add,
        "sub" => IntegerOp::Sub,
        "and" => IntegerOp::And,
        "or" => IntegerOp::Or,
        "xor" => IntegerOp::Xor,
        "min" => by_sign(IntegerOp::UMin, IntegerOp::SMin),
        "max" => by_sign(IntegerOp::UMax, IntegerOp::SMax),
        "umin" => IntegerOp::UMin,
        "smin" => IntegerOp::SMin,
        "umax" => IntegerOp::UMax,
        "smax" => IntegerOp::SMax,
        "inc" => IntegerOp::UIncWrap,
        "dec" => IntegerOp::UDecWrap,
        "cond_sub" => IntegerOp::USubCond,
        "sub_clamp" => IntegerOp::USubSat,
        _ => return None,
    };
    ty.apply(op, ty)
}
