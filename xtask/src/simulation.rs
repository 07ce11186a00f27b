//! The options of `run` that are the simulator's, and what they show afterwards.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use simulator::{MAX_DEVICES, Options, Statistics};
use targets::TargetId;

use crate::ui::Ui;

#[derive(clap::Args)]
pub struct SimulationArgs {
    /// How many of that GPU the machine has
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_DEVICES)))]
    devices: u32,
    /// Run AMD's machine code itself, and not the IR
    #[arg(long)]
    machine_code: bool,
    /// Let warps take turns in a random order that this number repeats
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop at the first data race
    #[arg(long)]
    check_races: bool,
    /// Stop a kernel that uses mapped data which nothing set, or which the host has since changed
    #[arg(long)]
    check_maps: bool,
    /// Show what each kernel executed and what slows it, on standard error
    #[arg(long)]
    stats: bool,
    /// Write the profile as JSON, which `compare` reads
    #[arg(long, value_name = "FILE")]
    stats_json: Option<PathBuf>,
    /// Write the profile as a page; with -g it has the annotated source
    #[arg(long, value_name = "FILE.html", value_parser = page_path)]
    profile: Option<PathBuf>,
    /// Stop a launch after this many warp instructions
    #[arg(long, value_name = "N", default_value_t = Options::BUDGET)]
    budget: u64,
}

/// Taken for a flag with no value, the option would write over the source or the program.
fn page_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let extension = path.extension().map(|it| it.to_ascii_lowercase());
    let is_page = extension.is_some_and(|it| it == "html" || it == "htm");
    let is_other_file = !is_page && path.symlink_metadata().is_ok_and(|found| found.is_file());
    if is_other_file {
        Err("that file exists and is not a page; give a name such as profile.html")
    } else {
        Ok(path)
    }
}

fn check_folder(path: &Path) -> anyhow::Result<()> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
    ensure!(
        folder.is_dir(),
        "cannot write {}: there is no folder {}",
        path.display(),
        folder.display()
    );
    Ok(())
}

impl SimulationArgs {
    /// Fails if a file that is asked for has nowhere to go, which a long run should not find out last.
    pub fn options(&self, target: impl Into<TargetId>) -> anyhow::Result<Options> {
        let Self { devices, machine_code, seed, check_races, check_maps, budget, .. } = *self;
        self.stats_json.iter().chain(&self.profile).try_for_each(|path| check_folder(path))?;
        let profile = self.stats || self.stats_json.is_some() || self.profile.is_some();
        Ok(Options {
            devices,
            machine_code,
            seed,
            check_races,
            check_maps,
            profile,
            budget,
            ..Options::new(target)
        })
    }

    /// Shows and writes what was asked for. `program` is as the user named it.
    pub fn show(&self, program: &str, statistics: &Statistics, ui: &Ui) -> anyhow::Result<()> {
        if !self.machine_code && statistics.kernels.iter().any(|it| it.machine.is_some()) {
            ui.status("Ran", "the machine code of kernels that have no embedded IR");
        }
        if self.stats && ui.is_json() {
            ui.event("statistics", statistics);
        } else if self.stats {
            ui.status("Simulated", report::profile::text(statistics));
        }
        if let Some(path) = &self.stats_json {
            let json =
                serde_json::to_string_pretty(statistics).context("cannot encode the counts")?;
            driver::write_whole(path, json + "\n")?;
        }
        if let Some(path) = &self.profile {
            driver::write_whole(path, report::profile::page(program, statistics) + "\n")?;
            ui.status("Wrote", path.display());
        }
        Ok(())
    }
}
