//! Runs the programs on a GPU, through the script that a bundle has too.

use driver::manifest::Manifest;
use fs_err as fs;
use report::bench::{Group, Results, Variant};
use targets::Arch;
use xshell::{Shell, cmd};

use super::{
    kernels::Kernel,
    programs::{Builder, Program},
    stored,
};
use crate::{Error, Result};

pub const SCRIPT: &str = "run.sh";
/// How the programs were built, as lines of the results file.
pub const ABOUT: &str = "about.txt";
/// The names of the idioms among the timed programs.
pub const IDIOMS: &str = "idioms.txt";
/// Seconds. Each program gets a twentieth.
const TIME_LIMIT_HERE: &str = "2400";

/// Adds the script, and for each architecture the probe by which it tells whether the GPU fits.
pub fn add_script(builder: &Builder, kernels: &[Kernel], architectures: &[Arch]) -> Result<()> {
    let source = &builder.scratch.join("probe.c");
    fs::write(builder.scratch.join(SCRIPT), include_str!("run.sh"))?;
    fs::write(source, include_str!("probe.c"))?;
    for &arch in architectures {
        let (group, variant) = (Group::Kernel, Variant::Stock);
        let probe = Program { kernel: ".probe", group, source, arch, variant };
        let place = builder.scratch.join("programs").join(arch.name);
        fs::rename(builder.runnable(&probe)?, place.join("probe"))?;
    }
    let idioms = kernels.iter().filter(|kernel| kernel.group == Group::Idiom);
    let idioms = idioms.map(|kernel| format!("{}\n", kernel.name));
    fs::write(builder.scratch.join(IDIOMS), String::from_iter(idioms))?;

    let (version, clang) = (env!("CARGO_PKG_VERSION"), &builder.clang.version);
    let mut about = format!("# devicertl: {version}\n# compiler: clang {clang}\n");
    for (family, target) in Manifest::read(&builder.runtime).into_iter().flat_map(|it| it.targets) {
        about += &format!("# runtime for {family}: sources {}\n", target.sources);
    }
    Ok(fs::write(builder.scratch.join(ABOUT), about)?)
}

/// Runs the script on this machine.
pub fn run_here(builder: &Builder, size: u32) -> Result<Results> {
    builder.observer.status("Running", "the programs on the GPU");
    let (shell, script, size) = (Shell::new()?, builder.scratch.join(SCRIPT), size.to_string());
    let file = builder.scratch.join("results.txt");
    let command = cmd!(shell, "sh {script} {size}").env("RESULTS", &file);
    let done = command.env("TIME_LIMIT", TIME_LIMIT_HERE).ignore_status().output()?;
    let log = String::from_utf8_lossy(&done.stderr);
    if !matches!(done.status.code(), Some(0 | 1)) {
        return Err(Error::NoGpu(log.trim_end().into()));
    }
    // The last line names the file.
    log.trim_end().rsplit_once('\n').inspect(|&(rest, _)| builder.observer.warn(rest));
    stored::read(&[file], builder.observer)
}
