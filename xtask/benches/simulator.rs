//! The simulator's speed and memory, at a size and at ten times that size:
//! `cargo bench --profile dev --bench simulator`. That profile is the one `cargo xtask` uses.

#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
};

use simulator::Options;
use targets::Arch;

fn main() {
    println!("kernel  GPU      races     size  warp instructions  CPU s  million/s  peak MB");
    for (kernel, check_races, size) in [("saxpy", false, 1 << 20), ("dot", true, 1 << 16)] {
        for arch in ["gfx90a", "gfx1100", "sm_90"] {
            let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{kernel}-{arch}"));
            support::devicertl()
                .args(["cc", "--runtime"])
                .arg(support::runtime())
                .args(["--", "-O3", &format!("--offload-arch={arch}"), "-lm", "-o"])
                .arg(&program)
                .arg(format!("examples/kernels/{kernel}.c"))
                .assert()
                .success();
            let options = Options { check_races, ..Options::new(Arch::parse(arch).unwrap()) };
            for size in [size, 10 * size] {
                let (count, seconds, megabytes) = measure(&program, size, &options);
                let rate = count as f64 / seconds / 1e6;
                println!(
                    "{kernel:7} {arch:8} {check_races:5} {size:8} {count:18} {seconds:6.2} {rate:10.1} {megabytes:8}"
                );
            }
        }
    }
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
