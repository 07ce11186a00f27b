//! flang subtracts an array's lower bound from the index at every access, in 64 bits. In a loop that steps over
//! threads the optimizer cannot move that out. The bound is now taken off the array's address once, before the loop.

use std::collections::HashSet;

use llvm::ir::{Block, Editor, Opcode, Value};

use crate::{
    analysis::Loops,
    flang,
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "array-bases",
    summary: "Take the lower bound of a Fortran array off its address once, before a loop.",
    without: "Each access subtracts the bound from its index.",
    phase: Phase::Optimized,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for function in flang::functions(*ir) {
        let loops = Loops::of(function);
        for block in function.blocks() {
            let Some(around) = loops.around(block) else { continue };
            let mut addresses = block.instructions();
            addresses.retain(|it| it.is(Opcode::GetElementPtr) && it.operands().len() == 2);
            let around = if addresses.is_empty() {
                continue;
            } else {
                HashSet::from_iter(around.iter().copied())
            };
            for address in addresses.into_iter().filter(|&it| subtracts_bound(it, &around)) {
                pass.attempt(address, |_| {
                    fold_bound(ir, address);
                    Ok(())
                });
            }
        }
    }
}

/// Whether `address` is `base[index - bound]`, of which only `index` changes in the loop.
fn subtracts_bound<'m>(address: Value<'m>, around: &HashSet<Block<'m>>) -> bool {
    let is_fixed = |it: Value<'m>| !it.is_instruction() || !around.contains(&it.block());
    let [base, offset] = [0, 1].map(|it| address.operand(it));
    is_fixed(base)
        && offset.is(Opcode::Sub)
        && offset.ty().bits() == Some(64)
        && !is_fixed(offset.operand(0))
        && is_fixed(offset.operand(1))
}

/// The address of index zero need not lie in the array. LTO moves it out of the loop.
fn fold_bound<'m>(ir: Editor<'m>, address: Value<'m>) {
    let (builder, ty, offset) =
        (ir.before(address), address.source_element_type(), address.operand(1));
    let back = builder.binary(Opcode::Sub, offset.ty().zero(), offset.operand(1));
    let origin = builder.any_element(ty, address.operand(0), back);
    ir.replace(address, builder.any_element(ty, origin, offset.operand(0)));
}
