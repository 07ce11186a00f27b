//! `run --check-races`, and the seeds that vary the schedule.

use std::{collections::HashSet, fs};

use driver::{RuntimeDir, toolchain::Clang};
use snapbox::cmd::Command;
use targets::Family;

use super::{FAMILIES, FAULT, Outcome, case, run, runtime};

#[test]
fn sound_synchronization_is_no_race() {
    let cases = "fences orderings fence-and-ordering last-team team-atomics same-value \
                 neighbouring-bytes barrier warp-barrier one-kernel-after-another overlapping-kernels";
    for (arch, name) in
        FAMILIES.iter().flat_map(|arch| cases.split(' ').map(move |name| (arch, name)))
    {
        let outcome = case("races.c", arch, name, &["--check-races", "--seed=1"]);
        assert!(outcome.status == 0, "{name} on {arch}: {outcome:#?}");
    }
}

#[test]
fn each_missing_part_is_a_race() {
    let cases = "no-release no-acquire narrow-release narrow-acquire write-after-release \
                 last-team-without-barrier team-atomics-across-teams lanes-of-one-warp \
                 read-then-write no-barrier warp-barrier-across-warps overlapping-writes";
    for (arch, name) in
        FAMILIES.iter().flat_map(|arch| cases.split(' ').map(move |name| (arch, name)))
    {
        let Outcome { status, stderr, .. } = case("races.c", arch, name, &["--check-races"]);
        let has_both_sides =
            stderr.matches("\n  kernel ").count() == 2 && stderr.contains("races.c:");
        assert!(
            status == FAULT && stderr.contains("error: data race") && has_both_sides,
            "{name} on {arch}: {stderr}"
        );
    }
    case("races.c", "sm_90", "no-release", &[]).says(0, &[]);
}

/// A copy of the runtime for one family, less the lines of its IR that hold some text.
fn runtime_without(family: Family, text: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let (original, copy) = (RuntimeDir::new(runtime()), RuntimeDir::new(folder.path()));
    let tool = |name| Command::new(Clang::find().unwrap().tool(name).unwrap());
    let whole =
        Outcome::of(tool("llvm-dis").arg(original.bitcode(family)).args(["-o", "-"])).stdout;
    assert!(whole.contains(text));
    let rest = Vec::from_iter(whole.lines().filter(|line| !line.contains(text))).join("\n");
    fs::create_dir(copy.family_folder(family)).unwrap();
    tool("llvm-as").arg("-o").arg(copy.bitcode(family)).stdin(rest).assert().success();
    tool("llvm-ar")
        .arg("rcs")
        .args([copy.archive(family), copy.bitcode(family)])
        .assert()
        .success();
    folder
}

/// The programs' tests show that the whole runtime has no race here.
#[test]
fn the_cross_team_reduction_races_without_either_fence() {
    for (arch, family, fence) in [
        ("gfx90a", Family::Amdgpu, "fence syncscope(\"agent\") release"),
        ("sm_90", Family::Nvptx, "fence syncscope(\"device\") acquire"),
    ] {
        let broken = runtime_without(family, fence);
        let command = run(arch).arg("--runtime").arg(broken.path()).arg("--check-races");
        Outcome::of(command.arg("examples/kernels/dot.c")).says(FAULT, &["error: data race"]);
    }
}

#[test]
fn a_seed_repeats_its_schedule_and_seeds_differ() {
    let order = |seed| case("races.c", "gfx90a", "order", &["--seed", seed]).stdout;
    assert_eq!(order("1"), order("1"));
    assert_eq!(HashSet::from(["1", "2", "3"].map(order)).len(), 3);
}
