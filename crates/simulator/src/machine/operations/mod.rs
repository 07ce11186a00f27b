//! What each arithmetic instruction does to one lane, by its name without the `s_` or `v_`.
//!
//! A name is a stem and its types, as in `mad_u32_u24`, and each stem is written once for all of
//! its types. Operands come zero-extended from their type's width. A result may have stray bits
//! above its own, which are dropped when it is written.

mod atomic;
mod bits;
mod compare;
mod convert;
mod division;
mod float;
mod integer;
mod scalar;
mod types;

use self::types::split;
pub use self::{atomic::atomic, bits::by_truth_table, integer::dot, scalar::scalar, types::Type};
use super::step::Flush;
use crate::lanes::{Function, function};

pub struct Operation {
    pub inputs: Vec<Type>,
    pub output: Type,
    pub value: Function,
    /// What an integer operation gives instead under `clamp`.
    pub saturated: Option<Function>,
    pub value_under_vcc: Option<Function>,
    /// A carry, or a scalar instruction's condition code.
    pub flag: Option<Function>,
    pub flush: Flush,
    /// What it adds to the profile's count.
    pub float_operations: u32,
}

impl Operation {
    pub fn of(inputs: &[Type], output: Type, value: Function) -> Self {
        let (inputs, flush) = (inputs.to_vec(), Flush::ByMode);
        let (saturated, value_under_vcc, flag) = (None, None, None);
        Self { inputs, output, value, saturated, value_under_vcc, flag, flush, float_operations: 0 }
    }

    fn new(inputs: &[Type], output: Type, value: impl Fn(u64, u64, u64) -> u64 + 'static) -> Self {
        Self::of(inputs, output, function(value))
    }

    fn with_flag(self, flag: impl Fn(u64, u64, u64) -> bool + 'static) -> Self {
        Self { flag: Some(function(move |a, b, c| flag(a, b, c).into())), ..self }
    }
}

/// The operation of a vector instruction, and of the scalar ones that do the same.
pub fn vector(name: &str) -> Option<Operation> {
    if let Some(operation) = convert::named(name) {
        return Some(operation);
    }
    let (stem, result, operand) = split(name)?;
    if let Some(predicate) = stem.strip_prefix("cmp_") {
        compare::operation(predicate, operand)
    } else if stem == "cvt" {
        convert::operation(result, operand)
    } else if operand.is_float() {
        let found =
            division::operation(stem, operand).or_else(|| float::operation(stem, result, operand));
        Some(Operation { float_operations: float::count(stem), ..found? })
    } else {
        integer::operation(stem, result, operand).or_else(|| bits::operation(stem, operand))
    }
}
