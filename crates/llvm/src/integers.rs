//! Finds integers that are wider than a GPU's registers.

use crate::{
    Module,
    ir::{self, Value},
};

/// The widest integer that a function computes with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WideInteger {
    pub function: String,
    pub bits: u32,
}

impl Module<'_> {
    /// The functions that use an integer of more than `limit` bits.
    pub fn wide_integers(&self, limit: u32) -> Vec<WideInteger> {
        let wide = self.raw().get_functions().filter_map(|function| {
            let values = ir::instructions(function).flat_map(|step| step.operands().chain([step]));
            let bits = values.filter_map(|value| value.ty().integer_bits()).max()?;
            (bits > limit).then(|| WideInteger { function: Value::of(function).name(), bits })
        });
        wide.collect()
    }
}
