//! clang adds a static schedule's stride without checking for overflow, so a 32-bit loop of nearly 2³¹
//! iterations can wrap round. The runtime has [a guard](runtime.md#loops), which it leaves out of the
//! usual schedules to keep kernels small. If any such loop is still the runtime's to share out, the link
//! turns that guard on.

use abi::entry::GUARDS_LOOPS;
use llvm::ir::{Linkage, Visibility};

use crate::{
    openmp::calls::{DistributeStaticInit, ForStaticInit},
    pass::{Pass, Phase, Rewrite},
    remark::require,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "loop-limits",
    summary: "Keep the counter of a 32-bit static loop from overflowing near its type's limit.",
    without: "A loop of nearly 2³¹ iterations can run some twice, or never end.",
    phase: Phase::Optimized,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    let teams = DistributeStaticInit::all(*ir).into_iter().map(|it| (it.call, it.chunk));
    let threads = ForStaticInit::all(*ir).into_iter().map(|it| (it.call, it.chunk));
    let Some((call, _)) = teams.chain(threads).find(|(_, chunk)| chunk.ty().bits() == Some(32))
    else {
        return;
    };
    pass.attempt(call, |pass| {
        require(
            pass.target.entry_points.contains(GUARDS_LOOPS),
            "this runtime has no guard, so a loop of nearly 2³¹ iterations needs a 64-bit counter",
        )?;
        let flag =
            ir.add_variable(GUARDS_LOOPS, pass.address_spaces().global, ir.int(32).constant(1));
        ir.make_constant(flag);
        ir.set_linkage(flag, Linkage::External);
        ir.set_visibility(flag, Visibility::Hidden);
        Ok(())
    });
}
