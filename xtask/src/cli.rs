//! The list of commands, and the options that several of them share.

use std::path::PathBuf;

use pipeline_config::Plan;

use crate::commands;

/// Builds an OpenMP GPU device runtime, and links, simulates and measures programs that use it.
#[derive(clap::Parser)]
#[command(name = "devicertl", version, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build the device runtime
    #[command(visible_alias = "build")]
    BuildDevicertl(commands::build::Args),
    /// Run clang, clang++ or flang with this runtime and the link stage
    Cc(commands::cc::Args),
    /// Run the link stage alone, on device bitcode or IR
    Link(commands::link::Args),
    /// Run a program on a simulated GPU
    Run(commands::run::Args),
    /// Show what each kernel of a program needs, or what a runtime build holds
    Report(commands::report::Args),
    /// Show the differences between two programs, builds or timings
    Compare(commands::compare::Args),
    /// Measure the benchmark kernels, beside another runtime and hand-written twins
    Bench(commands::bench::Args),
    /// Show the settings, with their origins and the reasons for their defaults
    Explain(commands::explain::Args),
    #[command(name = driver::worker::SUBCOMMAND, hide = true)]
    Worker,
    /// Install clang 22, ptxas and the ROCm device libraries
    Setup(commands::setup::Args),
    /// Write a shell's completion script
    Completions(commands::completions::Args),
    /// Check the tools that building, linking and running need
    Doctor(commands::doctor::Args),
    /// Lay the runtime out so that a clang in a prefix finds it
    Install(commands::install::Args),
    /// Write the release archives
    Dist(commands::dist::Args),
}

/// How much to say, and in what form.
#[derive(clap::Args, Clone, Copy, Default)]
#[command(next_help_heading = "Messages")]
pub struct OutputArgs {
    /// Show each command that is run
    #[arg(short, long, global = true)]
    pub verbose: bool,
    /// The form of progress messages, warnings and errors
    #[arg(long, global = true, value_enum, default_value_t, value_name = "FORMAT")]
    pub message_format: MessageFormat,
}

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq, Eq)]
pub enum MessageFormat {
    /// Text on standard error
    #[default]
    Human,
    /// One JSON object a line on standard output
    Json,
}

/// The form of a command's table of results.
#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq, Eq)]
pub enum TableFormat {
    #[default]
    Text,
    Json,
}

/// The options of every command that runs a stage.
#[derive(clap::Args, Clone, Default)]
pub struct PipelineArgs {
    /// A TOML file of settings, laid over the default pipeline
    #[arg(long, value_name = "FILE")]
    pub pipeline: Option<PathBuf>,
    /// Change one setting, such as link.slp=false (`explain` lists them)
    #[arg(long = "set", value_name = "STAGE.KEY=VALUE")]
    pub overrides: Vec<String>,
}

impl PipelineArgs {
    pub fn plan(&self) -> Result<Plan, pipeline_config::Error> {
        Plan::load(self.pipeline.as_deref(), &self.overrides)
    }
}
