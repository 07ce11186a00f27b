//! What a benchmark is asked to do.

use std::{num::NonZero, path::Path};

use driver::link::hook::Hook;
use report::bench::Variant;
use targets::Arch;

/// The programs, and what they are built with.
pub struct Choice<'a> {
    /// A folder of programs to take the place of the built-in kernels.
    pub sources: Option<&'a Path>,
    /// Empty for all of them.
    pub kernels: &'a [String],
    /// Whether the built-in cases are among them, which only a bundle runs.
    pub has_cases: bool,
    pub architectures: &'a [Arch],
    /// Those besides the baseline.
    pub variants: &'a [Variant],
    /// Another runtime's folder, or the JSON of an earlier run.
    pub baseline: Option<&'a Path>,
    /// Without one, the runtime is built afresh.
    pub runtime: Option<&'a Path>,
    /// The settings of that build, and of the links through `cc`.
    pub settings: Hook,
    /// How many programs to work on at once; without it, one for each core.
    pub jobs: Option<NonZero<usize>>,
}

/// How the programs are run.
#[derive(Clone, Copy)]
pub struct Runs {
    pub simulates: bool,
    /// Whether the simulator also runs the machine code, where it can.
    pub runs_machine_code: bool,
    pub size: u32,
    /// That of a second simulated run.
    pub large_size: Option<u32>,
    /// Without this, they run on a GPU only if the machine has one of the architectures.
    pub needs_gpu: bool,
    pub gpu_size: u32,
}
