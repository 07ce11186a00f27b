//! Limits of a real GPU, and of its host, that the simulator shows.

use snapbox::cmd::OutputAssert;

use super::{Project, fixture, stderr};
use crate::support::{devicertl, root};

fn run(project: &Project, arch: &str, arguments: [&str; 2]) -> OutputAssert {
    let run = devicertl().args(["run", "--arch", arch]).arg(project.path("a.out"));
    run.arg("--").args(arguments).assert().success()
}

#[test]
fn a_heap_that_a_full_gpu_would_exhaust_gets_a_warning() {
    let project = Project::new();
    project.cc("sm_90", &[]).arg(fixture("limits.c")).assert().success();
    let said = stderr(&run(&project, "sm_90", ["heap", "2032"]));
    for words in ["could run out of heap", "runtime.heap-bytes="] {
        assert!(said.contains(words), "{said}");
    }
    run(&project, "sm_90", ["heap", "496"]).stderr_eq("");
    run(&project, "sm_90", ["few-teams", "1000000"]).stderr_eq("");
}

#[test]
fn subnormals_are_flushed_where_the_hardware_does() {
    for (arch, mode, expected) in [
        ("sm_90", "ieee", "atomic 0, product 2\n"),
        ("gfx90a", "ieee", "atomic 1, product 2\n"),
        ("sm_90", "preserve-sign", "atomic 0, product 0\n"),
    ] {
        let (project, mode) = (Project::new(), format!("-fdenormal-fp-math={mode}"));
        let build = project.cc(arch, &[]).arg(fixture("limits.c"));
        build.args(["-Xarch_device", &mode]).assert().success();
        run(&project, arch, ["subnormal", "2"]).stdout_eq(expected);
    }
}

#[test]
fn a_wait_for_a_host_that_serves_another_image_ends_in_a_trap() {
    let project = Project::new();
    let (source, library) =
        ("examples/cases/companions/printing_library.c", project.path("libp.so"));
    let build = project.cc("gfx90a", &[]).arg(root().join(source)).args(["-fPIC", "-shared", "-o"]);
    build.arg(&library).assert().success();
    project.cc("gfx90a", &[]).arg(fixture("prints_too.c")).arg(library).assert().success();
    let said = stderr(&project.simulate("gfx90a").code(70));
    assert!(said.contains("trap") && said.contains("the host does not answer"), "{said}");
}
