//! The tables of docs/pipeline.md, as Markdown.
//!
//! `cargo bench --profile dev -p xtask --bench pipeline [-- switches|time|scaling|slp]`

mod link_time;
#[path = "../../tests/support/mod.rs"]
mod support;
mod switches;

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use driver::toolchain::Clang;
use report::{Footprint, Report};
use wait4::Wait4;

fn main() {
    let tables = [
        ("time", link_time::against_stock as fn(&Path)),
        ("scaling", link_time::many_kernels),
        ("nested", link_time::nested_kernels),
        ("slp", link_time::compare_chains),
        ("switches", switches::table),
    ];
    let chosen: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, table) in tables {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            println!("\n## {name}\n");
            table(tempfile::tempdir().unwrap().path());
        }
    }
}

fn kernels() -> Vec<PathBuf> {
    let files = fs::read_dir(support::root().join("examples/kernels")).unwrap();
    let mut sources: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    sources.sort();
    sources
}

/// `devicertl COMMAND` with a runtime.
fn tool(command: &str, runtime: &Path) -> Command {
    let mut tool = Command::new(support::BINARY);
    tool.args([command, "--runtime"]).arg(runtime);
    tool
}

/// `cc` at -O3, ready for files.
fn cc(arch: &str) -> Command {
    let mut cc = tool("cc", support::runtime());
    cc.args(["--", "-O3", &format!("--offload-arch={arch}")]);
    cc
}

/// The same with clang's own device link.
fn stock(arch: &str) -> Command {
    let mut clang = Command::new(Clang::find().unwrap().tool("clang").unwrap());
    clang.arg("--config").arg(support::runtime().join("clang.cfg"));
    clang.args(["-O3", "-fopenmp", "-foffload-lto", &format!("--offload-arch={arch}")]);
    clang
}

fn compile_for_device(arch: &str, source: &Path, flags: &[&str], bitcode: &Path) {
    let only_device = ["--offload-device-only", "-emit-llvm", "-c", "-o"];
    cpu_seconds(cc(arch).args(flags).arg(source).args(only_device).arg(bitcode));
}

/// Runs a command that has to succeed, and returns the user and system time of all its processes.
fn cpu_seconds(command: &mut Command) -> f64 {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let messages = io::read_to_string(child.stderr.take().unwrap()).unwrap();
    let done = child.wait4().unwrap();
    assert!(done.status.success(), "{command:?} failed:\n{messages}");
    (done.rusage.utime + done.rusage.stime).as_secs_f64()
}

/// Of a program or an image with one architecture.
fn footprint(file: &Path) -> Footprint {
    let report = Command::new(support::BINARY).args(["report", "--format=json"]).arg(file).output();
    serde_json::from_slice::<Report>(&report.unwrap().stdout).unwrap().images[0].footprint
}

fn heading(columns: &[&str]) {
    println!("| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}
