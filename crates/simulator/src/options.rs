//! How to simulate.

use targets::Arch;

#[derive(Clone, Debug)]
pub struct Options {
    pub arch: Arch,
    /// With a seed, warps take turns in a random order; without, in a fixed one.
    pub seed: Option<u64>,
    pub check_races: bool,
    /// The most warp instructions that one launch may take.
    pub budget: u64,
}
