//! Runs the programs on a GPU, through the script that a bundle has too.

use fs_err as fs;
use report::bench::{GpuRun, Group, Row, Variant};
use targets::Arch;
use xshell::{Shell, cmd};

use super::programs::{Builder, Program};
use crate::{Error, Result};

pub const SCRIPT: &str = "run.sh";

/// Adds the script, and for each architecture the probe by which it tells whether the GPU fits.
pub fn add_script(builder: &Builder, architectures: &[Arch]) -> Result<()> {
    let source = &builder.scratch.join("probe.c");
    fs::write(builder.scratch.join(SCRIPT), include_str!("run.sh"))?;
    fs::write(source, include_str!("probe.c"))?;
    for &arch in architectures {
        let probe = Program {
            kernel: ".probe",
            group: Group::Kernel,
            source,
            arch,
            variant: Variant::Stock,
        };
        let place = builder.scratch.join("programs").join(arch.name);
        fs::rename(builder.runnable(&probe)?, place.join("probe"))?;
    }
    Ok(())
}

/// Runs the script on this machine, and adds the outcomes to their rows.
pub fn run_here(builder: &Builder, size: u32, rows: &mut [Row]) -> Result<()> {
    builder.observer.status("Running", "the programs on the GPU");
    let (shell, script, size_text) =
        (Shell::new()?, builder.scratch.join(SCRIPT), size.to_string());
    let done = cmd!(shell, "sh {script} {size_text}").ignore_status().output()?;
    let [table, log] = [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if !matches!(done.status.code(), Some(0 | 1)) {
        return Err(Error::NoGpu(log.trim_end().into()));
    } else if !log.is_empty() {
        builder.observer.warn(log.trim_end());
    }
    for row in rows {
        let key = format!("{}\t{}\t{}\t", row.kernel, row.architecture, row.variant);
        let Some(outcome) = table.lines().find_map(|line| line.strip_prefix(&key)) else {
            continue;
        };
        let number = |text: &str| text.parse().map_err(|_| Error::Timing(outcome.into()));
        match outcome.strip_prefix("PASS\t").and_then(|timing| timing.split_once('\t')) {
            Some((time, rate)) => {
                let (microseconds, gigabytes_per_second) = (number(time)?, number(rate)?);
                row.gpu = Some(GpuRun { size, microseconds, gigabytes_per_second });
            }
            None => _ = row.failure.get_or_insert_with(|| "failed on the GPU".to_owned()),
        }
    }
    Ok(())
}
