//! `compare`: the differences between two programs, builds or timings, with thresholds for CI.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use driver::Observer;
use report::{compare::compare, render, threshold::Threshold};

use crate::{options::TableFormat, ui::Ui};

/// Differs from the status of an error, so that a script can tell the two apart.
const OVER_THRESHOLD: u8 = 3;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  devicertl compare ./before ./after
  devicertl compare footprint.json ./solver --threshold 5% --threshold spills=0
  devicertl compare old/timings.json new/timings.json --threshold seconds=20%

The exit status is 3 if a threshold is exceeded.")]
pub struct Args {
    /// Anything that `report` takes, a bundle's results, or the JSON of `--timings`, `--stats-json` or `bench`
    before: PathBuf,
    /// Another of the same kind
    after: PathBuf,
    /// Fail if a figure is worse by more than this; without FIGURE, it holds for every cost
    #[arg(long = "threshold", value_name = "[FIGURE=]AMOUNT[%]", value_delimiter = ',')]
    thresholds: Vec<Threshold>,
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: TableFormat,
}

pub fn run(args: Args, ui: &Ui) -> Result<ExitCode> {
    let load = |path| measure::load(path, Observer(&|event| ui.observe(event)));
    let (before, after) = (load(&args.before)?, load(&args.after)?);
    let comparison = compare(&before, &after, &args.thresholds).with_context(|| {
        format!("cannot compare {} with {}", args.before.display(), args.after.display())
    })?;
    ui.print(match args.format {
        TableFormat::Text => render::comparison_text(&comparison),
        TableFormat::Json => comparison.to_json(),
    });
    Ok(if comparison.failures() > 0 { OVER_THRESHOLD.into() } else { ExitCode::SUCCESS })
}
