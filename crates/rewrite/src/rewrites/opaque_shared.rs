//! If one thread stores to a variable in shared memory and nothing else does, OpenMPOpt gives that
//! store's operand to every load. Where each thread has computed its own value of that operand, each
//! then reads its own and not the one that was stored. So a shared variable that a region writes is
//! marked as one whose accesses cannot all be seen. The mark makes no code.

use llvm::ir::{Opcode, Value, ValueKind};

use crate::{
    analysis::{Action, PointerUses},
    openmp::{calls::AllocShared, combiner::combining_instructions, locals::hide_accesses},
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "opaque-shared",
    summary: "Keep OpenMPOpt from forwarding one thread's store of a shared variable to the others.",
    without: "A thread can read its own value in the place of the one that another thread stored.",
    phase: Phase::Promoted,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    // A reduction's result is added to what the variable held, so that is never its only store.
    let combining = combining_instructions(*ir);
    for site in AllocShared::all(*ir) {
        let uses = PointerUses::of(*ir, site.call, &|it| combining.contains(&it));
        if uses.in_regions().any(|it| matches!(it.action, Action::Write | Action::Atomic)) {
            let next = site.call.next().expect("a call does not end a block");
            pass.attempt(site.call, |_| {
                hide_accesses(ir, site.call, next);
                Ok(())
            });
        }
    }
    // These are the variables of `omp_pteam_mem_alloc`.
    let shared = Some(pass.address_spaces().shared);
    for variable in ir.variables().into_iter().filter(|it| it.ty().address_space() == shared) {
        let is_users = variable.initializer().is_some_and(|it| it.kind() == ValueKind::Undefined)
            && !["__openmp_", "team.", "reduction.slots"]
                .iter()
                .any(|ours| variable.name().starts_with(ours));
        let can_precede = |it: &Value<'_>| it.is_instruction() && !it.is(Opcode::Phi);
        // Any one of them may prove dead.
        for access in variable
            .accesses()
            .into_iter()
            .filter(|it| is_users && can_precede(it) && !it.is(Opcode::Load))
        {
            pass.attempt(access, |_| {
                hide_accesses(ir, variable, access);
                Ok(())
            });
        }
    }
}
