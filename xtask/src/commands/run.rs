//! `run`: runs a program on a simulated GPU.

use std::{
    collections::BTreeSet,
    ffi::OsString,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
    time::Duration,
};

use anyhow::{Context, anyhow, bail, ensure};
use driver::{
    Observer, build,
    compiler::{Compiler, Language},
    gpus,
    link::{self, hook::Hook},
    process::exit_code,
    toolchain,
};
use simulator::{Error, FAULT_STATUS, Run};
use targets::TargetId;

use crate::{options::chosen_runtime, progress, simulation::SimulationArgs, ui::Ui};

const EXAMPLES: &str = "\
The exit status is the program's, or 70 if the simulator stopped it.

Examples:
  devicertl run --arch gfx90a examples/kernels/dot.c
  devicertl run --arch sm_90 --cflags '-O0 -g' --check-races --seed 3 solver.cpp
  devicertl run --stats ./solver -- 65536
  devicertl run --arch gfx1100 -- python3 simulate.py --steps 10";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The GPU to simulate, such as gfx90a, gfx90a:xnack+ or sm_90 [default: the program's only one]
    #[arg(long, value_parser = gpus::parse_target)]
    arch: Option<TargetId>,
    /// Link a source with the runtime in this folder [default: $DEVICERTL_RUNTIME, or else
    /// target/devicertl, built if missing]
    #[arg(long, value_name = "DIR")]
    runtime: Option<PathBuf>,
    /// More flags for the compiler, after -O2, split as a shell would
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    cflags: Vec<String>,
    #[command(flatten)]
    simulation: SimulationArgs,
    /// Let a program pass that runs no device code, as some tests of a suite do
    #[arg(long)]
    allow_host_only: bool,
    /// Say how far the run has come after this long, and then less and less often; 0 for never
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = progress::parse_seconds)]
    progress: Duration,
    /// A C, C++ or Fortran source, or a program here or on PATH [default: the first of ARGS]
    #[arg(value_name = "SOURCE|PROGRAM", required_unless_present = "arguments")]
    input: Option<PathBuf>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

pub fn run(mut args: Args, ui: &Ui) -> anyhow::Result<ExitCode> {
    let observer = Observer(&|event| ui.observe(event));
    let name = args.input.take().unwrap_or_else(|| args.arguments.remove(0).into());
    let (input, folder) = (locate(&name)?, tempfile::tempdir()?);
    let (program, target) = match (Language::of(&input), args.arch) {
        (Some(_), None) => {
            bail!("give --arch, such as gfx90a or sm_90, to build {}", name.display())
        }
        (Some(language), Some(target)) => {
            let program = folder.path().join("program");
            compile(&input, language, target, &program, &args, observer)?;
            (program, target)
        }
        (None, _) if args.runtime.is_some() || !args.cflags.is_empty() => bail!(
            "--runtime and --cflags apply to a source, and {} is not named like one",
            name.display()
        ),
        (None, Some(target)) => (driver::absolute(&input)?, target),
        (None, None) => {
            let program = driver::absolute(&input)?;
            let target = only_target(&name, &gpus::of_program(&program, observer))?;
            (program, target)
        }
    };

    let mut command = Command::new(&program);
    command.args(&args.arguments);
    let options = args.simulation.options(target)?;
    let simulate = || simulator::run(command, &options);
    let Run { result, has_succeeded, statistics, heap_shortfalls } =
        progress::during(args.progress, &options.meter, ui, simulate)?;
    heap_shortfalls.iter().for_each(|shortfall| ui.warn(shortfall));
    args.simulation.show(&name.to_string_lossy(), &statistics, ui)?;
    let error = match result {
        Ok(status) => {
            status.signal().inspect(|_| ui.warn(format_args!("the program ended by {status}")));
            return Ok(exit_code(status).into());
        }
        Err(error @ Error::NeverOffloaded(_)) => {
            match other_targets(target, &gpus::of_program(&program, observer)) {
                Some(mismatch) => mismatch,
                None if args.allow_host_only && has_succeeded => return Ok(ExitCode::SUCCESS),
                None => error.into(),
            }
        }
        Err(error) => error.into(),
    };
    ui.error(&error);
    Ok(FAULT_STATUS.into())
}

/// A file in the working folder comes before one on PATH.
fn locate(name: &Path) -> anyhow::Result<PathBuf> {
    let is_a_word = name.components().count() == 1 && Language::of(name).is_none();
    if is_a_word && !name.is_file() {
        match which::which(name) {
            Ok(found) => return Ok(found),
            Err(_) if name.exists() => {}
            Err(_) => bail!("there is no {} in the working folder or on PATH", name.display()),
        }
    }
    ensure!(
        name.try_exists().unwrap_or(true),
        "there is no {}; check the path, or build it first",
        name.display()
    );
    ensure!(fs_err::metadata(name)?.is_file(), "{} is not a file", name.display());
    Ok(name.into())
}

fn list(targets: &BTreeSet<TargetId>) -> String {
    Vec::from_iter(targets.iter().map(ToString::to_string)).join(", ")
}

fn only_target(name: &Path, targets: &BTreeSet<TargetId>) -> anyhow::Result<TargetId> {
    let name = name.display();
    // A library may name a mode that the program leaves open.
    let fullest = targets.iter().max_by_key(|target| target.settings().count());
    match fullest {
        Some(&target) if targets.iter().all(|other| other.agrees_with(target)) => Ok(target),
        Some(_) => bail!("{name} has code for {}; choose one with --arch", list(targets)),
        None => bail!(
            "{name} has no GPU code to take the architecture from; build it with `--offload-arch`, \
             or give --arch if it starts or loads what has some"
        ),
    }
}

/// The error for a program whose code is all for other GPUs.
fn other_targets(wanted: TargetId, found: &BTreeSet<TargetId>) -> Option<anyhow::Error> {
    let first = found.first().filter(|_| !found.iter().any(|it| it.agrees_with(wanted)))?;
    Some(anyhow!(
        "the program ran no device code on the simulated {wanted}, since it has code only for {}; \
         run it with `--arch {first}`, or build it with `--offload-arch={wanted}`",
        list(found)
    ))
}

/// Fortran needs the link stage, and C and C++ go without.
fn compile(
    source: &Path,
    language: Language,
    target: TargetId,
    program: &Path,
    args: &Args,
    observer: Observer<'_>,
) -> anyhow::Result<()> {
    let mut flags = vec!["-O2".to_owned()];
    for text in &args.cflags {
        let words = shlex::split(text);
        flags.extend(words.with_context(|| format!("--cflags `{text}` has an open quote"))?);
    }
    flags.push("-lm".into());
    let (compiler, family) = (Compiler::find(language)?, target.arch.family);
    link::refuse_unsupported(target.arch)?;
    let chosen = chosen_runtime(args.runtime.as_deref());
    let runtime = build::runtime_for(family, chosen.as_deref(), observer)?;
    if chosen.is_none() {
        runtime.mention_if_stale(observer);
    }
    let compiler = if language == Language::Fortran && runtime.flang_config().is_file() {
        compiler.with_link_stage(Hook::new(&runtime), &toolchain::own_path()?)?
    } else {
        compiler.with_folder(&runtime, family)
    };
    let built =
        compiler.for_arch(target).keeping_ir().build(&[source.into()], &flags, program, observer);
    Ok(built.map(drop).inspect_err(|_| link::mention_needs(target.arch, observer))?)
}
