//! `run`: what the simulator executes, what it reports, and what it refuses.

mod faults;
mod machines;
mod maps;
mod profile;
mod races;

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex, OnceLock},
};

use driver::toolchain::Clang;
use simulator::{EMBED_FLAGS, Statistics};
use snapbox::cmd::Command;

use crate::support::{devicertl, root, runtime};

/// One architecture of each family.
const FAMILIES: [&str; 2] = ["gfx90a", "sm_90"];
const FAULT: i32 = 70;
/// The default linker takes longer over libomptarget than the rest of a small build does.
const QUICK_LINK: &str = "-fuse-ld=lld";

fn fixture(name: &str) -> PathBuf {
    root().join("xtask/tests/fixtures/simulator").join(name)
}

/// Builds a fixture with stock clang.
fn build(name: &str, arch: &str, flags: &[&str]) -> PathBuf {
    let file = format!("{name}-{arch}{}-{}", flags[0], flags.len());
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(file);
    Command::new(Clang::find().unwrap().tool("clang").unwrap())
        .args(["-fopenmp", "-fopenmp-extensions", "-std=c23", &format!("--offload-arch={arch}")])
        .arg(format!("--config={}", runtime().join("clang.cfg").display()))
        .arg(QUICK_LINK)
        .args(flags)
        .args([&fixture(name), Path::new("-lm"), Path::new("-o"), &program])
        .assert()
        .success();
    program
}

/// A fixture that is built once, unoptimized so that its faults stay as they are written.
fn program(name: &'static str, arch: &'static str) -> PathBuf {
    program_with(name, arch, ["-O0", "-gline-tables-only"])
}

