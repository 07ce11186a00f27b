//! The options that several commands share.

use std::{
    env,
    path::{Path, PathBuf},
};

use driver::{Observer, RuntimeDir, link::hook::Hook};
use pipeline_config::Plan;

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
    pub fn is_empty(&self) -> bool {
        self.pipeline.is_none() && self.overrides.is_empty()
    }

    pub fn plan(&self) -> Result<Plan, pipeline_config::Error> {
        Plan::load(self.pipeline.as_deref(), &self.overrides)
    }

    /// These settings for a link, whatever folder the compiler runs in. It names no runtime yet.
    pub fn hook(&self) -> driver::Result<Hook> {
        // Read here so that a mistake is shown once, and names the file as the user did.
        self.plan()?;
        let pipeline = self.pipeline.as_deref().map(driver::absolute).transpose()?;
        Ok(Hook { pipeline, overrides: self.overrides.clone(), ..Hook::default() })
    }
}

/// The folder that `--runtime` gives, or else `DEVICERTL_RUNTIME`.
pub fn chosen_runtime(option: Option<&Path>) -> Option<PathBuf> {
    let variable = || env::var_os("DEVICERTL_RUNTIME").filter(|value| !value.is_empty());
    option.map(Path::to_owned).or_else(|| variable().map(Into::into))
}

/// The option of every command that uses a runtime which is already built.
#[derive(clap::Args)]
pub struct RuntimeArgs {
    /// The runtime's folder [default: $DEVICERTL_RUNTIME, or else target/devicertl]
    #[arg(long, value_name = "DIR")]
    runtime: Option<PathBuf>,
}

impl RuntimeArgs {
    pub fn folder(&self, observer: Observer<'_>) -> driver::Result<RuntimeDir> {
        let chosen = chosen_runtime(self.runtime.as_deref());
        let folder = RuntimeDir::or_default(chosen.as_deref())?;
        if chosen.is_none() {
            folder.mention_if_stale(observer);
        }
        Ok(folder)
    }
}
