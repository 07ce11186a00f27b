//! The list of commands.

use crate::{commands, options::OutputArgs};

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
    /// Check generated kernels on the simulator against their serial results
    Difftest(commands::difftest::Args),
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
