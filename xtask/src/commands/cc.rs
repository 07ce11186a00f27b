//! `cc`: clang, clang++ or flang, with this runtime and the link stage.

use std::{
    env,
    ffi::OsString,
    os::unix::process::ExitStatusExt,
    path::{self, Path, PathBuf},
    process::{Command, ExitCode, ExitStatus},
};

use anyhow::Context;
use driver::{
    RuntimeDir,
    link::hook::{Frontend, Hook},
    toolchain::{Clang, Vendors},
};

use crate::{cli::PipelineArgs, ui::Ui};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  devicertl cc -- -O3 --offload-arch=gfx90a,sm_90 dot.c -lm -o dot
  devicertl cc --set link.slp=false -- clang++ --offload-arch=gfx90a main.o libsolver.a -o solve
  devicertl cc --write-config link.cfg && clang --config=./link.cfg -O3 --offload-arch=sm_90 dot.c")]
pub struct Args {
    /// The runtime's folder [default: target/devicertl]
    #[arg(long, value_name = "DIR")]
    runtime: Option<PathBuf>,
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
    let (compiler, llvm_bin, arguments) = choose_compiler(&args.arguments)?;
    let is_flang = compiler.file_name().is_some_and(|it| it.to_string_lossy().contains("flang"));
    let frontend = if is_flang { Frontend::Flang } else { Frontend::Clang };
    // Read here so that a mistake is shown once, before anything is compiled.
    args.pipeline.plan()?;
    let hook = Hook {
        runtime: RuntimeDir::or_default(args.runtime.as_deref())?.path().into(),
        llvm_bin,
        pipeline: args.pipeline.pipeline.map(path::absolute).transpose()?,
        overrides: args.pipeline.overrides,
        timings: args.timings,
        verbose: ui.is_verbose(),
        json_messages: ui.is_json(),
    };

    if let Some(config) = args.write_config {
        anyhow::ensure!(arguments.is_empty(), "--write-config takes only a compiler after `--`");
        hook.write(&config, frontend)?;
        let (compiler, config) = (compiler.display(), path::absolute(config)?);
        ui.status("Wrote", format_args!("{0}; use `{compiler} --config={0}`", config.display()));
        return Ok(ExitCode::SUCCESS);
    }

    let folder = tempfile::TempDir::with_prefix("devicertl-").context("cannot create a folder")?;
    let config = folder.path().join("link.cfg");
    hook.write(&config, frontend)?;
    let mut command = Command::new(&compiler);
    command.arg("--config").arg(config).args(arguments);
    if is_flang && let Some(cuda) = Vendors::find().cuda {
        // flang has no --cuda-path, and finds CUDA only by a ptxas on the path.
        let path = env::var_os("PATH").unwrap_or_default();
        command.env("PATH", env::join_paths(env::split_paths(&path).chain([cuda.join("bin")]))?);
    }
    ui.command(format_args!("{command:?}"));
    let status = command.status().with_context(|| format!("cannot run {}", compiler.display()))?;
    Ok(exit_code(status))
}

/// The compiler, the folder of its tools, and the arguments for it.
fn choose_compiler(arguments: &[OsString]) -> anyhow::Result<(PathBuf, PathBuf, &[OsString])> {
    let named = arguments.first().map(Path::new).and_then(|path| Some((path, family_of(path)?)));
    match named {
        Some((path, family)) if path != family => {
            let clang =
                Clang::at(path).with_context(|| format!("cannot run {}", path.display()))??;
            Ok((path.into(), clang.bin, &arguments[1..]))
        }
        _ => {
            let clang = Clang::find()?;
            let family = named.map_or_else(|| compiler_for(arguments), |(_, family)| family);
            Ok((clang.tool(family)?, clang.bin, &arguments[usize::from(named.is_some())..]))
        }
    }
}

/// The compiler that `path` names, as `/usr/bin/clang++-22` names `clang++`.
fn family_of(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?.to_str()?.trim_end_matches(|it: char| it.is_ascii_digit());
    let name = name.trim_end_matches('-').trim_end_matches("-new");
    ["clang", "clang++", "flang"].into_iter().find(|family| name == *family)
}

fn compiler_for(arguments: &[OsString]) -> &'static str {
    const NAME_NO_SOURCE: [&str; 5] = ["-o", "-MF", "-MT", "-MQ", "-include"];
    let (mut files, mut words) = (Vec::new(), arguments.iter());
    while let Some(word) = words.next() {
        if NAME_NO_SOURCE.iter().any(|option| word == option) {
            words.next();
        } else if !word.as_encoded_bytes().starts_with(b"-") {
            files.push(word);
        }
    }
    let has_source = |extensions: &[&str]| {
        let mut found = files.iter().filter_map(|file| Path::new(file).extension()?.to_str());
        found.any(|extension| extensions.contains(&extension))
    };
    if has_source(&["f", "f90", "f95", "f03", "f08", "for", "F", "F90", "F95", "F03", "F08", "FOR"])
    {
        "flang"
    } else if has_source(&["cpp", "cc", "cxx", "c++", "C", "CPP", "ii"]) {
        "clang++"
    } else {
        "clang"
    }
}

/// A child's status as ours, with a signal as a shell reports it.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    let code = status.code().or_else(|| status.signal().map(|signal| 128 + signal));
    ExitCode::from(code.unwrap_or(1) as u8)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_sources_choose_the_compiler() {
        let chosen =
            |line: &str| super::compiler_for(&line.split(' ').map(Into::into).collect::<Vec<_>>());
        assert_eq!(chosen("a.c -o a.cc -DX=y.f90"), "clang");
        assert_eq!(chosen("-o a a.cpp b.o"), "clang++");
        assert_eq!(chosen("-c a.F90"), "flang");
    }
}
