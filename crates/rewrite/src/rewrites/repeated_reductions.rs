//! If at most one `distribute` loop uses the variables of a `teams` reduction, flang reduces across the teams
//! after each such loop, every time that it runs. Those reductions overlap in time, and a kernel has one buffer
//! for them.
//!
//! After a loop that does not use the variables there is nothing to combine, so that reduction is removed.
//! This is proved only for scalars. If the kernel could still reduce more than once, each team combines its own
//! results with the original variables, under a lock.

use abi::entry;
use llvm::ir::{Block, Function, Ir, Opcode, Value};

use crate::{
    analysis::Loops,
    flang,
    openmp::{
        calls::{TargetInit, TeamsReduce},
        combiner::combining_region,
    },
    pass::{Pass, Phase, Rewrite},
    remark::Reason,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "repeated-reductions",
    summary: "Keep apart the reductions across teams of a Fortran kernel that has several.",
    without: "Teams mix up the reductions, and the result is wrong.",
    phase: Phase::Outlined,
    run,
};

const REFUSAL: &str = "flang 22 miscompiles a `teams` reduction around several runs of `distribute`, and \
                       this one is already optimized; compile its file with `devicertl cc`";

struct Reduction<'m> {
    site: TeamsReduce<'m>,
    is_in_loop: bool,
}

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for kernel in flang::functions(*ir).into_iter().filter(|&it| TargetInit::only_in(it).is_some())
    {
        let reductions = reductions_in(kernel, false);
        if !can_overlap(&reductions) {
            continue;
        }
        let (idle, used): (Vec<_>, Vec<_>) =
            reductions.into_iter().partition(|it| is_idle(*ir, it.site.list));
        for call in idle.iter().map(|it| it.site.call) {
            pass.attempt(call, |_| {
                // No thread is then the one that updates the original variables.
                ir.replace(call, call.ty().constant(0));
                Ok(())
            });
        }
        if can_overlap(&used) {
            let mut lock = None;
            for Reduction { site, .. } in used {
                pass.attempt(site.call, |pass| combine_under_lock(pass, site, &mut lock));
            }
        }
    }
}

fn can_overlap(reductions: &[Reduction<'_>]) -> bool {
    reductions.len() > 1 || reductions.iter().any(|it| it.is_in_loop)
}

/// With those in its constructs, each of which is a function that only one other names.
fn reductions_in(function: Function<'_>, is_in_loop: bool) -> Vec<Reduction<'_>> {
    let (loops, mut found) = (Loops::of(function), Vec::new());
    for instruction in function.instructions() {
        let is_in_loop = is_in_loop || loops.around(instruction.block()).is_some();
        found.extend(TeamsReduce::of(instruction).map(|site| Reduction { site, is_in_loop }));
        let functions = instruction.operands().into_iter().filter_map(Value::as_function);
        let constructs = functions.filter(|&it| flang::is_outlined(it) && it.only_user().is_some());
        found.extend(constructs.flat_map(|it| reductions_in(it, is_in_loop)));
    }
    found
}

/// Has the first thread of each team, which holds its results, run what the runtime would have had one of
/// the last team run.
fn combine_under_lock<'m>(
    pass: &Pass<'_, 'm>,
    site: TeamsReduce<'m>,
    lock: &mut Option<Value<'m>>,
) -> Result<(), Reason> {
    let (ir, int) = (pass.ir, pass.ir.int(32));
    let (first, last) = combining_code(site.call).ok_or(Reason::refusal(REFUSAL))?;
    let add = || ir.add_variable("reduction.lock", pass.address_spaces().global, ir.int(64).zero());
    let lock = *lock.get_or_insert_with(add);
    for (name, place) in
        [(entry::CRITICAL, first.first()), (entry::END_CRITICAL, last.terminator())]
    {
        let builder = ir.before(place);
        builder.call(name, ir.void(), &[site.location, int.zero(), builder.flatten(lock)]);
    }
    let builder = ir.before(site.call);
    let is_first = builder.equal(builder.call("omp_get_thread_num", int, &[]), int.zero());
    ir.replace(site.call, builder.resize(is_first, int));
    Ok(())
}

/// The first and the last block of the code that updates the original variables.
fn combining_code<'m>(call: Value<'m>) -> Option<(Block<'m>, Block<'m>)> {
    let (first, blocks) = combining_region(call)?;
    let is_exit = |it: &&Block<'m>| it.successors().iter().any(|next| !blocks.contains(next));
    let exits: Vec<_> = blocks.iter().filter(is_exit).collect();
    let [&last] = exits[..] else { return None };
    (last.successors().len() == 1).then_some((first, last))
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
