//! Finds integers that are wider than a GPU's registers.

use std::collections::HashSet;

use llvm::{
    Module,
    ir::{Opcode, Value},
};

const WORD_BITS: u32 = 64;

/// The widest integer that a function computes with.
pub struct WideInteger {
    pub function: String,
    pub bits: u32,
}

/// The functions that use an integer of more than `limit` bits.
pub fn wider_than(module: &Module<'_>, limit: u32) -> Vec<WideInteger> {
    let wide = module.ir().functions().into_iter().filter_map(|function| {
        let steps = function.instructions().into_iter();
        let values = steps.flat_map(|step| step.operands().into_iter().chain([step]));
        let is_wide = |value: &Value<'_>| bits(*value) > Some(limit) && !is_closed_form(*value);
        let bits = values.filter(is_wide).filter_map(bits).max()?;
        Some(WideInteger { function: function.name(), bits })
    });
    wide.collect()
}

fn bits(value: Value<'_>) -> Option<u32> {
    value.ty().lane().unwrap_or(value.ty()).bits()
}

/// LLVM replaces a loop's sum by a formula such as `n * (n - 1) / 2`, and widens the product by the
/// few bits that the division then drops. The source has no such integer, and the loop is gone.
fn is_closed_form(value: Value<'_>) -> bool {
    if bits(value).is_some_and(|bits| bits % WORD_BITS == 0) {
        return false;
    }
    let (mut seen, mut pending) = (HashSet::new(), vec![value]);
    while let Some(value) = pending.pop() {
        match value.opcode() {
            _ if !seen.insert(value) || value.is_constant() => {}
            Some(Opcode::ZExt) if bits(value.operand(0)) <= Some(WORD_BITS) => {}
            Some(Opcode::Mul | Opcode::Add | Opcode::Shl | Opcode::LShr | Opcode::Phi) => {
                pending.extend(value.operands());
            }
            _ => return false,
        }
    }
    true
}
