//! Runs a benchmark program on the simulator.

use std::{
    path::Path,
    process::{Command, Stdio},
};

use report::bench::{Counts, MachineRun};
use simulator::{KernelStatistics, Options, Run};
use targets::Arch;

use crate::{Error, Result};

pub fn counts(program: &Path, arch: Arch, size: u32) -> Result<Counts> {
    let KernelStatistics { warp_instructions, barriers, shuffles, atomics, fences, warps, .. } =
        total(program, size, &Options::new(arch))?;
    Ok(Counts {
        warp_instructions,
        barriers,
        shuffles,
        atomics,
        fences,
        warps: Some(warps),
        machine: None,
    })
}

pub fn machine_code(program: &Path, arch: Arch, size: u32) -> Result<MachineRun> {
    let total = total(program, size, &Options { machine_code: true, ..Options::new(arch) });
    let total = total.map_err(|cause| Error::AsMachineCode(cause.into()))?;
    Ok(MachineRun {
        instructions: total.warp_instructions,
        kinds: total.machine.unwrap_or_default(),
    })
}

/// Over all kernels of a run in which the program found its own results right.
fn total(program: &Path, size: u32, options: &Options) -> Result<KernelStatistics> {
    let (log, mut command) = (tempfile::NamedTempFile::new()?, Command::new(program));
    let stream = || log.as_file().try_clone();
    command.arg(size.to_string()).stdin(Stdio::null()).stdout(stream()?).stderr(stream()?);
    let Run { result, statistics, .. } = simulator::run(command, options)?;
    let status = result?;
    if !status.success() {
        let output = String::from_utf8_lossy(&fs_err::read(log.path())?).trim_end().into();
        return Err(Error::Failed { status, output });
    }
    let add = |mut total: KernelStatistics, kernel| {
        total.add(kernel);
        total
    };
    statistics.kernels.into_iter().reduce(add).ok_or(Error::NoLaunch)
}
