//! With `-g`, flang leaves source locations in a reduction's combiner, which has no debug information
//! of its own. Once that is inlined the module is invalid, and LLVM may crash. They are removed.

use crate::{
    flang,
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "stray-locations",
    summary: "Remove the source locations that flang leaves in functions without debug information.",
    without: "The link of a Fortran reduction that was compiled with `-g` may crash.",
    phase: Phase::Outlined,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    for function in flang::functions(*pass.ir).into_iter().filter(|it| !it.has_subprogram()) {
        let mut stray = function.instructions();
        stray.retain(|instruction| instruction.location().is_some());
        if let Some(&first) = stray.first() {
            pass.attempt(first, |pass| {
                stray.iter().for_each(|&instruction| pass.ir.remove_metadata(instruction, "dbg"));
                Ok(())
            });
        }
    }
}
