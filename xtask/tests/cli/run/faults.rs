//! The faults that stop a kernel, and their reports.

use std::collections::HashSet;

use super::{FAMILIES, FAULT, case, marked};

/// Checks a planted fault's report, and that it has the line which the source marks, if any.
#[track_caller]
fn planted(arch: &'static str, name: &str, phrases: &[&str]) {
    let place =
        marked("faults.c", name).map(|line| format!("faults.c:{line}:")).unwrap_or_default();
    case("faults.c", arch, name, &["--budget=3000000"]).says(FAULT, &[phrases, &[&place]].concat());
}

#[test]
fn a_fault_names_its_kernel_team_warp_lanes_and_line() {
    let kernel = "kernel __omp_offloading_";
    planted("gfx90a", "trap", &["error: trap", kernel, "team 2, warp 1, lanes 5-7"]);
    planted("sm_90", "trap", &["error: trap", kernel, "team 2, warp 2, lanes 5-7"]);
}

#[test]
fn a_fault_gives_each_place_once() {
    for name in ["trap", "stack-overflow"] {
        let stderr = case("faults.c", "gfx90a", name, &[]).stderr;
        let places =
            stderr.lines().filter_map(|line| line.strip_prefix("    at ")?.split(" in ").next());
        let places = Vec::from_iter(places);
        assert!(
            places.len() > 1 && HashSet::<&&str>::from_iter(&places).len() == places.len(),
            "{stderr}"
        );
    }
}

#[test]
fn faults_of_control_are_reported() {
    for arch in FAMILIES {
        planted(arch, "assumption", &["error: false assumption", "lane 7"]);
        planted(arch, "unreachable", &["error: unreachable code reached"]);
        planted(arch, "bad-call", &["error: invalid call: 0x80"]);
        planted(arch, "stack-overflow", &["error: stack overflow"]);
        planted(arch, "launch", &["error: invalid launch", "1048576 bytes"]);
    }
    planted("gfx90a", "unsupported", &["error: unsupported", "`llvm.amdgcn.s.dcache.inv`"]);
    planted("sm_90", "unsupported", &["error: unsupported", "pmevent 1;"]);
}

#[test]
fn hangs_and_broken_barriers_are_reported() {
    for arch in FAMILIES {
        planted(arch, "livelock", &["error: livelock"]);
        planted(arch, "livelock-with-barrier", &["error: livelock"]);
        planted(arch, "budget", &["error: instruction budget spent", "--budget"]);
        planted(arch, "barrier-after-exit", &["error: aligned barrier", "64 have exited"]);
        planted(arch, "two-barriers", &["error: aligned barrier", "64 of 128 threads"]);
        case("faults.c", arch, "teams-meet", &[]).says(0, &[]);
    }
    planted("sm_90", "deadlock", &["error: deadlock", "barrier 1 for 64", "barrier 2 for 64"]);
    planted("sm_90", "ragged-barrier", &["error: invalid barrier", "33 threads"]);
}

#[test]
fn lanes_run_in_lockstep_except_from_sm_70_on() {
    let phrases = ["error: livelock", "lanes 1-31", "lane 0: behind"];
    planted("gfx90a", "lock-in-one-warp", &phrases);
    case("lockstep.c", "sm_60", "lock", &[]).says(FAULT, &phrases);
    case("lockstep.c", "sm_60", "warp-barrier", &[]).says(0, &[]);
    case("faults.c", "sm_90", "lock-in-one-warp", &[]).says(0, &[]);
}

#[test]
fn stray_accesses_are_reported() {
    let global = "error: out-of-bounds global access";
    for arch in FAMILIES {
        planted(arch, "global", &[global, "write of 4 bytes at offset 512 of `data` (512 bytes)"]);
        planted(arch, "shared", &["error: out-of-bounds shared access", "offset 512"]);
        planted(arch, "private", &["error: out-of-bounds private access", "lane 4"]);
        planted(arch, "host-pointer", &[global, "needs a map clause", "`host` points to host"]);
        planted(arch, "constant", &["error: write to a constant", "offset 0 of `table`"]);
        planted(arch, "freed-by-host", &["error: use after free", "offset 12"]);
        planted(arch, "copy-too-long", &[global, "host copy of 68 bytes"]);
        planted(arch, "freed-on-device", &["error: use after free", "offset 12 of a heap block"]);
        planted(arch, "past-heap-block", &[global, "offset 20 of a heap block (20 bytes)"]);
        planted(arch, "before-heap-block", &[global, "offset -4 of a heap block"]);
        planted(arch, "freed-twice", &["error: invalid free"]);
    }
}

#[test]
fn output_before_a_trap_and_the_exit_status_reach_the_user() {
    for arch in FAMILIES {
        let outcome = case("faults.c", arch, "last-words", &[]);
        outcome.says(FAULT, &["error: trap"]);
        assert_eq!(outcome.stdout, "last words: 128\n");
        case("faults.c", arch, "status", &[]).says(42, &[]);
    }
}
