//! `completions`: writes a shell's completion script.

use std::process::ExitCode;

use clap_complete::Shell;

use crate::ui::Ui;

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

pub fn run(args: Args, mut cli: clap::Command, ui: &Ui) -> anyhow::Result<ExitCode> {
    ui.print(script(args.shell, &mut cli));
    Ok(ExitCode::SUCCESS)
}

pub fn script(shell: Shell, cli: &mut clap::Command) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, cli, "devicertl", &mut script);
    String::from_utf8(script).expect("the script is made of the command's own names")
}
