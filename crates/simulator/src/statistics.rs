//! What each kernel executed.

use serde::{Deserialize, Serialize};

/// The stored form of `--stats-json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statistics {
    pub version: u32,
    pub architecture: String,
    /// In order of name.
    pub kernels: Vec<KernelStatistics>,
}

impl Statistics {
    pub const VERSION: u32 = 1;
}

/// Totals over all launches. An instruction counts once for a warp, however many lanes are active.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelStatistics {
    pub name: String,
    pub launches: u64,
    /// IR instructions, other than phis, fixed-size `alloca`s and hints to the optimizer.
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
}

impl KernelStatistics {
    /// Each count, after its name in words.
    pub fn counts(&self) -> [(&'static str, u64); 9] {
        [
            ("launches", self.launches),
            ("warp instructions", self.warp_instructions),
            ("barriers", self.barriers),
            ("shuffles", self.shuffles),
            ("atomics", self.atomics),
            ("fences", self.fences),
            ("global accesses", self.global_accesses),
            ("shared accesses", self.shared_accesses),
            ("private accesses", self.private_accesses),
        ]
    }

    /// Adds the counts of another launch of the same kernel.
    pub(crate) fn add(&mut self, other: Self) {
        self.name = other.name;
        self.launches += other.launches;
        self.warp_instructions += other.warp_instructions;
        self.barriers += other.barriers;
        self.shuffles += other.shuffles;
        self.atomics += other.atomics;
        self.fences += other.fences;
        self.global_accesses += other.global_accesses;
        self.shared_accesses += other.shared_accesses;
        self.private_accesses += other.private_accesses;
    }
}
