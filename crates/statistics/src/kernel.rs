//! What one kernel executed.

use serde::{Deserialize, Serialize};

use crate::profile::{Counts, Profile};

/// Totals over all launches. An instruction counts once for a warp, however many lanes are active.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelStatistics {
    pub name: String,
    pub launches: u64,
    /// Those of all its teams, whether or not they had work.
    #[serde(default)]
    pub warps: u64,
    /// IR instructions, other than phis, fixed-size `alloca`s and hints to the optimizer; or
    /// machine instructions, if it has `machine`.
    pub warp_instructions: u64,
    /// Team barriers.
    pub barriers: u64,
    /// Operations across the lanes of a warp: shuffles, votes and warp barriers.
    pub shuffles: u64,
    /// Atomic and volatile accesses, which also count as accesses to their memory.
    pub atomics: u64,
    pub fences: u64,
    pub global_accesses: u64,
    pub shared_accesses: u64,
    pub private_accesses: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<MachineCounts>,
    #[serde(flatten)]
    pub profile: Option<Profile>,
}

sums! {
    /// Machine instructions by kind. They add up to `warp_instructions`, but for `spills`, which
    /// are among the others.
    struct MachineCounts {
        vector: u64,
        scalar: u64,
        branches: u64,
        waits: u64,
        scalar_memory: u64,
        vector_memory: u64,
        shared_memory: u64,
        stack: u64,
        spills: u64,
    }
}

impl MachineCounts {
    /// Each count, after the name of its field.
    pub fn figures(self) -> [(&'static str, u64); 9] {
        [
            ("vector", self.vector),
            ("scalar", self.scalar),
            ("branches", self.branches),
            ("waits", self.waits),
            ("scalar_memory", self.scalar_memory),
            ("vector_memory", self.vector_memory),
            ("shared_memory", self.shared_memory),
            ("stack", self.stack),
            ("spills", self.spills),
        ]
    }
}

impl KernelStatistics {
    /// The figures that its lines and functions have too.
    pub fn counts(&self) -> Counts {
        let Self { warp_instructions, atomics, barriers, .. } = *self;
        let costs = self.profile.as_ref().map(|profile| profile.costs).unwrap_or_default();
        Counts { warp_instructions, atomics, barriers, costs }
    }

    /// Adds the counts of another launch of the same kernel. A profile covers all launches already.
    pub fn add(&mut self, other: Self) {
        self.name = other.name;
        self.launches += other.launches;
        self.warps += other.warps;
        self.warp_instructions += other.warp_instructions;
        self.barriers += other.barriers;
        self.shuffles += other.shuffles;
        self.atomics += other.atomics;
        self.fences += other.fences;
        self.global_accesses += other.global_accesses;
        self.shared_accesses += other.shared_accesses;
        self.private_accesses += other.private_accesses;
        if let Some(counts) = other.machine {
            *self.machine.get_or_insert_default() += counts;
        }
    }
}
