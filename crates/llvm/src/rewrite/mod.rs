//! Rewrites of a program's device code, made before the runtime is linked in.
//!
//! Each matches what clang 22 emits, calls only entry points of the ABI, and leaves alone
//! whatever it cannot prove.

mod abi;
mod atomic_reductions;
mod combiner;
mod copyprivate;
mod direct_regions;
mod distribute;
mod lock_regions;
mod lock_turns;
mod unrolled_reductions;

use crate::{Module, edit::Ir};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrite {
    /// A combined loop with no `dist_schedule` enters its parallel region once in each team.
    SinglePassDistribute,
    /// Scalars are reduced within a team by a shuffle tree and one barrier.
    UnrolledReductions { warp_size: u32 },
    /// Teams add their results to a scalar with one atomic operation each.
    AtomicReductions,
    /// A single-pass loop that asks nothing of the runtime is called without it.
    DirectRegions,
    /// The lanes of an AMD wave go from setting a lock to releasing it one at a time.
    LockTurns,
    /// The runtime is told how large the variables of a `copyprivate` clause are.
    CopyprivateSizes,
}

pub use copyprivate::SIZED_COPYPRIVATE;

impl Module<'_> {
    /// Applies `rewrite` wherever it fits, and returns the function of each place it changed.
    pub fn rewrite(&self, rewrite: Rewrite) -> Vec<String> {
        let ir = Ir::new(self.raw());
        let amdgpu = self.raw().get_triple().as_str().to_bytes().starts_with(b"amdgcn");
        let changed = match rewrite {
            Rewrite::SinglePassDistribute => distribute::run(ir),
            Rewrite::UnrolledReductions { warp_size } => unrolled_reductions::run(ir, warp_size),
            Rewrite::AtomicReductions => {
                atomic_reductions::run(ir, if amdgpu { "agent" } else { "device" })
            }
            Rewrite::DirectRegions => direct_regions::run(ir),
            // NVPTX threads make progress on their own.
            Rewrite::LockTurns if !amdgpu => Vec::new(),
            Rewrite::LockTurns => lock_turns::run(ir),
            Rewrite::CopyprivateSizes => copyprivate::run(ir),
        };
        changed.into_iter().map(|function| function.name()).collect()
    }
}
