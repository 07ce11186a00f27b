//! The machines that `run` offers: architectures, target ids, unified memory, devices, processes.

use rayon::prelude::*;
use targets::{Arch, Limit};

use super::{FAMILIES, FAULT, Outcome, QUICK_LINK, fixture, marked, program_with, run, runtime};

fn case(name: &'static str, arch: &'static str, which: &str, flags: &[&str]) -> Outcome {
    let program = program_with(name, arch, ["-O1", "-g"]);
    Outcome::of(run(arch).args(flags).arg(program).args(["--", which]))
}

#[track_caller]
fn prints(outcome: Outcome, text: &str) {
    assert!(outcome.status == 0 && outcome.stdout == text, "{outcome:#?}");
}

fn from_source(target: &str, flags: &[&str]) -> Outcome {
    let command = run(target).arg("--runtime").arg(runtime()).args(["--cflags", QUICK_LINK]);
    Outcome::of(command.args(flags).arg(fixture("sum.c")))
}

#[test]
fn a_kernel_runs_on_every_architecture_or_the_user_is_told_what_is_missing() {
    Vec::from_iter(Arch::all()).into_par_iter().for_each(|arch| {
        let flags: &[&str] = match arch.limit() {
            None => &[],
            Some(Limit::Needs(what)) if what.contains("-nogpulib") => {
                &["--cflags=-nogpulib -Xoffload-linker -lompdevice"]
            }
            Some(Limit::Needs(why) | Limit::Refused(why)) => {
                return from_source(arch.name, &[]).says(1, &[why]);
            }
        };
        let outcome = from_source(arch.name, flags);
        assert!(outcome.stdout == format!("4950 {}\n", arch.wave_size), "{arch}: {outcome:#?}");
    });
}

#[test]
fn a_gpu_has_the_modes_that_the_program_needs_unless_they_are_given() {
    prints(from_source("gfx942:sramecc+:xnack-", &[]), "4950 64\n");
    let program = program_with("sum.c", "gfx90a:xnack+", ["-O1", "-g"]);
    for target in ["gfx90a", "gfx90a:xnack+", "gfx90a:sramecc-"] {
        prints(Outcome::of(run(target).arg(&program)), "4950 64\n");
    }
    // Through a script, so that the device itself has to refuse the image.
    let command = run("gfx90a:xnack-").args(["/usr/bin/env", "--"]).arg(&program);
    Outcome::of(command).says(FAULT, &["ran no device code"]);
}

#[test]
fn unified_memory_reaches_the_heap_the_stack_and_globals() {
    for arch in ["gfx90a:xnack+", "sm_90"] {
        prints(case("unified.c", arch, "right", &["--check-maps", "--check-races"]), "PASS\n");
        prints(case("unified.c", arch, "talk", &[]), "PASS\n");
    }
    let fault =
        |name, phrase| case("unified.c", "sm_90", name, &["--check-races"]).says(FAULT, &[phrase]);
    fault("wild", "where the host has no memory");
    fault("constant", "which the host may only read");
    fault("race", "error: data race");
}

#[test]
fn each_device_has_its_own_memory_and_variables() {
    let place = format!("machines.c:{}:", marked("machines.c", "other-device").unwrap());
    for arch in FAMILIES {
        let flags = ["--devices", "3", "--check-maps"];
        prints(case("machines.c", arch, "devices", &flags), "3 devices: 10 11 12 21 22, 1 2\n");
        let phrases = ["of `data`", "that is on device 0, and the kernel runs on device 1", &place];
        case("machines.c", arch, "other-device", &flags).says(FAULT, &phrases);
    }
    case("machines.c", "sm_90", "devices", &["--devices=0"]).says(2, &["1..=64"]);
}

#[test]
fn a_forked_child_leaves_its_parents_device_alone() {
    for arch in FAMILIES {
        let outcome = case("machines.c", arch, "fork", &[]);
        outcome.says(0, &["a forked child cannot use the device that its parent has used"]);
        prints(outcome, "10 3 70 20 2\n");
    }
}
