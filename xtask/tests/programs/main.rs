//! Builds the kernels, idioms and cases with stock clang and flang and through `cc`, and runs them
//! on the simulator. An AMD build runs as IR under odd seeds, and as machine code under even ones.
//!
//! ```text
//! cargo test --test programs                             three GPUs, -O0 and -O3, two seeds
//! cargo test --test programs -- reduction                those whose names hold the word
//! DEVICERTL_MATRIX=rest cargo test --test programs       what CI runs besides
//! DEVICERTL_MATRIX=quick cargo test --test programs      each program once
//! DEVICERTL_MATRIX=full cargo test --test programs       more seeds and builds, large sizes, five AMD GPUs
//! ```
//!
//! The two ways take turns over the GPUs and levels, so that by default and with `rest` together each
//! program gets both on each vendor; `full` has every combination. `measure::case` lists what a program can ask for.

mod audit;
mod build;
mod compile;
mod matrix;
mod program;
#[path = "../support/mod.rs"]
mod support;

use std::{env, process::ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use snapbox::cmd::Command;

use self::{
    build::{Build, Way},
    compile::compile,
    matrix::Matrix,
    program::Program,
};

/// The simulator finds hangs itself, except in a wait for the host.
const TIME_LIMIT: &str = "300s";
/// What a wave of CDNA can have, for each lane.
const LARGEST_STACK: (&str, &str) = ("LIBOMPTARGET_STACK_SIZE", "131056");

fn main() -> ExitCode {
    let matrix = match env::var("DEVICERTL_MATRIX").as_deref() {
        Err(_) => Matrix::Standard,
        Ok("quick") => Matrix::Quick,
        Ok("rest") => Matrix::Rest,
        Ok("full") => Matrix::Full,
        Ok(other) => {
            eprintln!(
                "DEVICERTL_MATRIX is `{other}`; make it `quick`, `rest` or `full`, or unset it"
            );
            return ExitCode::FAILURE;
        }
    };
    let mut trials = vec![
        Trial::test("wrong_outcomes_are_rejected", program::check_the_judge),
        Trial::test("each_vendor_gets_both_ways", matrix::check_the_spread),
    ];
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
    let refusal = compile(program, build, &executable).err().map(|error| error.to_string());
    if !program.judge_build(refusal.as_deref())? {
        return Ok(());
    }
    if build.has_ir {
        audit::check_recursion(&executable)?;
    }
    for run in &build.runs {
        let mut arguments = vec!["run".into(), format!("--arch={}", build.arch.name)];
        arguments.extend([format!("--seed={}", run.seed), "--check-maps".into()]);
        arguments.extend(run.checks_races.then(|| "--check-races".into()));
        arguments.extend(run.is_machine_code.then(|| "--machine-code".into()));
        let output = Command::new("timeout")
            .envs((program.needs_large_stack && build.way == Way::Stock).then_some(LARGEST_STACK))
            .args([TIME_LIMIT, support::BINARY])
            .args(&arguments)
            .arg(&executable)
            .arg("--")
            .args(run.size.map(|size| size.to_string()))
            .output()?;
        let text = [output.stdout, output.stderr].concat();
        let text = String::from_utf8_lossy(&text);
        program
            .judge(build.arch.family, build.way, output.status.success(), &text)
            .map_err(|reason| format!("{reason} under {run:?}:\n{text}"))?;
    }
    Ok(())
}
