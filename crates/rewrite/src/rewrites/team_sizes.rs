//! libomptarget starts at most 3,200 teams on NVIDIA's GPUs, and four for each compute unit on AMD's. With clang's
//! default sizes that fills half of a GPU with 64-lane waves, and one of NVIDIA's one and a half times over.
//! A kernel that has no `num_teams` clause and asks for no numbers gets a launch that just fills
//! [a typical GPU](simulator.md#schedules):
//!
//! | Kernel | Change |
//! |---|---|
//! | Its loop steps over the grid, and the GPU would not be full | Larger teams: 512 threads where waves have 64 lanes. Not if it is so large that registers limit it anyway |
//! | Its loop steps over the grid, it reduces, and the GPU would not hold it | Fewer teams, since every warp pays for the reduction |
//! | It has a team for each iteration, and the GPU would not be full | More teams |
//!
//! A `thread_limit` still holds. The number of teams is set [on the host](pipeline.md#launches).

use abi::{environment::ExecutionMode, launch};
use llvm::ir::Function;
use targets::Family;

use crate::{
    launch::{LIFTS_THREAD_LIMIT, Teams},
    openmp::{
        calls::TeamsReduce,
        kernel::{KernelEnvironment, REPLICATED, STRIDES_OVER_GRID, kernels, require_blind},
    },
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "team-sizes",
    summary: "Steer libomptarget to launches that just fill the GPU.",
    without: "A launch may leave half of the GPU idle, or have more warps to reduce than the GPU holds.",
    phase: Phase::Promoted,
    run,
};

/// A larger kernel is unlikely to fit in the 64 registers that leave room for a full compute unit.
const MAX_GROWN_INSTRUCTIONS: usize = 2000;
/// More than libomptarget starts on any of AMD's GPUs, so that a larger one than the typical gets no fewer.
const FEWEST_MORE_TEAMS: u32 = 2048;

enum Change {
    Threads(u32),
    Teams(Teams),
}

fn run(pass: &mut Pass<'_, '_>) {
    for (kernel, init, environment) in kernels(*pass.ir) {
        // A program that minds the shape of its launches has chosen one, so there is no remark on it.
        let Some(change) = change(pass, kernel, environment) else { continue };
        pass.attempt(init.call, |pass| {
            match change {
                Change::Threads(threads) => environment.set_team_size(pass.ir, kernel, threads),
                Change::Teams(teams) => teams.request(pass.ir, kernel),
            }
            Ok(())
        });
    }
}

fn change<'m>(
    pass: &Pass<'_, 'm>,
    kernel: Function<'m>,
    environment: KernelEnvironment<'m>,
) -> Option<Change> {
    let (gpu, warp_size) = (pass.target.arch.typical_gpu(), pass.target.warp_size);
    let (teams, default_size) = match pass.target.arch.family {
        Family::Amdgpu => {
            (gpu.compute_units * launch::AMDGPU_TEAMS_PER_UNIT, launch::AMDGPU_THREADS)
        }
        Family::Nvptx => (launch::NVPTX_TEAMS, launch::NVPTX_THREADS),
    };
    let (room, size) = (gpu.compute_units * gpu.threads_per_unit, environment.max_threads());
    let filling = room.div_ceil(size.next_multiple_of(warp_size));
    let has = |attribute| kernel.string_attribute(attribute).is_some();
    let reach = || require_blind(pass.target, kernel, environment).ok();

    if has(REPLICATED) && environment.mode() == ExecutionMode::GENERIC_SPMD {
        let more = Teams { count: filling.max(FEWEST_MORE_TEAMS), iterations: 1 };
        return (filling > teams && reach().is_some()).then_some(Change::Teams(more));
    }
    let has_own_size = size != default_size && !has(LIFTS_THREAD_LIMIT);
    if !has(STRIDES_OVER_GRID) || environment.mode() != ExecutionMode::SPMD || has_own_size {
        return None;
    }
    let reach = reach()?;
    if filling > teams {
        let instructions: usize = reach.functions.iter().map(|it| it.instructions().len()).sum();
        let threads = room.div_ceil(teams).next_multiple_of(warp_size);
        (instructions <= MAX_GROWN_INSTRUCTIONS).then_some(Change::Threads(threads))
    } else {
        let reduces = reach.calls.iter().any(|&it| TeamsReduce::of(it).is_some());
        (filling < teams && reduces)
            .then_some(Change::Teams(Teams { count: filling, iterations: size }))
    }
}
