//! Finds integers that are wider than a GPU's registers.

use crate::{Module, edit::Ir};

/// The widest integer that a function computes with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WideInteger {
    pub function: String,
    pub bits: u32,
}

impl Module<'_> {
    /// The functions that use an integer of more than `limit` bits.
    pub fn wide_integers(&self, limit: u32) -> Vec<WideInteger> {
        let wide = Ir::new(self.raw()).functions().into_iter().filter_map(|function| {
            let steps = function.instructions().into_iter();
            let types =
                steps.flat_map(|step| step.operands().into_iter().chain([step])).map(|it| it.ty());
            let bits = types.filter_map(|ty| ty.lane().unwrap_or(ty).bits()).max()?;
            (bits > limit).then(|| WideInteger { function: function.name(), bits })
        });
        wide.collect()
    }
}
