//! `setup`: installs the tools that link users' programs. Building the runtime needs none of them.

mod conda;
mod debian;
pub mod parts;

use std::{io, process, process::ExitCode};

use anyhow::{Context, ensure};
use xshell::{Cmd, Shell};

use self::parts::Part;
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

pub fn run(args: Args, ui: &Ui) -> anyhow::Result<ExitCode> {
    let shell = Shell::new()?;
    let home = driver::toolchain::home()?;
    let mut kits = parts::kits(&args.parts);
    kits.retain(|kit| !kit.is_whole(&home));
    let mut packages = parts::debian_packages(&args.parts);
    if !kits.is_empty() {
        packages.extend(conda::DEBIAN_PACKAGES);
    }
    let packages = debian::missing(&shell, packages, ui)?;

    if packages.is_empty() && kits.is_empty() {
        ui.status("Finished", "nothing to install");
    } else if args.dry_run {
        if !packages.is_empty() {
            ui.status("Missing", format!("from Debian: {}", packages.join(" ")));
        }
        for kit in kits {
            ui.status("Missing", format!("from conda-forge: {}", kit.specs.join(" ")));
        }
    } else {
        debian::install(&shell, &packages, ui)?;
        conda::install(&shell, &kits, &home, ui)?;
        ui.status("Finished", "the next `build-devicertl` points clang.cfg at these tools");
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs an installer. It changes the machine, so it is shown even without `-v`.
fn run_shown(command: Cmd<'_>, ui: &Ui) -> anyhow::Result<()> {
    let line = command.to_string();
    ui.status("Running", &line);
    // Standard output is kept for JSON messages.
    let status = process::Command::from(command).stdout(io::stderr()).status();
    let status = status.with_context(|| format!("cannot run `{line}`"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}
