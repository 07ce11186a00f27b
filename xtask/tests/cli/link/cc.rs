//! `cc` as build systems use it, and the config file for plain clang.

use std::fs;

use driver::timings::Timings;

use super::{Project, assert_refused, fixture, kernel, llvm_tool, stderr};
use crate::support::devicertl;

#[test]
fn objects_and_a_static_library_link_for_two_families_from_a_response_file() {
    let (project, both) = (Project::new(), "gfx90a,sm_90");
    let sources = [fixture("caller.cpp"), fixture("callee.cpp")];
    project.cc(both, &[]).args(["-Werror", "-c"]).args(sources).assert().success();
    let archive = llvm_tool("llvm-ar").current_dir(project.path(""));
    archive.args(["rc", "libcallee.a", "callee.o"]).assert().success();

    fs::write(project.path("link.rsp"), format!("caller.o -L.\r\n-lcallee --offload-arch={both}"))
        .unwrap();
    project.tool("cc", &[]).args(["--timings", "--", "clang++", "@link.rsp"]).assert().success();
    project.assert_passes("gfx90a");
    project.assert_passes("sm_90");

    let timings = fs::read(project.path("a.out.timings.json")).unwrap();
    let stages = serde_json::from_slice::<Timings>(&timings).unwrap().stages;
    assert_eq!(stages.iter().map(|it| &it.target).collect::<Vec<_>>(), ["gfx90a", "sm_90"]);
    assert!(stages[0].passes.iter().any(|pass| pass.name.contains("SLP")));

    let link = |inputs: &[&str]| project.cc("gfx1100", &[]).args(inputs);
    assert_refused(link(&["caller.o"]), &["caller.o was built for gfx90a and sm_90", "gfx1100"]);
    assert_refused(link(&["-L.", "-lcallee"]), &["libcallee.a(callee.o) was built for"]);
    assert_refused(project.cc(both, &[]).arg("caller.o"), &["`scale(int)`, used by"]);
}

#[test]
fn preprocessing_and_the_compilers_failures_pass_through() {
    let project = Project::new();
    fs::write(project.path("version.c"), "_OPENMP").unwrap();
    let done = project.cc("sm_90", &[]).args(["-Werror", "-E", "version.c"]).assert();
    assert!(String::from_utf8_lossy(&done.success().get_output().stdout).contains("202011"));
    assert_refused(project.cc("sm_90", &[]).arg("missing.c"), &["missing.c"]);
    assert_refused(project.cc("sm_90", &["link.spl=false"]).arg("missing.c"), &["slp"]);
    let no_runtime = devicertl().args(["cc", "--runtime", "nowhere", "--", "missing.c"]);
    assert_refused(no_runtime, &["nowhere", "build-devicertl"]);
}

#[test]
fn the_config_file_gives_plain_clang_the_stage_and_its_settings() {
    let project = Project::new();
    let write = project.tool("cc", &["link.atomic-reductions=false"]);
    write.args(["-v", "--write-config", "link.cfg"]).assert().success();
    let clang = llvm_tool("clang").current_dir(project.path("")).arg("--config=./link.cfg");
    let clang = clang.args(["-O3", "--offload-arch=gfx1100", "-fuse-ld=lld", "-lm"]);
    let log = stderr(&clang.arg(kernel("dot.c")).assert().success());
    assert!(log.contains("link.single-pass") && !log.contains("link.atomic"), "{log}");
    project.assert_passes("gfx1100");
}

#[test]
fn machine_code_for_nvptx_is_linked_beside_bitcode() {
    let project = Project::new();
    let compile = project.cc("sm_90", &[]).args(["-fno-offload-lto", "-c"]);
    compile.arg(fixture("callee.cpp")).assert().success();
    let link = project.cc("sm_90", &[]).arg(fixture("caller.cpp")).arg("callee.o");
    assert!(stderr(&link.assert().success()).contains("is machine code"));
}

#[test]
fn remarks_travel_with_the_program() {
    let project = Project::new();
    let build = project.cc("gfx90a", &[]).arg(kernel("state_machine.c")).arg("-lm");
    assert!(!stderr(&build.assert().success()).contains("[OMP"));
    let report =
        devicertl().args(["report", "--details"]).arg(project.path("a.out")).assert().success();
    assert!(String::from_utf8_lossy(&report.get_output().stdout).contains("OMP1"));
}

#[test]
fn the_link_does_not_repeat_that_a_simd_loop_stays_scalar() {
    let project = Project::new();
    let source = "int printf(const char *, ...);\nint main(int n) {\n#pragma omp target simd\n\
        for (int i = 0; i < n; i++) printf(\"%d\", i);\n}\n";
    fs::write(project.path("loud.c"), source).unwrap();
    let messages = stderr(&project.cc("gfx90a", &[]).arg("loud.c").assert().success());
    let repeats = messages.lines().filter(|it| it.contains("not vectorized"));
    assert_eq!(repeats.filter(|it| !it.contains("-Wpass-failed")).count(), 0, "{messages}");
}
