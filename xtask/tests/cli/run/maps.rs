//! `run --check-maps`, and the names that faults give to variables.

use super::{FAULT, Outcome, devicertl, fixture, marked, program_with, run, runtime};

/// One family unoptimized and the other optimized, since they load structures in different ways.
const BUILDS: [(&str, &str); 2] = [("gfx90a", "-O2"), ("sm_90", "-O0")];
const UNSET: &str = "error: use of unset device memory";
const STALE: &str = "error: stale device copy";

fn case((arch, level): (&'static str, &'static str), name: &str, flags: &[&str]) -> Outcome {
    let program = program_with("maps.c", arch, [level, "-g"]);
    Outcome::of(run(arch).args(flags).arg(program).args(["--", name]))
}

#[track_caller]
fn stopped(name: &str, phrases: &[&str]) {
    let place = format!("maps.c:{}:", marked("maps.c", name).unwrap());
    for build in BUILDS {
        case(build, name, &["--check-maps"]).says(FAULT, &[phrases, &[&place]].concat());
    }
}

#[test]
fn unset_memory_is_stopped_with_its_variable_line_and_clause() {
    stopped("from", &[UNSET, "of `sums` (40000 bytes)", "use `map(tofrom: sums)`"]);
    stopped("from-doubled", &[UNSET]);
    stopped("from-atomic", &[UNSET, "atomic update", "use `map(tofrom: x)`"]);
    stopped("from-reduction", &[UNSET, "use `map(tofrom: total)`"]);
    stopped(
        "alloc-copied",
        &[UNSET, "`map(alloc: p[0:5000])` at ", "`target update to(p[0:5000])`"],
    );
    stopped("short-update", &[UNSET, "offset 19996 of `x`", "covers this part too"]);
    stopped("explicit", &[UNSET, "`omp_target_memcpy`"]);
    stopped("member", &[UNSET, "only some members"]);
    stopped("passed-on", &[UNSET, "of `second`"]);
    stopped("pair", &[UNSET, "of `pairs`"]);
    stopped(
        "boundary",
        &[UNSET, "offset 0 of `sums`", "the host got it", "use `map(tofrom: sums)`"],
    );
    stopped("device-copy", &[UNSET, "offset 28 of", "it is a copy of unset memory"]);
    case(BUILDS[0], "from", &[]).says(0, &[]);
}

#[test]
fn a_copy_that_the_host_has_changed_is_stopped() {
    let sent = format!("maps.c:{}; add `target update to(x)`", marked("maps.c", "sent").unwrap());
    stopped("stale", &[STALE, "offset 19996 of `x`", &sent]);
    stopped("stale-after-kernel", &[STALE, "offset 36 of `p[0:5000]`"]);
    stopped("stale-variable", &[STALE, "since the program started", "`target update to(scale)`"]);
    stopped("swapped", &[STALE, "of `grid`"]);
    stopped("mapper", &[STALE, "offset 12 of `list.items[0:list.count]`"]);
    case(BUILDS[0], "stale", &[]).says(0, &[]);
}

#[test]
fn padding_and_sound_changes_by_the_host_are_no_fault() {
    for build in BUILDS {
        let outcome = case(build, "correct", &["--check-maps"]);
        assert!(outcome.stdout == "PASS\n" && outcome.status == 0, "{outcome:#?}");
    }
}

#[test]
fn machine_code_is_checked_too() {
    let case = |name| case(BUILDS[0], name, &["--check-maps", "--machine-code"]);
    case("from").says(FAULT, &[UNSET, "use `map(tofrom: sums)`"]);
    case("stale").says(FAULT, &[STALE, "offset 19996 of `x`"]);
    assert_eq!(case("correct").stdout, "PASS\n");
}

#[test]
fn a_stray_access_names_its_pointer_or_local_variable() {
    stopped("unmapped", &["needs a map clause", "add `map(tofrom: q[0:N])`"]);
    stopped("unmapped-member", &["the pointer at offset 16 of `grid` still points to the host"]);
    stopped("local", &["private access: write of 4 bytes at offset 40 of `local` (40 bytes)"]);
}

#[test]
fn fortran_is_checked_too() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("maps");
    let flags = ["--", "flang-22", "-O2", "-g", "--offload-arch=gfx90a", "-o"];
    let build = devicertl().args(["cc", "--runtime"]).arg(runtime()).args(flags);
    build.args([&program, &fixture("maps.f90")]).assert().success();
    let case =
        |name| Outcome::of(run("gfx90a").arg("--check-maps").arg(&program).args(["--", name]));
    let place = |name| format!("maps.f90:{}:", marked("maps.f90", name).unwrap());
    assert_eq!(case("none").stdout, "PASS\n");
    case("stale")
        .says(FAULT, &[STALE, "offset 24 of `field`", "maps.f90:10; add", &place("stale")]);
    case("from").says(FAULT, &[UNSET, "use `map(tofrom: sums)`", &place("from")]);
}

#[test]
fn a_check_that_cannot_see_the_clauses_says_so() {
    let program = program_with("maps.c", "gfx90a", ["-O2", "-g"]);
    let command = run("gfx90a").args(["--check-maps", "/usr/bin/env", "--", "-u", "LD_PRELOAD"]);
    Outcome::of(command.arg(program).arg("from")).says(FAULT, &["without the `LD_PRELOAD`"]);
}
