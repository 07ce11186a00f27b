//! Runs a benchmark program on the simulator.

use std::{
    path::Path,
    process::{Command, Stdio},
};

use report::bench::Counts;
use simulator::{KernelStatistics, Options, Run};
use targets::Arch;

use crate::{Error, Result};

/// The warp instructions after which a launch is taken to hang.
const BUDGET: u64 = 2_000_000_000;

/// The counts of a run in which the program found its own results right.
pub fn counts(program: &Path, arch: Arch, size: u32) -> Result<Counts> {
    let (log, mut command) = (tempfile::NamedTempFile::new()?, Command::new(program));
    let stream = || log.as_file().try_clone();
    command.arg(size.to_string()).stdin(Stdio::null()).stdout(stream()?).stderr(stream()?);
    let options = Options { budget: BUDGET, ..Options::new(arch) };
    let Run { result, statistics, .. } = simulator::run(command, &options)?;
    let (status, kernels) = (result?, statistics.kernels);
    if !status.success() {
        let output = String::from_utf8_lossy(&fs_err::read(log.path())?).trim_end().into();
        return Err(Error::Failed { status, output });
    } else if kernels.is_empty() {
        return Err(Error::NoLaunch);
    }
    let sum = |count: fn(&KernelStatistics) -> u64| kernels.iter().map(count).sum();
    Ok(Counts {
        warp_instructions: sum(|kernel| kernel.warp_instructions),
        barriers: sum(|kernel| kernel.barriers),
        shuffles: sum(|kernel| kernel.shuffles),
        atomics: sum(|kernel| kernel.atomics),
        fences: sum(|kernel| kernel.fences),
    })
}
