//! Builds the kernels and cases with stock clang and flang, and runs them on the simulator.
//!
//! ```text
//! cargo test --test programs                             three GPUs, -O0 and -O3, two seeds
//! cargo test --test programs -- reduction                those whose names hold the word
//! DEVICERTL_MATRIX=quick cargo test --test programs      each program once
//! DEVICERTL_MATRIX=full cargo test --test programs       five seeds, large sizes, more builds
//! ```
//!
//! By default a program that sweeps many shapes gets one of the two levels on each GPU.

mod matrix;
mod program;
#[path = "../support/mod.rs"]
mod support;

use std::{env, path::Path, process::ExitCode};

use driver::{Observer, RuntimeDir, flang, toolchain::Clang};
use libtest_mimic::{Arguments, Failed, Trial};
use snapbox::cmd::Command;
use targets::Family;
use xshell::cmd;

use matrix::{Build, Matrix};
use program::Program;

/// The simulator finds hangs itself, except in a wait for the host.
const TIME_LIMIT: &str = "300s";

fn main() -> ExitCode {
    let matrix = match env::var("DEVICERTL_MATRIX").as_deref() {
        Err(_) => Matrix::Standard,
        Ok("quick") => Matrix::Quick,
        Ok("full") => Matrix::Full,
        Ok(other) => {
            eprintln!("DEVICERTL_MATRIX is `{other}`; make it `quick` or `full`, or unset it");
            return ExitCode::FAILURE;
        }
    };
    let mut trials = vec![Trial::test("wrong_outcomes_are_rejected", program::check_the_judge)];
    for (index, program) in Program::all().into_iter().enumerate() {
        for build in matrix.builds(&program, index) {
            let (name, program) = (format!("{}::{build}", program.name), program.clone());
            let is_skipped = program.is_skipped(&build);
            let trial = Trial::test(name, move || build_and_run(&program, &build));
            trials.push(trial.with_ignored_flag(is_skipped));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn build_and_run(program: &Program, build: &Build) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let executable = folder.path().join("program");
    compile(program, build, &executable)?;
    for run in &build.runs {
        let mut arguments = vec!["run".into(), format!("--arch={}", build.arch.name)];
        arguments.push(format!("--seed={}", run.seed));
        arguments.extend(run.checks_races.then(|| "--check-races".into()));
        let output = Command::new("timeout")
            .args([TIME_LIMIT, support::BINARY])
            .args(&arguments)
            .arg(&executable)
            .arg("--")
            .args(run.size.map(|size| size.to_string()))
            .output()?;
        let text = [output.stdout, output.stderr].concat();
        let text = String::from_utf8_lossy(&text);
        program
            .judge(build.arch.family, output.status.success(), &text)
            .map_err(|reason| format!("{reason} under {run:?}:\n{text}"))?;
    }
    Ok(())
}

fn compile(program: &Program, build: &Build, executable: &Path) -> Result<(), Failed> {
    let runtime =
        if build.checks_assumptions { support::debug_runtime() } else { support::runtime() };
    let runtime = RuntimeDir::new(runtime);
    let folder = executable.parent().ok_or("the executable has no folder")?;
    let is_fortran = program.compiler() == "flang";
    let config = if is_fortran { runtime.flang_config() } else { runtime.clang_config() };
    let mut flags: Vec<_> = build.flags.iter().map(|&flag| flag.to_owned()).collect();
    flags.extend_from_slice(&program.flags);

    let embed = match (build.runs.is_empty(), is_fortran) {
        (true, _) => &[],
        (false, true) => simulator::EMBED_LINK_FLAGS,
        (false, false) => &simulator::EMBED_FLAGS,
    };
    let input = if is_fortran && !embed.is_empty() && build.arch.family == Family::Nvptx {
        flang::compile_for_lto(&program.path, build.arch, &flags, folder, Observer(&|_| {}))?
    } else {
        program.path.clone()
    };
    let (shell, compiler) = (flang::shell()?, Clang::find()?.tool(program.compiler())?);
    let (arch, headers) = (build.arch.name, support::root().join("examples/kernels"));
    // Flang leaves a file for each module.
    shell.change_dir(folder);
    let output = cmd!(shell, "{compiler} -fopenmp --offload-arch={arch} --config={config}")
        .args(flags.iter().map(String::as_str).chain(embed.iter().copied()))
        .args([Path::new("-I"), &headers, &input, Path::new("-lm"), Path::new("-o"), executable])
        .ignore_status()
        .output()?;
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}
