//! A local variable that a region shares has to be in memory that the team can read. This mends
//! three ways in which that goes wrong outside SPMD kernels:
//!
//! - clang leaves some on the main thread's stack, such as the pointer of a reduction over `p[0:n]`.
//!   They are moved off it.
//! - OpenMPOpt gives a variable one fixed place in shared memory, even if its function is recursive.
//!   There its size is hidden from OpenMPOpt, so that each call allocates its own.
//! - OpenMPOpt aligns that place to 16 bytes. It is told what more the variable may need, up to 256
//!   bytes.

use abi::entry;
use llvm::ir::{Editor, Function, Linkage, Opcode, Slot, Value};

use crate::{
    analysis::{Action, CallGraph, Dominators, PointerUses},
    openmp::{
        calls::AllocShared,
        contexts::{SequentialCode, reentered},
        locals::{self, LEAST_ALIGNMENT},
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "shared-locals",
    summary: "Give each local that a region shares its own aligned place, off the stack.",
    without: "Threads may read another's stack, share a recursive function's locals, or find one misaligned.",
    phase: Phase::AsCompiled,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let graph = CallGraph::of(*pass.ir);
    let sequential = SequentialCode::of(*pass.ir, &graph);
    let reentered = reentered(*pass.ir, &graph);
    for function in pass.ir.definitions() {
        if sequential.generic.contains(&function) {
            globalize_captured(pass, function);
        }
        let is_recursive = reentered.contains(&function);
        for site in AllocShared::all_in(function) {
            let Some(bytes) = site.bytes.as_unsigned() else { continue };
            let uses = PointerUses::of(*pass.ir, site.call, &|_| false);
            let alignment = locals::alignment_of(site.call, bytes, &uses);
            let claimed =
                site.call.attribute_number(Slot::Result, "align").unwrap_or(LEAST_ALIGNMENT);
            if is_recursive || alignment > claimed {
                pass.attempt(site.call, |pass| {
                    pass.ir.set_attribute_number(
                        site.call,
                        Slot::Result,
                        "align",
                        alignment.max(claimed),
                    );
                    // The runtime aligns a block as its size allows.
                    let size = site.bytes.ty().constant(bytes.next_multiple_of(alignment));
                    for free in uses.all.iter().filter(|it| it.action == Action::Free) {
                        pass.ir.set_operand(
                            free.instruction,
                            entry::FreeShared::POSITIONS.bytes,
                            size,
                        );
                    }
                    let size = if is_recursive { hidden(pass, site, size) } else { size };
                    pass.ir.set_operand(site.call, entry::AllocShared::POSITIONS.bytes, size);
                    Ok(())
                });
            }
        }
    }
}

fn globalize_captured<'m>(pass: &mut Pass<'_, 'm>, function: Function<'m>) {
    for variable in function.instructions().into_iter().filter(|it| it.is(Opcode::Alloca)) {
        let uses = PointerUses::of(*pass.ir, variable, &|_| false);
        if let Some(capture) = uses.all.iter().find_map(|it| it.capture) {
            pass.attempt(capture, |pass| globalize(pass.ir, variable, &uses));
        }
    }
}

fn globalize<'m>(
    ir: Editor<'m>,
    variable: Value<'m>,
    uses: &PointerUses<'m>,
) -> Result<(), Reason> {
    let function = variable.function();
    let (start, dominators) = (locals::start_of_code(function), Dominators::of(function));
    let is_after_start =
        |it: &Value<'m>| it.is_lifetime_marker() || *it == start || dominators.precedes(start, *it);
    let is_movable = locals::flat_addresses(variable)
        .is_some_and(|all| all.iter().all(|it| it.users().iter().all(is_after_start)));
    let doubt = "a region shares a variable that is on the stack of the team's main thread; declare \
                 it with a fixed size in the region's own function, and compile that with `cc`";
    let bytes = ir.object_size(variable).ok_or(Reason::warning(doubt))?;
    require(is_movable, Reason::warning(doubt))?;

    let ends = locals::ends_of_code(function);
    let block = locals::allocate_shared_until(ir, start, ends, bytes, variable.alignment());
    locals::replace_variable(ir, variable, block, uses);
    Ok(())
}

/// The size, read from a variable that no pass may look into.
fn hidden<'m>(pass: &Pass<'_, 'm>, site: AllocShared<'m>, size: Value<'m>) -> Value<'m> {
    let ir = pass.ir;
    let variable = ir.add_variable("recursive.local.bytes", pass.address_spaces().global, size);
    ir.set_linkage(variable, Linkage::Private);
    let hidden = ir.before(site.call).load(size.ty(), variable);
    ir.make_volatile(hidden);
    hidden
}
