//! Builds of the Rust runtime itself. They share the user's cache, which has `core`.

use std::{fs, path::Path, process::Command};

use driver::toolchain::Clang;

use super::{Project, assert_has, contents, succeed, whole_manifest};
use crate::support;

/// Enough for a runtime that works, in a fraction of the time.
const QUICK: [&str; 4] = ["--set", "optimize.opt-level=1", "--set", "optimize.attributor=false"];

/// A folder that the tool takes for a checkout of its own.
fn copy_of_checkout() -> Project {
    let project = Project::answer();
    for part in ["devicertl", "crates/abi", "targets"] {
        for (name, bytes) in contents(&support::root().join(part)) {
            project.write(Path::new(part).join(name).to_str().unwrap(), bytes);
        }
    }
    project
}

fn build_in(folder: &Path, target: &str) -> Command {
    let mut command = Command::new(support::BINARY);
    command.current_dir(folder).args(["build", "--out-dir", "out", "--target", target]).args(QUICK);
    command
}

#[test]
fn builds_in_two_folders_give_the_same_bytes() {
    let checkouts = [copy_of_checkout(), copy_of_checkout()];
    let manifests = checkouts.each_ref().map(|checkout| {
        // Timing a build keeps it from the cache.
        assert_has(&succeed(build_in(&checkout.path(""), "nvptx").arg("--timings")), &["rustc"]);
        checkout.manifest()
    });
    assert_eq!(manifests[0], manifests[1]);
}

#[test]
fn an_edit_in_a_checkout_is_what_gets_compiled() {
    let checkout = copy_of_checkout();
    let root = "devicertl/src/lib.rs";
    let check =
        r#"const _: () = assert!(option_env!("DEVICERTL_SCRATCHPAD_BYTES").unwrap().len() != 5);"#;
    checkout.write(root, format!("{}{check}", checkout.read(root)));
    let mut build = build_in(&checkout.path(""), "amdgpu");
    let refusal = super::fail(build.args(["--set", "runtime.scratchpad-bytes=16384"]));
    assert_has(&refusal, &["rustc failed", "--> devicertl/src/lib.rs:", "assertion failed"]);
}

#[test]
fn a_source_replaces_an_entry_point() {
    let project = Project::answer();
    project.write("mine.cpp", r#"extern "C" int omp_get_num_procs() { return 4711; }"#);
    project.write(
        "program.c",
        r#"#include <omp.h>
           #include <stdio.h>
           int main(void) {
             int procs = 0;
           #pragma omp target map(from : procs)
             procs = omp_get_num_procs();
             printf("%d\n", procs);
           }"#,
    );
    succeed(build_in(&project.path(""), "amdgpu").args(["--source", "mine.cpp"]));
    let run = support::devicertl().current_dir(project.path(""));
    run.args(["run", "--arch", "gfx90a", "--runtime", "out", "program.c"])
        .assert()
        .stdout_eq("4711\n");
}

#[test]
fn a_moved_folder_serves_stock_clang() {
    let project = Project::answer();
    for (name, bytes) in contents(support::runtime()) {
        project.write(Path::new("moved, to here").join(name).to_str().unwrap(), bytes);
    }
    whole_manifest(&project.path("moved, to here"));
    // A generic-mode kernel, which calls entry points that only OpenMPOpt asks for.
    let source = support::root().join("examples/kernels/state_machine.c");
    for flags in [
        "--offload-arch=gfx90a -O0 -g",
        "--offload-arch=sm_90 -O3",
        "--offload-arch=sm_90 -O3 -foffload-lto",
    ] {
        let mut clang = Command::new(Clang::find().unwrap().tool("clang").unwrap());
        clang.args(flags.split(' ')).arg("--config").arg(project.path("moved, to here/clang.cfg"));
        let messages = succeed(
            clang.arg(&source).args(["-fopenmp", "-lm", "-o"]).arg(project.path("program")),
        );
        assert_eq!(messages, "", "{flags}");
        fs::remove_file(project.path("program")).unwrap();
    }
}
