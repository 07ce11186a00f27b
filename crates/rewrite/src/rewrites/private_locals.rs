//! clang moves every local variable whose address is taken off the stack, in case another thread is
//! given that address. For any thread but a team's main one that means the heap, which a full GPU
//! would exhaust. OpenMPOpt moves some back, but none in code compiled at `-O0`.
//!
//! This follows the address through the whole program: through calls, and through other locals that
//! hold it. If no other thread can get it, the variable is on the stack again. A nested region runs
//! on the thread that meets it, so being captured by one does not count.

use llvm::ir::Editor;

use crate::{
    analysis::{Action, CallGraph, PointerUses},
    openmp::{
        calls::{AllocShared, describe},
        contexts::SequentialCode,
        locals::{add_private, alignment_of, replace_variable},
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "private-locals",
    summary: "Keep on the stack the local variables that no other thread can reach.",
    without: "The variable takes shared memory or, in each thread of a region, a block of the heap.",
    phase: Phase::AsCompiled,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let sequential = SequentialCode::of(*pass.ir, &CallGraph::of(*pass.ir));
    for site in AllocShared::all(*pass.ir) {
        let uses = PointerUses::of(*pass.ir, site.call, &|_| false);
        let function = site.call.function();
        let starts_teams =
            sequential.generic.contains(&function) || sequential.spmd.contains(&function);
        // A variable that the user shares with a region is where it belongs.
        if !starts_teams || uses.in_regions().next().is_none() {
            pass.attempt(site.call, |pass| move_to_stack(pass.ir, site, &uses));
        }
    }
}

fn move_to_stack<'m>(
    ir: Editor<'m>,
    site: AllocShared<'m>,
    uses: &PointerUses<'m>,
) -> Result<(), Reason> {
    let bytes = site.bytes.as_unsigned().ok_or("a local array has a variable length")?;
    if let Some(escape) = uses.all.iter().find(|it| it.action == Action::Escape) {
        return Err(
            match escape.instruction.callee().filter(|it| it.is_declaration() && !it.is_reserved())
            {
                Some(callee) => {
                    format!("a local's address goes to code that {}", describe(&callee.name()))
                        .into()
                }
                None => "a local's address is kept where it cannot be followed".into(),
            },
        );
    }
    // NVIDIA's atomics do not reach the stack.
    require(!uses.any(Action::Atomic), "a local is accessed atomically")?;
    let mut frees = uses.all.iter().filter(|it| it.action == Action::Free);
    require(frees.all(|it| it.instruction.operand(0) == site.call), Reason::UNRECOGNIZED)?;

    let private =
        add_private(ir, site.call.function(), bytes, alignment_of(site.call, bytes, uses));
    replace_variable(ir, site.call, private, uses);
    Ok(())
}
