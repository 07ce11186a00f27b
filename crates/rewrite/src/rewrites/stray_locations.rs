//! With `-g`, flang leaves source locations in a reduction's combiner, which has no debug information
//! of its own, and gives none to some calls in functions that have. Once those are inlined the module is
//! invalid, and LLVM may crash. The first are removed, and the calls are placed in their functions.

use llvm::ir::Opcode;

use crate::{
    flang,
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "stray-locations",
    summary: "Make the source locations of flang's code agree with the functions that they are in.",
    without: "The link of a Fortran reduction that was compiled with `-g` may crash.",
    phase: Phase::Outlined,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    for function in flang::functions(*pass.ir) {
        let mut stray = function.instructions();
        stray.retain(|it| match function.has_subprogram() {
            true => it.is(Opcode::Call) && it.location().is_none(),
            false => it.location().is_some(),
        });
        let Some(&first) = stray.first() else { continue };
        pass.attempt(first, |pass| {
            for &instruction in &stray {
                match function.has_subprogram() {
                    true => pass.ir.set_unknown_line(instruction),
                    false => pass.ir.remove_metadata(instruction, "dbg"),
                }
            }
            Ok(())
        });
    }
}
