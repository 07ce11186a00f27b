//! `dist`: writes the release archives.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap_complete::Shell;
use driver::{
    Observer, RuntimeDir,
    build::{self, Request},
    package::{self, Package},
    settings,
    toolchain::Vendors,
};
use serde_json::json;

use super::completions;
use crate::{
    options::{PipelineArgs, chosen_runtime},
    ui::Ui,
};

const EXAMPLES: &str = "\
devicertl-runtime-VERSION.tar.gz is a runtime folder, and needs only clang 22.
devicertl-VERSION-HOST.tar.gz adds this very executable, its libLLVM, their licences
and shell completions.

Examples:
  cargo run --release --package xtask -- dist
  devicertl dist --runtime-only --set runtime.heap-bytes=1073741824";

const COMPLETIONS: [(&str, Shell); 3] = [
    ("share/bash-completion/completions/devicertl", Shell::Bash),
    ("share/zsh/site-functions/_devicertl", Shell::Zsh),
    ("share/fish/vendor_completions.d/devicertl.fish", Shell::Fish),
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where to put the archives [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Pack this runtime folder, instead of building one [default: $DEVICERTL_RUNTIME]
    #[arg(long, value_name = "DIR", conflicts_with_all = ["pipeline", "overrides"])]
    runtime: Option<PathBuf>,
    /// Leave out the archive of the tool
    #[arg(long)]
    runtime_only: bool,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

pub fn run(args: Args, mut cli: clap::Command, ui: &Ui) -> anyhow::Result<ExitCode> {
    let observer = Observer(&|event| ui.observe(event));
    let scratch = tempfile::tempdir()?;
    // Settings ask for a build, as they rule out --runtime.
    let chosen = chosen_runtime(args.runtime.as_deref()).filter(|_| args.pipeline.is_empty());
    let folder = &RuntimeDir::new(chosen.clone().unwrap_or(scratch.path().join("runtime")));
    if chosen.is_none() {
        let plan = args.pipeline.plan()?;
        settings::mention_unused(&plan, "give it to `cc` or `link`", observer);
        build::build(&Request::new(&plan, folder), observer)?;
    }
    let package = Package::read(folder, Vendors::default())?;

    let out_dir = match args.out_dir {
        Some(chosen) => chosen,
        None => RuntimeDir::or_default(None)?.path().with_file_name("dist"),
    };
    announce(&package::runtime_archive(&package, &out_dir)?, ui)?;
    if !args.runtime_only {
        if cfg!(debug_assertions) {
            ui.warn("this tool is not optimized; for a release, run `cargo run --release --package xtask -- dist`");
        }
        ui.status("Packing", "the tool and its libLLVM");
        let extras = COMPLETIONS.map(|(path, shell)| (path, completions::script(shell, &mut cli)));
        announce(&package::tool_archive(&package, &extras, &out_dir, observer)?, ui)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn announce(archive: &Path, ui: &Ui) -> anyhow::Result<()> {
    let bytes = archive.metadata()?.len();
    ui.status("Wrote", format_args!("{} ({:.1} MB)", archive.display(), bytes as f64 / 1e6));
    ui.event("archive", json!({ "path": archive.to_string_lossy(), "bytes": bytes }));
    Ok(())
}