fn program_with(name: &'static str, arch: &'static str, flags: [&'static str; 2]) -> PathBuf {
    type Built = HashMap<([&'static str; 2], [&'static str; 2]), Arc<OnceLock<PathBuf>>>;
    static BUILT: LazyLock<Mutex<Built>> = LazyLock::new(Mutex::default);
    let cell = BUILT.lock().unwrap().entry(([name, arch], flags)).or_default().clone();
    cell.get_or_init(|| build(name, arch, &[&flags[..], &EMBED_FLAGS].concat())).clone()
}

/// The number of the fixture's line that ends in this comment.
fn marked(name: &str, comment: &str) -> Option<u32> {
    let source = fs::read_to_string(fixture(name)).unwrap();
    let is_marked =
        |line: &str| ["//", "!"].iter().any(|it| line.ends_with(&format!("{it} {comment}")));
    Some(source.lines().position(is_marked)? as u32 + 1)
}

#[derive(Debug)]
struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Outcome {
    fn of(command: Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn says(&self, status: i32, phrases: &[&str]) {
        let has_all = phrases.iter().all(|phrase| self.stderr.contains(phrase));
        assert!(
            self.status == status && has_all,
            "expected {status} and {phrases:?}, got {self:#?}"
        );
    }
}

fn run(arch: &str) -> Command {
    devicertl().args(["run", "--arch", arch])
}

fn case(name: &'static str, arch: &'static str, case: &str, flags: &[&str]) -> Outcome {
    Outcome::of(run(arch).args(flags).arg(program(name, arch)).args(["--", case]))
}

fn statistics(name: &'static str, arch: &'static str, which: &str) -> Statistics {
    let file = tempfile::NamedTempFile::new().unwrap();
    let outcome =
        case(name, arch, which, &["--stats", "--stats-json", file.path().to_str().unwrap()]);
    let statistics: Statistics = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
    assert!(outcome.stderr.contains("| total "), "{outcome:#?}");
    statistics
}

#[test]
fn statistics_count_each_warps_instructions() {
    // Three teams of 128 threads. AMDGPU's two barriers need two fences each.
    for (arch, warps, fences) in [("gfx90a", 6, 4), ("sm_90", 12, 0)] {
        let [kernel] = &*statistics("races.c", arch, "counts").kernels else {
            panic!("not one kernel")
        };
        let each = [
            kernel.barriers,
            kernel.shuffles,
            kernel.atomics,
            kernel.fences,
            kernel.shared_accesses,
        ];
        assert_eq!(each, [1, 1, 1, fences, 2].map(|count| count * warps), "{arch}");
        assert!(kernel.launches == 1 && kernel.warp_instructions % warps == 0, "{kernel:?}");
    }
}

#[test]
fn statistics_do_not_depend_on_how_quick_the_host_is() {
    let counts = || statistics("faults.c", "gfx90a", "last-words");
    assert_eq!([counts(), counts()], [counts(), counts()]);
}

#[test]
fn an_answer_that_comes_before_the_first_look_takes_as_many_looks() {
    for pace in ["quick", "slow"] {
        let outcome = case("slow_caller.c", "gfx90a", pace, &[]);
        assert!(outcome.stdout == "5 looks\n" && outcome.status == 0, "{pace}: {outcome:#?}");
    }
}

#[test]
fn stored_statistics_still_open() {
    let stored: Statistics =
        serde_json::from_slice(&fs::read(fixture("statistics-v1.json")).unwrap()).unwrap();
    assert_eq!((stored.version, stored.kernels[0].barriers), (1, 12));
}

#[test]
fn the_device_computes_what_the_host_does() {
    for (arch, level) in [("gfx90a", "-O2"), ("gfx1100", "-O0"), ("sm_90", "-O2")] {
        let command = run(arch).arg("--runtime").arg(runtime()).args([
            "--cflags",
            level,
            "--cflags=-fopenmp-extensions",
        ]);
        let outcome = Outcome::of(command.arg(fixture("instructions.cpp")));
        let expected = "[  -42|ab  |xy|q|1099511627776|0xff|0003.142|1.000000e-09|%]\nPASS\n";
        assert!(outcome.stdout == expected && outcome.status == 0, "{arch} {level}: {outcome:#?}");
    }
}

#[test]
fn fortran_runs_on_both_families() {
    for arch in FAMILIES {
        let command = run(arch).arg("--runtime").arg(runtime()).arg(fixture("sum.f90"));
        let outcome = Outcome::of(command);
        assert!(outcome.stdout == "500500\n" && outcome.status == 0, "{arch}: {outcome:#?}");
    }
}

#[test]
fn a_clean_source_builds_with_no_warning() {
    for arch in FAMILIES {
        let outcome = Outcome::of(run(arch).arg("--runtime").arg(runtime()).arg(fixture("sum.c")));
        assert!(outcome.stderr.is_empty() && outcome.status == 0, "{arch}: {outcome:#?}");
    }
}

#[test]
fn a_program_that_stays_on_the_host_is_an_error() {
    Outcome::of(run("sm_90").arg("/bin/true"))
        .says(FAULT, &["ran no device code", "--offload-arch=sm_90"]);
    let for_another_gpu = run("gfx1100").arg(program("races.c", "gfx90a")).args(["--", "order"]);
    Outcome::of(for_another_gpu).says(FAULT, &["ran no device code", "--offload-arch=gfx1100"]);
}

#[test]
fn a_program_without_ir_is_told_how_to_get_it() {
    // Where its machine code could run, that would.
    let plain = build("races.c", "gfx908", &["-O0"]);
    Outcome::of(run("gfx908").arg(plain).args(["--", "order"]))
        .says(FAULT, &[&EMBED_FLAGS.join(" ")]);
}

#[test]
fn bad_input_gets_a_message() {
    let source = "examples/kernels/saxpy.c";
    Outcome::of(run("sm_90").arg("absent.c")).says(1, &["there is no absent.c"]);
    Outcome::of(run("sm_90").arg("examples")).says(1, &["examples is not a file"]);
    Outcome::of(run("sm_90").arg("Cargo.toml")).says(1, &["cannot start", "Cargo.toml"]);
    Outcome::of(run("sm_90").args(["--cflags=-g", "/bin/true"])).says(1, &["apply to a source"]);
    Outcome::of(run("sm_90").args(["--cflags='-g", source])).says(1, &["open quote"]);
    Outcome::of(run("sm_90").args(["--runtime=docs", source])).says(1, &["libompdevice.a"]);
}
