//! `run`: runs a program on a simulated GPU.

use std::{
    ffi::OsString,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
    slice,
};

use anyhow::{Context, bail, ensure};
use driver::{
    Observer, build,
    compiler::{Compiler, Language},
    link::hook::Hook,
    process::exit_code,
    toolchain,
};
use simulator::{FAULT_STATUS, Run};
use targets::Arch;

use crate::{simulation::SimulationArgs, ui::Ui};

const EXAMPLES: &str = "\
The exit status is the program's, or 70 if the simulator stopped it.

Examples:
  devicertl run --arch gfx90a examples/kernels/dot.c
  devicertl run --arch sm_90 --cflags '-O0 -g' --check-races --seed 3 solver.cpp
  devicertl run --arch gfx1100 --stats ./solver -- 65536";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The GPU to simulate, such as gfx90a, gfx1100 or sm_90
    #[arg(long, value_parser = driver::gpus::parse_arch)]
    arch: Arch,
    /// Link a source with the runtime in this folder [default: target/devicertl, built if missing]
    #[arg(long, value_name = "DIR")]
    runtime: Option<PathBuf>,
    /// More flags for the compiler, after -O2, split as a shell would
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    cflags: Vec<String>,
    #[command(flatten)]
    simulation: SimulationArgs,
    /// A C, C++ or Fortran source, or a program
    #[arg(value_name = "SOURCE|PROGRAM")]
    input: PathBuf,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

pub fn run(args: Args, ui: &Ui) -> anyhow::Result<ExitCode> {
    let input = &args.input;
    ensure!(fs_err::metadata(input)?.is_file(), "{} is not a file", input.display());
    let folder = tempfile::tempdir()?;
    let program = match Language::of(input) {
        Some(language) => compile(&args, language, folder.path(), ui)?,
        None if args.runtime.is_some() || !args.cflags.is_empty() => bail!(
            "--runtime and --cflags apply to a source, and {} is not named like one",
            input.display()
        ),
        None => driver::absolute(input)?,
    };

    let mut command = Command::new(program);
    command.args(&args.arguments);
    let options = args.simulation.options(args.arch)?;
    let Run { result, statistics, heap_shortfalls } = simulator::run(command, &options)?;
    heap_shortfalls.iter().for_each(|shortfall| ui.warn(shortfall));
    args.simulation.show(&input.to_string_lossy(), &statistics, ui)?;
    Ok(match result {
        Ok(status) => {
            status.signal().inspect(|_| ui.warn(format_args!("the program ended by {status}")));
            exit_code(status).into()
        }
        Err(error) => {
            ui.error(&error.into());
            ExitCode::from(FAULT_STATUS)
        }
    })
}

/// Builds the source and returns the program. Fortran needs the link stage, and C and C++ go without.
fn compile(args: &Args, language: Language, folder: &Path, ui: &Ui) -> anyhow::Result<PathBuf> {
    let mut flags = vec!["-O2".to_owned()];
    for text in &args.cflags {
        let words = shlex::split(text);
        flags.extend(words.with_context(|| format!("--cflags `{text}` has an open quote"))?);
    }
    flags.push("-lm".into());
    let (compiler, observer) = (Compiler::find(language)?, Observer(&|event| ui.observe(event)));
    let runtime = build::runtime_for(args.arch.family, args.runtime.as_deref(), observer)?;
    let compiler = if language == Language::Fortran && runtime.flang_config().is_file() {
        compiler.with_link_stage(Hook::new(&runtime), &toolchain::own_path()?)?
    } else {
        compiler.with_folder(&runtime, args.arch.family)
    };
    let compiler = compiler.for_arch(args.arch);
    let program = folder.join("program");
    compiler.keeping_ir().build(slice::from_ref(&args.input), &flags, &program, observer)?;
    Ok(program)
}
