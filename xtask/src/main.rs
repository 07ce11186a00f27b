//! The `devicertl` command, which is `cargo xtask` in a checkout.

mod cli;
mod commands;
mod options;
mod progress;
mod simulation;
mod ui;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Context;
use clap::{CommandFactory, Parser};
use driver::interrupt::Guard;

use crate::{
    cli::{Cli, Command},
    options::OutputArgs,
    ui::Ui,
};

fn main() -> ExitCode {
    let program = std::env::args_os().next().unwrap_or_default();
    if let Some(role) = driver::link::hook::Role::of(program.as_ref()) {
        return commands::hook::main(role);
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(answer) => {
            let ui = Ui::new(OutputArgs::default());
            ui.note_write(answer.print().and_then(|()| io::stdout().flush()));
            return ui.finish(Ok(ExitCode::from(answer.exit_code() as u8)));
        }
    };
    let ui = Ui::new(cli.output);
    // A worker's files and its end are its parent's business.
    let is_worker = matches!(cli.command, Command::Worker);
    match (!is_worker).then(Guard::install).transpose() {
        Ok(_guard) => ui.finish(dispatch(cli.command, &ui)),
        Err(cause) => ui.finish(Err(cause).context("cannot watch for signals")),
    }
}

fn dispatch(command: Command, ui: &Ui) -> anyhow::Result<ExitCode> {
    match command {
        Command::BuildDevicertl(args) => commands::build::run(args, ui),
        Command::Cc(args) => commands::cc::run(args, ui),
        Command::Link(args) => commands::link::run(args, ui),
        Command::Run(args) => commands::run::run(args, ui),
        Command::Report(args) => commands::report::run(args, ui),
        Command::Compare(args) => commands::compare::run(args, ui),
        Command::Bench(args) => commands::bench::run(args, ui),
        Command::Difftest(args) => commands::difftest::run(args, ui),
        Command::Explain(args) => commands::explain::run(args, ui),
        Command::Worker => commands::worker::run(ui),
        Command::Setup(args) => commands::setup::run(args, ui),
        Command::Completions(args) => commands::completions::run(args, Cli::command(), ui),
        Command::Doctor(args) => commands::doctor::run(args, ui),
        Command::Install(args) => commands::install::run(args, ui),
        Command::Dist(args) => commands::dist::run(args, Cli::command(), ui),
    }
}
