//! The threads of a team share its copy of a `teams` reduction's variable, and may update that with `atomic` or
//! under a lock. In `distribute parallel do`, flang gives each thread a copy of its own, and passes on only the
//! first thread's. The link refuses that. A loop that has a `reduction` clause for the variable is right.

use crate::{
    analysis::PointerUses,
    flang,
    openmp::{
        calls::{DistributeForLoop, TeamsReduce},
        variable_list::listed_variables,
    },
    pass::{Pass, Phase, Rewrite},
    remark::Reason,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "refuse-team-copies",
    summary: "Refuse a Fortran `distribute parallel do` that uses a `teams` reduction's variable unreduced.",
    without: "The updates of all but the first thread of each team are lost.",
    phase: Phase::Outlined,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let ir = *pass.ir;
    for site in flang::functions(ir).into_iter().flat_map(TeamsReduce::all_in) {
        let copies = listed_variables(ir, site.list).unwrap_or_default();
        let mut uses = copies.into_iter().flat_map(|it| PointerUses::of(ir, it, &|_| false).all);
        if let Some(its_loop) = uses.find_map(|it| DistributeForLoop::of(it.instruction)) {
            pass.attempt(its_loop.call, |_| {
                Err(Reason::refusal(
                    "flang 22 loses the updates that `distribute parallel do` makes to the variable of a \
                     `teams` reduction; give the loop the same `reduction` clause",
                ))
            });
        }
    }
}
