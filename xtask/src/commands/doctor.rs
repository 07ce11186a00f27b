//! `doctor`: says which tools are there, and how to get the others.

use std::process::ExitCode;

use clap::builder::styling::AnsiColor;
use driver::checkup::{self, Check, Status};
use targets::Family;

use crate::ui::Ui;

const EXAMPLES: &str = "\
The exit status is 1 if there is a problem. A missing flang or GPU is none.

Examples:
  devicertl doctor
  devicertl doctor --target amdgpu          leave out NVIDIA's tools
  devicertl doctor --message-format json    one object a check";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Check what this family needs: amdgpu or nvptx
    #[arg(long = "target", value_name = "FAMILY", default_values_t = Family::ALL)]
    families: Vec<Family>,
}

pub fn run(args: Args, ui: &Ui) -> anyhow::Result<ExitCode> {
    let checks = checkup::run(&args.families);
    for check in &checks {
        if ui.is_json() { ui.event("check", check) } else { ui.print(row(check)) }
    }
    let is_well = checks.iter().all(|check| check.status != Status::Problem);
    Ok(if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn row(Check { name, status, message }: &Check) -> String {
    let (word, colour) = match status {
        Status::Ok => ("ok", AnsiColor::Green),
        Status::Absent => ("absent", AnsiColor::Yellow),
        Status::Problem => ("problem", AnsiColor::Red),
    };
    let style = colour.on_default().bold();
    format!("{style}{word:<8}{style:#} {name:<13} {message}")
}
