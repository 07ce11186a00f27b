//! `build-devicertl`: builds the runtime.

use std::process::ExitCode;

use crate::{cli::PipelineArgs, ui::Ui};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pipeline: PipelineArgs,
}

pub fn run(args: Args, _: &Ui) -> anyhow::Result<ExitCode> {
    args.pipeline.plan()?;
    anyhow::bail!("the runtime cannot be built yet")
}
