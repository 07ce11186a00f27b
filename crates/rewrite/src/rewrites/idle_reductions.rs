//! If one of several `distribute` loops uses the variables of a `teams` reduction, flang reduces across the
//! teams after each of them. Those reductions overlap in time, and a kernel has one buffer for them.
//!
//! After a loop that does not use the variables there is nothing to combine, so that reduction is removed.
//! This is proved only for scalars, and a kernel that still has several is refused.

use llvm::ir::{Function, Ir, Opcode, Value};

use crate::{
    flang,
    openmp::calls::{TargetInit, TeamsReduce},
    pass::{Pass, Phase, Rewrite},
    remark::Reason,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "idle-reductions",
    summary: "Have a Fortran kernel with several `distribute` loops reduce across teams once.",
    without: "Teams mix up the reductions, and the result is wrong.",
    phase: Phase::Outlined,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for kernel in flang::functions(*ir).into_iter().filter(|&it| TargetInit::only_in(it).is_some())
    {
        let reductions = reductions_in(kernel);
        if reductions.len() < 2 {
            continue;
        }
        let (idle, used): (Vec<_>, Vec<_>) =
            reductions.into_iter().partition(|it| is_idle(*ir, it.list));
        if let [_, second, ..] = used[..] {
            pass.attempt(second.call, |_| {
                Err(Reason::refusal(
                    "flang 22 miscompiles a `teams` reduction of an array around several loops; give \
                     the loop that reduces a target region of its own",
                ))
            });
            continue;
        }
        for TeamsReduce { call, .. } in idle {
            pass.attempt(call, |_| {
                // No thread is then the one that updates the original variables.
                ir.replace(call, call.ty().constant(0));
                Ok(())
            });
        }
    }
}

/// With those in its constructs, each of which is a function that only one other names.
fn reductions_in(function: Function<'_>) -> Vec<TeamsReduce<'_>> {
    let operands = function.instructions().into_iter().flat_map(|it| it.operands());
    let constructs =
        operands.filter_map(|it| it.as_function()).filter(|&it| flang::is_outlined(it));
    let mut found = TeamsReduce::all_in(function);
    found.extend(constructs.filter(|it| it.only_user().is_some()).flat_map(reductions_in));
    found
}

/// Whether each variable in the list keeps its initial value.
fn is_idle<'m>(ir: Ir<'m>, list: Value<'m>) -> bool {
    let stores = |accesses: Vec<Value<'m>>| accesses.into_iter().filter(|it| it.is(Opcode::Store));
    let is_untouched = |entry: Value<'m>| {
        let variable = ir.place(entry.operand(0)).base;
        let mut changes = variable.accesses();
        changes.retain(|&it| it != entry && !it.is(Opcode::Load));
        variable.is(Opcode::Alloca)
            && matches!(changes[..], [only] if only.is(Opcode::Store) && ir.place(only.operand(1)).base == variable)
    };
    let list = ir.place(list).base;
    list.is(Opcode::Alloca) && stores(list.accesses()).all(is_untouched)
}
