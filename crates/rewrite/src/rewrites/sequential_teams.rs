//! Compiled code asks the runtime which team it is in, and passes the answer to each construct. A kernel's own
//! code is outside every region, but OpenMPOpt cannot always tell. There the answer is now a constant, so the
//! code and the state for nested regions go.

use abi::entry::{GLOBAL_THREAD_NUM, SEQUENTIAL_TEAM};

use crate::pass::{Pass, Phase, Rewrite};

pub const REWRITE: Rewrite = Rewrite {
    name: "sequential-teams",
    summary: "Tell the runtime that a kernel's own code is outside every parallel region.",
    without: "A generic kernel may keep the code and the shared memory for nested regions.",
    phase: Phase::Optimized,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    // With a runtime in the module, a region could have been inlined.
    let is_foreign = ir.function(GLOBAL_THREAD_NUM).is_some_and(|it| !it.is_declaration());
    if is_foreign || !pass.target.entry_points.contains(SEQUENTIAL_TEAM) {
        return;
    }
    for call in ir.calls_to(GLOBAL_THREAD_NUM).into_iter().filter(|it| it.function().is_kernel()) {
        pass.attempt(call, |_| {
            ir.replace(call, ir.before(call).call(SEQUENTIAL_TEAM, call.ty(), &[]));
            Ok(())
        });
    }
}
