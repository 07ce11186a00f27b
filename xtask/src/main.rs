//! The `devicertl` command, which is `cargo xtask` in a checkout.

mod cli;
mod commands;
mod options;
mod simulation;
mod ui;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::{
    cli::{Cli, Command},
    ui::Ui,
};

fn main() -> ExitCode {
    let program = std::env::args_os().next().unwrap_or_default();
    if let Some(role) = driver::link::hook::Role::of(program.as_ref()) {
        return commands::hook::main(role);
    }
    let cli = Cli::parse();
    let ui = Ui::new(cli.output);
    dispatch(cli.command, &ui).unwrap_or_else(|error| {
        ui.error(&error);
        ExitCode::FAILURE
    })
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
