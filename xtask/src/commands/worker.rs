//! The hidden command that a stage's worker process runs.

use std::{io, process::ExitCode};

use crate::ui::Ui;

pub fn run(ui: &Ui) -> anyhow::Result<ExitCode> {
    let answer = driver::serve_worker(&io::read_to_string(io::stdin())?);
    ui.print(format_args!("\n{answer}"));
    Ok(ExitCode::SUCCESS)
}
