//! The simulator's speed and memory, with each of its options, at a size and at ten times that size:
//! `cargo bench --profile dev --bench simulator`. That profile is the one `cargo xtask` uses.

#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use simulator::Options;
use targets::Arch;

/// The quickest of this many runs counts, since other work on the machine only ever slows one.
const RUNS: usize = 7;

const ARCHS: &[&str] = &["gfx90a", "gfx1100", "sm_90"];
const OF_DATA: &[&str] = &["none", "profile", "maps"];

/// A source, its smaller size, and the GPUs and options to try. `gather` keeps its data on the device,
/// and reads it in no order, which is the worst case for the profile and for the check of maps.
const CASES: [(&str, u32, &[&str], &[&str]); 5] = [
    ("examples/kernels/saxpy.c", 1 << 20, ARCHS, OF_DATA),
    ("xtask/tests/fixtures/simulator/gather.c", 1 << 18, ARCHS, OF_DATA),
    ("examples/kernels/dot.c", 1 << 16, ARCHS, &["races"]),
    ("examples/kernels/saxpy.c", 1 << 20, &["gfx942", "gfx1100"], &["machine"]),
    ("examples/kernels/dot.c", 1 << 16, &["gfx942"], &["machine+races"]),
];

fn main() {
    println!(
        "kernel  GPU      option            size  warp instructions   CPU s  million/s  peak MB"
    );
    for (source, size, archs, modes) in CASES {
        let kernel = Path::new(source).file_stem().unwrap().to_str().unwrap();
        for arch in archs {
            let program = build(source, kernel, arch);
            for (&mode, size) in modes.iter().flat_map(|mode| [(mode, size), (mode, 10 * size)]) {
                let options = Options {
                    profile: mode == "profile",
                    check_maps: mode == "maps",
                    check_races: mode.ends_with("races"),
                    machine_code: mode.starts_with("machine"),
                    ..Options::new(Arch::parse(arch).unwrap())
                };
                let runs = (0..RUNS).map(|_| measure(&program, size, &options));
                let (count, seconds, megabytes) = runs.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
                let rate = count as f64 / seconds / 1e6;
                println!(
                    "{kernel:7} {arch:8} {mode:13} {size:8} {count:18} {seconds:7.3} {rate:10.1} {megabytes:8}"
                );
            }
        }
    }
}

fn build(source: &str, kernel: &str, arch: &str) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{kernel}-{arch}"));
    support::devicertl()
        .args(["cc", "--runtime"])
        .arg(support::runtime())
        .args(["--", "-O3", &format!("--offload-arch={arch}"), source, "-lm", "-o"])
        .arg(&program)
        .assert()
        .success();
    program
}

/// Warp instructions, this thread's CPU time from loading the image to the program's exit, and this
/// process's peak memory, which includes the device's.
fn measure(program: &Path, size: u32, options: &Options) -> (u64, f64, u64) {
    let mut command = Command::new(program);
    command.arg(size.to_string()).stdout(Stdio::null());
    fs::write("/proc/self/clear_refs", "5").expect("Linux resets the peak");
    let start = number_in("/proc/thread-self/schedstat", "");
    let run = simulator::run(command, options).unwrap();
    let nanoseconds = number_in("/proc/thread-self/schedstat", "") - start;
    assert!(run.result.unwrap().success());
    let count = run.statistics.kernels.iter().map(|kernel| kernel.warp_instructions).sum();
    (count, nanoseconds as f64 / 1e9, number_in("/proc/self/status", "VmHWM:") >> 10)
}

fn number_in(file: &str, after: &str) -> u64 {
    let text = fs::read_to_string(file).unwrap();
    text.split_once(after).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}
