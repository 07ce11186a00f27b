//! `compare`, on stored files and edited copies of them.

use std::fs;

use snapbox::{cmd::OutputAssert, str};

use super::fixture;
use crate::support::devicertl;

/// Compares a stored file with a copy in which each pair's first text is replaced by its second.
fn compare(name: &str, edits: &[(&str, &str)], args: &[&str]) -> OutputAssert {
    let mut text = fs::read_to_string(fixture(name)).unwrap();
    for (old, new) in edits {
        assert!(text.contains(old), "{old}");
        text = text.replace(old, new);
    }
    let copy = tempfile::NamedTempFile::new().unwrap();
    fs::write(&copy, text).unwrap();
    devicertl().arg("compare").arg(fixture(name)).arg(copy.path()).args(args).assert()
}

#[test]
fn only_a_threshold_fails_the_job() {
    let worse = [(r#""registers": 40"#, r#""registers": 44"#), (r#""line": 12"#, r#""line": 15"#)];
    compare("report-1.json", &worse, &[]).success();
    compare("report-1.json", &worse, &["--threshold=10%"]).success();
    compare("report-1.json", &worse, &["--threshold=0,registers=4"]).success();
    compare("report-1.json", &worse, &["--threshold=5%"]).code(3).stdout_eq(str![[r#"
| subject         | figure    | before | after | change | threshold |
|-----------------|-----------|--------|-------|--------|-----------|
| gfx90a relax:15 | registers |     40 |    44 | +10.0% |  EXCEEDED |

Compared: 2. Figures changed: 1. Over a threshold: 1.

"#]]);
}

#[test]
fn a_kernel_that_turns_generic_is_a_regression() {
    let generic = [(r#""spmd""#, r#""generic""#)];
    let done = compare("report-1.json", &generic, &["--threshold=50%", "--format=json"]).code(3);
    let json: serde_json::Value = serde_json::from_slice(&done.get_output().stdout).unwrap();
    assert_eq!(json["changes"][0]["figure"], "generic_mode");
}

#[test]
fn a_fortran_name_that_was_stored_mangled_is_the_same_kernel() {
    compare("report-1.json", &[(r#""relax""#, r#""_QPrelax""#)], &[])
        .stdout_eq("Compared: 2. Figures changed: 0. Over a threshold: 0.\n");
}

#[test]
fn kernels_on_one_side_are_listed() {
    compare("report-1.json", &[("relax", "smooth")], &["--threshold=0"]).success().stdout_eq(str![
        [r#"
Only in the first:
  gfx90a relax:12

Only in the second:
  gfx90a smooth:12

Compared: 1. Figures changed: 0. Over a threshold: 0.

"#]
    ]);
}

#[test]
fn timings_are_compared_by_stage_and_by_pass() {
    let slower_pass = [("0.125", "0.25")];
    compare("timings-1.json", &slower_pass, &["--threshold=10%"]).success().stdout_eq(
        "...\n| amdgpu optimize InstCombinePass | pass_seconds |[..]| +100.0% |[..]\n...",
    );
    compare("timings-1.json", &slower_pass, &["--threshold=pass_seconds=0.1"]).code(3);
    compare("timings-1.json", &[("0.5", "0.6")], &["--threshold=10%"]).code(3);
}

#[test]
fn benchmark_runs_are_compared_by_program() {
    compare("bench-1.json", &[("4999", "6000")], &["--threshold=5%"])
        .code(3)
        .stdout_eq("...\n| dot sm_90 stock | warp_instructions |[..]EXCEEDED |\n...");
}

#[test]
fn a_comparison_that_could_not_fail_is_an_error() {
    compare("report-1.json", &[("gfx90a", "gfx942")], &[])
        .code(1)
        .stderr_eq("[..]no kernel, target or stage in common[..]\n");
    compare("report-1.json", &[], &["--threshold=seconds=1"])
        .code(1)
        .stderr_eq("[..]nothing has the figure `seconds`[..]\n");
    compare("report-1.json", &[], &["--threshold=register=1"])
        .code(2)
        .stderr_eq("[..]the nearest is `registers`\n...");
    let unlike = devicertl().arg("compare").args(["report-1.json", "timings-1.json"].map(fixture));
    unlike
        .assert()
        .code(1)
        .stderr_eq("[..]the first is a program and the second is a list of timings[..]\n");
}
