//! The link stage's rewrites: where each applies, and that programs still give right answers.

use super::{Project, fixture, kernel, stderr};

/// Builds a fixture as `a.out`, and counts the places where the rewrite `setting` was made.
fn build(
    project: &Project,
    arch: &str,
    source: &str,
    level: &str,
    settings: &[&str],
) -> impl Fn(&str) -> usize + use<> {
    let cc = project.cc(arch, settings).arg(fixture(source)).args([level, "-lm"]);
    let log = stderr(&cc.assert().success());
    move |setting| log.matches(&format!("link.{setting} in ")).count()
}

#[test]
fn only_loops_without_a_dist_schedule_become_one_pass() {
    let project = Project::new();
    for (arch, level) in [("gfx90a", "-O3"), ("sm_90", "-O3"), ("gfx1100", "-O0")] {
        let count = build(&project, arch, "schedules.c", level, &[]);
        assert_eq!(count("single-pass-distribute"), 4, "{arch} {level}");
        project.assert_passes(arch);
    }
}

#[test]
fn scalar_reductions_are_right_in_teams_of_any_size() {
    let project = Project::new();
    for arch in ["gfx90a", "sm_90"] {
        let count = build(&project, arch, "reductions.c", "-O3", &[]);
        assert_eq!((count("unrolled-reductions"), count("atomic-reductions")), (3, 2), "{arch}");
        project.assert_passes(arch);
    }
}

#[test]
fn each_rewrite_of_a_reduction_saves_instructions() {
    let project = Project::new();
    let size = |settings: &[&str]| {
        project.cc("gfx90a", settings).arg(kernel("dot.c")).arg("-lm").assert().success();
        project.statistics("gfx90a", 300_000)["warp_instructions"].as_u64().unwrap()
    };
    let with_all = size(&[]);
    for setting in
        ["single-pass-distribute", "unrolled-reductions", "atomic-reductions", "direct-regions"]
    {
        assert!(size(&[&format!("link.{setting}=false")]) > with_all, "{setting}");
    }
}

#[test]
fn lanes_of_a_wave_take_turns_at_a_lock() {
    let project = Project::new();
    for (arch, level) in [("gfx90a", "-O3"), ("gfx1100", "-O0")] {
        assert!(build(&project, arch, "locks.cpp", level, &[])("lock-turns") >= 4);
        project.assert_passes(arch);
    }
    assert_eq!(
        build(&project, "gfx90a", "locks.cpp", "-O3", &["link.lock-turns=false"])("lock-turns"),
        0
    );
    assert!(stderr(&project.simulate("gfx90a").failure()).contains("trap"));
}

#[test]
fn fortran_critical_takes_turns() {
    let project = Project::new();
    assert!(build(&project, "gfx90a", "critical.f90", "-O2", &[])("lock-turns") > 0);
    project.assert_passes("gfx90a");
}

#[test]
fn copyprivate_has_no_limit_once_the_size_is_known() {
    let project = Project::new();
    for (arch, level) in [("gfx90a", "-O3"), ("sm_90", "-O0")] {
        assert!(build(&project, arch, "copyprivate.c", level, &[])("copyprivate-sizes") > 0);
        project.assert_passes(arch);
    }
    let off = ["link.copyprivate-sizes=false"];
    assert_eq!(build(&project, "gfx90a", "copyprivate.c", "-O3", &off)("copyprivate-sizes"), 0);
    project.simulate("gfx90a").failure();
}

#[test]
fn cc_and_report_say_why_a_rewrite_does_not_apply() {
    let project = Project::new();
    let build = project.cc("gfx90a", &[]).arg(fixture("schedules.c")).arg("-lm").assert().success();
    let report = crate::support::devicertl()
        .args(["report", "--details"])
        .arg(project.path("a.out"))
        .assert()
        .success();
    let reason = r"single-pass-distribute, explicit_small_chunks:\d+, the loop has a dist_schedule";
    let said = stderr(&build);
    assert!(regex_lite::Regex::new(reason).unwrap().is_match(&said), "{said}");
    report.stdout_eq(snapbox::str![[r#"
...
Remarks on explicit_small_chunks:25:
  single-pass-distribute missed: the loop has a dist_schedule clause
...
"#]]);
}

#[test]
fn clang_still_runs_the_passes_that_a_flag_asks_for() {
    let project = Project::new();
    let is_deferred = |flags| {
        let bitcode = project.device_bitcode("gfx90a", &kernel("saxpy.c"), flags);
        let text = super::llvm_tool("llvm-dis").arg(bitcode).args(["-o", "-"]).assert().success();
        String::from_utf8_lossy(&text.get_output().stdout).contains("devicertl-deferred")
    };
    assert!(is_deferred(&[]) && !is_deferred(&["-finstrument-functions"]));
}
