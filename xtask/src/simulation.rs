//! The options of `run` that are the simulator's, and what they show afterwards.

use std::path::PathBuf;

use anyhow::Context;
use simulator::{KernelStatistics, Options, Statistics};
use targets::TargetId;

use crate::ui::Ui;

#[derive(clap::Args)]
pub struct SimulationArgs {
    /// Let warps take turns in a random order that this number repeats
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop at the first data race
    #[arg(long)]
    check_races: bool,
    /// Show what each kernel executed, on standard error
    #[arg(long)]
    stats: bool,
    /// Write what each kernel executed as JSON
    #[arg(long, value_name = "FILE")]
    stats_json: Option<PathBuf>,
    /// Stop a launch after this many warp instructions
    #[arg(long, value_name = "N", default_value_t = Options::BUDGET)]
    budget: u64,
}

impl SimulationArgs {
    /// Fails if a file that is asked for could not be written afterwards.
    pub fn options(&self, target: impl Into<TargetId>) -> anyhow::Result<Options> {
        let Self { seed, check_races, budget, .. } = *self;
        Ok(Options { seed, check_races, budget, ..Options::new(target) })
    }

    /// Shows and writes what was asked for. `program` is as the user named it.
    pub fn show(&self, _program: &str, statistics: &Statistics, ui: &Ui) -> anyhow::Result<()> {
        if self.stats && ui.is_json() {
            ui.event("statistics", statistics);
        } else if self.stats {
            for KernelStatistics { name, warp_instructions, .. } in &statistics.kernels {
                ui.status(
                    "Simulated",
                    format_args!("{name}: {warp_instructions} warp instructions"),
                );
            }
        }
        if let Some(path) = &self.stats_json {
            let json =
                serde_json::to_string_pretty(statistics).context("cannot encode the counts")?;
            driver::write_whole(path, json + "\n")?;
        }
        Ok(())
    }
}
