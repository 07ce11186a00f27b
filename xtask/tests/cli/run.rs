//! `run`: what the simulator executes, what it reports, and what it refuses.

mod machines;
mod maps;
mod profile;

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex, OnceLock},
};

use driver::{RuntimeDir, toolchain::Clang};
use simulator::{EMBED_FLAGS, Statistics};
use snapbox::cmd::Command;
use targets::Family;

use crate::support::{devicertl, root, runtime};

/// One architecture of each family.
const FAMILIES: [&str; 2] = ["gfx90a", "sm_90"];
const FAULT: i32 = 70;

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
    Outcome::of(run("sm_90").arg("absent.c")).says(1, &["`absent.c`: No such file"]);
    Outcome::of(run("sm_90").arg("examples")).says(1, &["examples is not a file"]);
    Outcome::of(run("sm_90").arg("Cargo.toml")).says(1, &["cannot start", "Cargo.toml"]);
    Outcome::of(run("sm_90").args(["--cflags=-g", "/bin/true"])).says(1, &["apply to a source"]);
    Outcome::of(run("sm_90").args(["--cflags='-g", source])).says(1, &["open quote"]);
    Outcome::of(run("sm_90").args(["--runtime=docs", source])).says(1, &["libompdevice.a"]);
}
