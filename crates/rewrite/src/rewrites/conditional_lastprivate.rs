//! For `lastprivate(conditional: x)`, clang keeps the latest assignment and its iteration in two global
//! variables. All teams share them, and nothing resets them. So the value is right only if one team runs the
//! loop, and only the first time. The link gives a warning.

use abi::entry;
use llvm::ir::Value;

use crate::{
    openmp::calls::calls_in,
    pass::{Pass, Phase, Rewrite},
    remark::Reason,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "conditional-lastprivate",
    summary: "Warn of a conditional `lastprivate`, which clang compiles wrongly.",
    without: "The variable may get the value of another team or an earlier launch, and nothing says so.",
    phase: Phase::AsCompiled,
    run,
};

/// How the name starts of the lock that guards those variables.
const LOCK: &str = "_gomp_critical_user_pl_cond_";

fn run(pass: &mut Pass<'_, '_>) {
    let ir = *pass.ir;
    let takes_lock = |call: &Value<'_>| {
        call.arguments().last().is_some_and(|&it| ir.place(it).base.name().starts_with(LOCK))
    };
    for function in ir.definitions() {
        if let Some(call) = calls_in(function, entry::CRITICAL).into_iter().find(takes_lock) {
            pass.attempt(call, |_| {
                Err(Reason::warning(
                    "clang 22 gets a conditional lastprivate wrong if several teams run the loop, \
                     or if it runs twice; find the last such iteration with `reduction(max: ...)`",
                ))
            });
        }
    }
}
