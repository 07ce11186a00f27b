//! Finds integers that are wider than a GPU's registers.

use llvm::Module;

/// The widest integer that a function computes with.
pub struct WideInteger {
    pub function: String,
    pub bits: u32,
}

/// The functions that use an integer of more than `limit` bits.
pub fn wider_than(module: &Module<'_>, limit: u32) -> Vec<WideInteger> {
    let wide = module.ir().functions().into_iter().filter_map(|function| {
        let steps = function.instructions().into_iter();
        let types =
            steps.flat_map(|step| step.operands().into_iter().chain([step])).map(|it| it.ty());
        let bits = types.filter_map(|ty| ty.lane().unwrap_or(ty).bits()).max()?;
        (bits > limit).then(|| WideInteger { function: function.name(), bits })
    });
    wide.collect()
}
