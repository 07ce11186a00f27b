//! A `thread_limit` of two warps says that a team's loops are short. Its second warp then often has no
//! iteration, but pays for the reduction and the barriers all the same.
//!
//! If the program cannot tell, all the kernel's regions are [direct](#direct-regions), and the team shares no
//! variable, each warp becomes a team of its own. It needs no shared memory, and waits for no other warp.

use abi::{
    entry::{self, direct},
    environment::ExecutionMode,
};
use llvm::ir::{Builder, Function, Opcode, Type};

use crate::{
    openmp::{
        kernel::{KernelEnvironment, REPLICATED, kernels, require_blind},
        numbers::{self, GridSize, Number, Worker, call_direct, renumber},
        reach::is_listed,
    },
    pass::{Pass, Phase, Rewrite},
    remark::Reason,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "warp-teams",
    summary: "Make each warp a team of its own, where teams have only two.",
    without: "Both warps pay for the barriers and the reduction of a loop that one could run.",
    phase: Phase::Promoted,
    run,
};

const ALLOWED: [&str; 5] = [
    entry::TargetInit::NAME,
    entry::TARGET_DEINIT,
    entry::GLOBAL_THREAD_NUM,
    entry::SEQUENTIAL_TEAM,
    direct::PREFIX,
];

fn run(pass: &mut Pass<'_, '_>) {
    for (kernel, init, environment) in kernels(*pass.ir) {
        let has_two_warps = environment.max_threads().div_ceil(pass.target.warp_size) == 2;
        let has_team_loop = environment.mode() == ExecutionMode::GENERIC_SPMD;
        if has_two_warps && has_team_loop && kernel.string_attribute(REPLICATED).is_some() {
            pass.attempt(init.call, |pass| split(pass, kernel, environment));
        }
    }
}

fn split<'m>(
    pass: &Pass<'_, 'm>,
    kernel: Function<'m>,
    environment: KernelEnvironment<'m>,
) -> Result<(), Reason> {
    let ir = pass.ir;
    let reach = require_blind(pass.target, kernel, environment)?;
    reach.require_only(pass.target, |call, name| {
        Number::own(call).is_some() || is_listed(name, &ALLOWED)
    })?;
    // A team of one warp does not get to those.
    reach.require_no_shared(*ir, pass.address_spaces().shared, |name| {
        name.starts_with("reduction.slots")
    })?;

    let warp_size = pass.target.warp_size;
    let answer = |builder: &Builder<'m>, ty: Type<'m>, number| {
        let (thread, int) =
            (numbers::thread_of_block(ir, builder), |it: u32| ir.int(32).constant(it.into()));
        let in_warps = |it| builder.binary(Opcode::LShr, it, int(warp_size.ilog2()));
        let warps = in_warps(builder.binary(Opcode::Add, thread.count, int(warp_size - 1)));
        let warp = Worker { number: in_warps(thread.number), count: warps };
        // There are fewer than 2³¹ blocks, so twice as many fit in 32 bits.
        let team = || {
            numbers::team(ir, builder).nested(builder, warp, ty, ir.int(64), GridSize::Below31Bits)
        };
        let lane = builder.binary(Opcode::And, thread.number, int(warp_size - 1));
        match number {
            Number::Team => team().number,
            Number::Teams => team().count,
            Number::Thread => builder.resize(lane, ty),
            Number::Threads => {
                let start = builder.binary(Opcode::Sub, thread.number, lane);
                let rest = builder.binary(Opcode::Sub, thread.count, start);
                builder
                    .resize(builder.call("llvm.umin.i32", rest.ty(), &[rest, int(warp_size)]), ty)
            }
        }
    };
    for call in reach.calls {
        if let Some(number) = Number::own(call) {
            renumber(ir, call, |builder, ty| answer(builder, ty, number));
        } else if call.is_call_to(direct::BARRIER) || call.is_call_to(direct::SLOT_BARRIER) {
            ir.replace(call, call_direct(ir, &ir.before(call), direct::WARP_BARRIER, &[]));
        }
    }
    Ok(())
}
