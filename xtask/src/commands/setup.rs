//! `setup`: installs the tools that link users' programs. Building the runtime needs none of them.

use std::process::ExitCode;

use driver::{
    Observer,
    setup::{self, Missing},
};

use crate::ui::Ui;

const EXAMPLES: &str = "\
Debian's packages are installed with apt-get, through sudo unless you are root. The vendors' files
come from conda-forge and go to $DEVICERTL_HOME, by default ~/.local/share/devicertl.
What is already there is left alone.

Examples:
  devicertl setup               clang, cuda and rocm
  devicertl setup clang rocm    for AMD GPUs only
  devicertl setup --dry-run     list what is missing";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to install
    #[arg(value_enum, ignore_case = true, default_values_t = [Part::Clang, Part::Cuda, Part::Rocm])]
    parts: Vec<Part>,
    /// List what is missing, and install nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Eq)]
enum Part {
    /// clang, lld and libomptarget 22
    Clang,
    /// The Fortran compiler
    Flang,
    /// ptxas, nvlink, cuobjdump, nvdisasm and libdevice 12.9, under NVIDIA's licence
    Cuda,
    /// The ROCm device libraries
    Rocm,
    /// All of these, and what else the project's tests need
    Tests,
}

pub fn run(args: Args, ui: &Ui) -> anyhow::Result<ExitCode> {
    let parts = args.parts.iter().map(|part| match part {
        Part::Clang => setup::Part::Clang,
        Part::Flang => setup::Part::Flang,
        Part::Cuda => setup::Part::Cuda,
        Part::Rocm => setup::Part::Rocm,
        Part::Tests => setup::Part::Tests,
    });
    let observer = Observer(&|event| ui.observe(event));
    let missing = Missing::of(&Vec::from_iter(parts), observer)?;
    if missing.is_empty() {
        ui.status("Finished", "nothing to install");
    } else if args.dry_run {
        if !missing.debian_packages.is_empty() {
            ui.status("Missing", format!("from Debian: {}", missing.debian_packages.join(" ")));
        }
        for kit in missing.kits {
            ui.status("Missing", format!("from conda-forge: {}", kit.specs.join(" ")));
        }
    } else {
        missing.install(observer)?;
        ui.status("Finished", "the next `build-devicertl` points clang.cfg at these tools");
    }
    Ok(ExitCode::SUCCESS)
}
