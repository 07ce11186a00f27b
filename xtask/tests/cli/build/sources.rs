//! The user's own sources.

use std::fs;

use targets::Family;

use super::{ANSWER, Project, assert_has, succeed, whole_manifest};
use crate::support;

#[test]
fn every_language_joins_the_runtime_with_its_defines() {
    let project = Project::answer();
    project.build("");
    fs::copy(project.path("out/amdgcn-amd-amdhsa/libomptarget-amdgpu.bc"), project.path("a.bc"))
        .unwrap();
    project.write("runtime.ll", ANSWER.replace("answer", "from_ir"));
    project
        .write("sub dir/c.c", "int from_ir(void); int from_c(void) { return from_ir() + STEP; }");
    project.write(
        "sub dir/cxx.CPP",
        r#"static_assert(__cplusplus == 201703L);
           extern "C" int from_c();
           int helper() { return from_c() * 2; }
           extern "C" int from_cxx() { return helper(); }"#,
    );
    project.write(
        "sub dir/pipeline.toml",
        r#"runtime = { builtin = false, sources = ["c.c", "cxx.CPP", "../runtime.ll"], defines = ["STEP=8"], exports = ["from_cxx", "answer"] }"#,
    );
    let mut build = std::process::Command::new(support::BINARY);
    build.current_dir(project.path("")).env("DEVICERTL_CACHE_DIR", project.path("cache"));
    build.args(["build", "--pipeline", "sub dir/pipeline.toml", "--source", "a.bc"]);
    succeed(build.args(["--target", "amdgpu", "--out-dir", "out", "--save-temps"]));
    assert_eq!(project.manifest().targets[&Family::Amdgpu].exports, ["answer", "from_cxx"]);
    let ir = project.ir("export");
    assert_has(&ir, &["define hidden", "ret i32 100"]);
    assert!(!ir.contains("helper") && !ir.contains("Prüfling"), "{ir}");
}

#[test]
fn a_module_for_one_family_is_left_out_of_the_other() {
    let project = Project::answer();
    let ir = ANSWER.replace("answer", "omp_get_num_procs");
    project.write("nvptx.ll", format!("target triple = \"nvptx64-nvidia-cuda\"\n{ir}"));
    let messages = succeed(&mut project.command("--source nvptx.ll"));
    assert_has(&messages, &["amdgpu: nvptx.ll is for the other family"]);
    let targets = project.manifest().targets;
    assert_eq!(targets[&Family::Amdgpu].exports, ["answer"]);
    assert_eq!(targets[&Family::Nvptx].exports, ["answer", "omp_get_num_procs"]);
}

#[test]
fn sources_that_export_nothing_get_a_warning() {
    assert_has(&Project::new(ANSWER, "").build(""), &["warning", "`runtime.exports`"]);
}

#[test]
fn an_entry_point_has_to_keep_its_signature() {
    let project = Project::answer();
    project.write("mine.c", "long omp_get_num_procs(void) { return 1; }");
    assert_has(&project.refusal("--source mine.c"), &["wrong signature for `omp_get_num_procs`"]);
}

#[test]
fn the_cxx_example_is_a_whole_runtime() {
    let folder =
        support::build("cxx-runtime", &["--pipeline", "examples/cxx-runtime/pipeline.toml"]);
    assert!(!whole_manifest(&folder).tools.contains_key("rustc"));
    for arch in ["gfx90a", "sm_90"] {
        let run = support::devicertl().args(["run", "--arch", arch, "--runtime"]).arg(&folder);
        run.arg("examples/kernels/saxpy.c").assert().success().stdout_eq("PASS\n");
    }
}
