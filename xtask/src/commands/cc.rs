//! `cc`: clang, clang++ or flang, with this runtime and the link stage.

use std::{ffi::OsString, path::PathBuf, process::ExitCode};

use driver::{
    Observer,
    compiler::{Compiler, needs_compilers_passes, offloading_to},
    link::hook::Hook,
    process::exit_code,
    toolchain,
};
use targets::TargetId;

use crate::{
    options::{PipelineArgs, RuntimeArgs},
    ui::Ui,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  devicertl cc -- -O3 --offload-arch=gfx90a,sm_90 dot.c -lm -o dot
  devicertl cc --set link.slp=false -- clang++ --offload-arch=gfx90a main.o libsolver.a -o solve
  devicertl cc --write-config link.cfg && clang --config=./link.cfg -O3 --offload-arch=sm_90 dot.c")]
pub struct Args {
    #[command(flatten)]
    runtime: RuntimeArgs,
    /// Offload to these GPUs, for a build that gives the compiler no --offload-arch
    #[arg(
        long = "arch",
        value_name = "ARCH",
        value_delimiter = ',',
        conflicts_with = "write_config"
    )]
    #[arg(value_parser = driver::gpus::parse_target)]
    targets: Vec<TargetId>,
    /// Write a config file that gives the compiler itself this link stage, and run nothing
    #[arg(long, value_name = "FILE")]
    write_config: Option<PathBuf>,
    /// Show the slowest passes, and write the time of each to PROGRAM.timings.json
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    pipeline: PipelineArgs,
    /// The compiler's arguments. The first may be the compiler (clang, clang++, flang, or a path
    /// to one), which is otherwise chosen by the sources' extensions
    #[arg(last = true, value_name = "CLANG_ARGS", required_unless_present = "write_config")]
    arguments: Vec<OsString>,
}

pub fn run(args: Args, ui: &Ui) -> anyhow::Result<ExitCode> {
    let observer = Observer(&|event| ui.observe(event));
    let (compiler, arguments) = Compiler::for_arguments(&args.arguments)?;
    let mut hook = Hook {
        runtime: args.runtime.folder(observer)?.path().into(),
        timings: args.timings,
        verbose: ui.is_verbose(),
        json_messages: ui.is_json(),
        ..args.pipeline.hook()?
    };
    if needs_compilers_passes(arguments) {
        hook.overrides.push("link.defer-optimization=false".into());
    }
    let tool = toolchain::own_path()?;

    if let Some(config) = args.write_config {
        anyhow::ensure!(arguments.is_empty(), "--write-config takes only a compiler after `--`");
        compiler.write_link_config(hook, &tool, &config)?;
        let (compiler, config) = (compiler.program().display(), driver::absolute(&config)?);
        ui.status("Wrote", format_args!("{0}; use `{compiler} --config={0}`", config.display()));
        return Ok(ExitCode::SUCCESS);
    }
    let arguments = offloading_to(&args.targets, arguments);
    Ok(exit_code(compiler.with_link_stage(hook, &tool)?.run(&arguments, observer)?).into())
}
