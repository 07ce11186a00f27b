//! `completions`: writes a shell's completion script.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{cli::Cli, ui::Ui};

const EXAMPLES: &str = "\
Examples:
  devicertl completions bash > ~/.local/share/bash-completion/completions/devicertl
  devicertl completions zsh > ~/.zfunc/_devicertl
  devicertl completions fish > ~/.config/fish/completions/devicertl.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that will read the script
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args, ui: &Ui) -> anyhow::Result<ExitCode> {
    ui.print(script(args.shell));
    Ok(ExitCode::SUCCESS)
}

pub fn script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "devicertl", &mut script);
    String::from_utf8(script).expect("the script is made of the command's own names")
}
