//! SLP's time grows with the square of the length of a chain of integer `min` and `max` operations, as generated code
//! can have. No GPU has vector instructions for those on 32 or 64 bits, so it gains nothing there.
//!
//! The vectorizers now pass over a function with such a chain of more than 200 operations. Chains of narrower
//! integers, which do have packed instructions, are left to them.

use std::collections::HashMap;

use llvm::ir::{Editor, Function, Slot, Value};

use crate::pass::{Pass, Phase, Rewrite};

pub const REWRITE: Rewrite = Rewrite {
    name: "long-chains",
    summary: "Keep SLP from a function with a long chain of integer `min` and `max` operations.",
    without: "The link takes time that grows with the square of the chain's length.",
    phase: Phase::Optimized,
    run,
};

const MAX_LENGTH: usize = 200;
/// The vectorizers pass over a function with this attribute, and over those that it is inlined into.
const SPARED: &str = "noimplicitfloat";

fn run(pass: &mut Pass<'_, '_>) {
    for function in pass.ir.definitions() {
        if let Some(link) = end_of_long_chain(function) {
            pass.attempt(link, |pass| {
                pass.ir.add_attribute(*function, Slot::Whole, SPARED);
                Ok(())
            });
        }
    }
}

fn end_of_long_chain(function: Function<'_>) -> Option<Value<'_>> {
    let is_link = |it: &Value<'_>| {
        let names = ["llvm.smin.", "llvm.smax.", "llvm.umin.", "llvm.umax."];
        it.ty().bits().is_some_and(|bits| bits >= 32)
            && it
                .callee()
                .is_some_and(|callee| names.iter().any(|name| callee.name().starts_with(name)))
    };
    let mut lengths = HashMap::new();
    function.instructions().into_iter().filter(is_link).find(|&link| {
        let length =
            1 + link.arguments().iter().filter_map(|it| lengths.get(it)).max().unwrap_or(&0);
        lengths.insert(link, length);
        length > MAX_LENGTH
    })
}

/// For after LTO. The attribute would also keep the back ends from merging loads and stores.
pub fn release(ir: Editor<'_>) {
    ir.definitions().into_iter().for_each(|it| ir.remove_attribute(*it, Slot::Whole, SPARED));
}
