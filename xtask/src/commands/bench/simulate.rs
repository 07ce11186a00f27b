//! Runs a benchmark program on the simulator.

use std::path::Path;

use anyhow::{Result, ensure};
use report::bench::Counts;
use simulator::{KernelStatistics, Statistics};
use targets::Arch;

use super::programs::{own_command, run};
use crate::ui::Ui;

/// The counts of a run in which the program found its own results right.
pub fn counts(program: &Path, arch: Arch, size: u32, ui: &Ui) -> Result<Counts> {
    let file = tempfile::NamedTempFile::new()?;
    let mut simulate = own_command("run")?;
    simulate.args(["--arch", arch.name, "--stats-json"]).arg(file.path()).arg(program);
    run(simulate.arg("--").arg(size.to_string()), ui)?;
    let text = std::fs::read(file.path())?;
    let Statistics { kernels, .. } = serde_json::from_slice(&text)?;
    ensure!(!kernels.is_empty(), "the program launched no kernel");
    let sum = |count: fn(&KernelStatistics) -> u64| kernels.iter().map(count).sum();
    Ok(Counts {
        warp_instructions: sum(|kernel| kernel.warp_instructions),
        barriers: sum(|kernel| kernel.barriers),
        shuffles: sum(|kernel| kernel.shuffles),
        atomics: sum(|kernel| kernel.atomics),
        fences: sum(|kernel| kernel.fences),
    })
}
