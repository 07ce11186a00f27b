//! Comparisons.

use super::{Operation, Type};
use crate::{
    arithmetic::{FloatOp, FloatPredicate, IntegerOp, Operator},
    machine::step::Flush,
};

pub fn operation(predicate: &str, ty: Type) -> Option<Operation> {
    let operator = match predicate {
        "f" | "t" | "tru" => {
            let result = u64::from(predicate != "f");
            return Some(Operation::new(&[ty; 2], Type::Flag, move |_, _, _| result));
        }
        "class" => {
            let classes = if ty == Type::F16 { Type::U16 } else { Type::U32 };
            let value = ty.apply(FloatOp::IsFpClass, Type::Flag)?;
            let operation = Operation::of(&[ty, classes], Type::Flag, value);
            return Some(Operation { flush: Flush::Never, ..operation });
        }
        _ if ty.is_float() => Operator::FCmp(of_floats(predicate)?),
        _ => of_integers(predicate, ty.is_signed())?.into(),
    };
    Some(Operation::of(&[ty; 2], Type::Flag, ty.apply(operator, Type::Flag)?))
}

fn of_integers(predicate: &str, is_signed: bool) -> Option<IntegerOp> {
    use IntegerOp::*;
    let by_sign = match predicate {
        "eq" => [Eq, Eq],
        "ne" | "lg" => [Ne, Ne],
        "lt" => [Ult, Slt],
        "le" => [Ule, Sle],
        "gt" => [Ugt, Sgt],
        "ge" => [Uge, Sge],
        _ => return None,
    };
    Some(by_sign[usize::from(is_signed)])
}

#[rustfmt::skip]
fn of_floats(predicate: &str) -> Option<FloatPredicate> {
    use FloatPredicate::*;
    Some(match predicate {
        "lt" => Olt, "eq" => Oeq, "le" => Ole, "gt" => Ogt, "lg" => One, "ge" => Oge, "o" => Ord,
        "nlt" => Uge, "neq" => Une, "nle" => Ugt, "ngt" => Ule, "nlg" => Ueq, "nge" => Ult,
        "u" => Uno,
        _ => return None,
    })
}
