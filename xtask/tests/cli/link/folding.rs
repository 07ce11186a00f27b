//! The runtime's state and calls fold away in a program of several kernels too.

use snapbox::cmd::Command;

use super::{Project, fixture, llvm_tool};
use crate::support::{devicertl, runtime};

/// The kernels have neither shared memory nor a stack.
fn assert_folds(project: &Project, arch: &str, build: Command, kernels: &[&str]) {
    build.arg(fixture("neighbours.c")).assert().success();
    let report = devicertl().arg("report").arg(project.path("a.out")).assert().success();
    let said = String::from_utf8_lossy(&report.get_output().stdout);
    for kernel in kernels {
        let row = said.lines().find(|line| line.starts_with(&format!("| {kernel}:"))).unwrap();
        let cells = Vec::from_iter(row.split('|').map(str::trim));
        assert_eq!(cells[6..8], ["0", "0"], "{arch}: {said}");
    }
}

#[test]
fn with_stock_clang_if_no_region_nests() {
    for arch in ["gfx90a", "sm_90"] {
        let project = Project::new();
        let clang = llvm_tool("clang").current_dir(project.path("")).arg("--config");
        let clang = clang.arg(runtime().join("clang.cfg")).args(["-O3", "-fopenmp"]);
        assert_folds(
            &project,
            arch,
            clang.arg(format!("--offload-arch={arch}")),
            &["scale", "shift"],
        );
    }
}

#[test]
fn under_cc_beside_a_nested_region() {
    for arch in ["gfx90a", "sm_90"] {
        let project = Project::new();
        assert_folds(&project, arch, project.cc(arch, &[]).arg("-DNESTED"), &["scale"]);
    }
}
