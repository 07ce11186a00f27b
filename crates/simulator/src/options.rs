//! How to simulate.

use targets::{Arch, Modes, TargetId};

use crate::meter::Meter;

pub const MAX_DEVICES: u32 = 64;

#[derive(Clone, Debug)]
pub struct Options {
    pub arch: Arch,
    /// A mode that is left open is as the program wants it.
    pub modes: Modes,
    /// How many of that GPU there are, from 1 to [`MAX_DEVICES`].
    pub devices: u32,
    /// With a seed, warps take turns in a random order; without, in a fixed one.
    pub seed: Option<u64>,
    pub check_races: bool,
    pub check_maps: bool,
    /// Whether the statistics get a profile of each kernel, and the transfers.
    pub profile: bool,
    /// Run AMD's machine code even where the image has IR.
    pub machine_code: bool,
    /// The most warp instructions that one launch may take.
    pub budget: u64,
    /// Tells another thread how far the run has come.
    pub meter: Meter,
}

impl Options {
    pub const BUDGET: u64 = 2_000_000_000;

    /// One device with a fixed schedule, and only the checks that cost nothing.
    pub fn new(target: impl Into<TargetId>) -> Self {
        let TargetId { arch, modes } = target.into();
        Self {
            arch,
            modes,
            devices: 1,
            seed: None,
            check_races: false,
            check_maps: false,
            profile: false,
            machine_code: false,
            budget: Self::BUDGET,
            meter: Meter::default(),
        }
    }
}
