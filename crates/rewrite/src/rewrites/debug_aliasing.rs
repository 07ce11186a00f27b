//! With `-g`, clang marks the variables that a region shares as `noalias`: as if no other thread could
//! change them. The optimizer then keeps one in a register across a `critical` construct, a lock or a
//! barrier. The mark is taken off, so `-g` gives the same code as without.

use llvm::ir::{Function, Slot};

use crate::pass::{Pass, Phase, Rewrite};

pub const REWRITE: Rewrite = Rewrite {
    name: "debug-aliasing",
    summary: "Undo clang's claim, under `-g`, that no other thread changes a shared variable.",
    without: "With `-g` and optimization, updates under `critical` or a lock can be lost.",
    phase: Phase::AsCompiled,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    for function in pass.ir.definitions().into_iter().filter(|&it| is_made_for_debugging(it)) {
        let slots = (0..function.parameters().len()).map(Slot::Parameter);
        let marked = Vec::from_iter(slots.filter(|&slot| function.has_attribute(slot, "noalias")));
        if !marked.is_empty() {
            pass.attempt(function.entry().terminator(), |pass| {
                marked
                    .into_iter()
                    .for_each(|slot| pass.ir.remove_attribute(*function, slot, "noalias"));
                Ok(())
            });
        }
    }
}

/// The body of a construct, which has its variables' own types. The linker may have numbered it.
fn is_made_for_debugging(function: Function<'_>) -> bool {
    let name = function.name();
    let name = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    let is_construct = name.contains("omp_outlined") || name.starts_with("__omp_offloading_");
    function.is_local() && is_construct && name.ends_with("_debug__")
}
