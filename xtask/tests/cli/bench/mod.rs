//! `bench`. There is no GPU in a test, so its GPU path runs on the simulator's stand-in drivers.

mod bundle;
mod results;

use std::{fs, path::Path};

use report::{
    Document,
    bench::{Group, Results, Row, Variant},
};
use snapbox::cmd::Command;

use crate::support::{BINARY, debug_runtime, devicertl, runtime};

fn bench(command: Command, args: &str) -> Command {
    command.arg("bench").arg("--runtime").arg(runtime()).args(args.split(' '))
}

/// Runs the program that is named next on a simulated GPU.
fn on_stand_in(arch: &str) -> Command {
    devicertl().args(["run", "--arch", arch])
}

fn stored(folder: &Path) -> Results {
    match Document::from_json(&fs::read_to_string(folder.join("bench.json")).unwrap()) {
        Ok(Document::Bench(results)) => results,
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_variant_is_measured_and_a_baseline_can_be_reused() {
    let folder = tempfile::tempdir().unwrap();
    let first = folder.path().join("first run é");
    bench(devicertl(), "--kernel DOT --arch GFX90A --size 1000 --out-dir")
        .arg(&first)
        .arg("--baseline")
        .arg(debug_runtime())
        .assert()
        .success()
        .stdout_eq("...\n### Ratios to the bare twins\n...\n### Geometric means[..]\n...");
    let rows = stored(&first).rows;
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.variant)), Variant::ALL);
    // The checks of a debug runtime cost instructions, and having no runtime saves them.
    let executed = |index: usize| rows[index].simulated.unwrap().warp_instructions;
    assert!(executed(0) > executed(1) && executed(1) > executed(3), "{rows:?}");
    assert!(rows.iter().all(|row| row.link_seconds > Some(0.0) && row.gpu.is_none()));
    assert!(fs::read_to_string(first.join("bench.svg")).unwrap().contains(">dot</text>"));

    let again = |args| bench(devicertl(), args).arg("--baseline").arg(first.join("bench.json"));
    again("--kernel dot --arch gfx90a --variant bare --no-simulate --out-dir=/dev/null/x")
        .assert()
        .stderr_eq("error: failed to create directory `/dev/null/x`[..]\n");
    again("--kernel dot --arch gfx90a --variant bare --no-simulate")
        .assert()
        .success()
        .stdout_eq(format!("...\n| dot [..]| baseline |[..] {} |[..]\n...", executed(0)));
    again("--kernel dot --arch gfx90a").assert().code(1).stderr_eq("[..]add `--size 1000`\n");
    again("--size 1000").assert().code(1).stderr_eq("[..]lacks the baseline of some[..]\n");
}

#[test]
fn idioms_in_c_and_fortran_are_held_against_their_twins_at_two_sizes() {
    let folder = tempfile::tempdir().unwrap();
    bench(devicertl(), "--kernel heat3d,triad --arch sm_90 --variant cc,bare --size 1000,8000")
        .arg("--out-dir")
        .arg(folder.path())
        .assert()
        .success()
        .stdout_eq("...\n### Simulated at size 8000, over the twin: cc\n...\n### Geo[..]\n...");
    let results = stored(folder.path());
    let [heat, heat_twin, triad, triad_twin] = &results.rows[..] else { panic!("{results:?}") };
    let large = |row: &Row| row.simulated_large.unwrap().warp_instructions as f64;
    for row in &results.rows {
        assert!(large(row) > 4.0 * row.simulated.unwrap().warp_instructions as f64, "{row:?}");
        assert_eq!(row.group, Group::Idiom);
    }
    // 32 teams of 256 threads cover 8,000 elements.
    assert_eq!(triad_twin.simulated_large.unwrap().warps, Some(256));
    assert_ne!(heat.footprint, heat_twin.footprint);
    let ratios = [large(heat) / large(heat_twin), large(triad) / large(triad_twin)];
    let json: serde_json::Value = serde_json::from_str(&results.to_json()).unwrap();
    let means = &json["ratios_to_twins"][0];
    let [mean, worst] =
        [means, &means["worst"]].map(|it| it["large_warp_instructions"].as_f64().unwrap());
    assert!((mean - f64::sqrt(ratios[0] * ratios[1])).abs() < 1e-9, "{means}");
    assert!((worst - ratios[0].max(ratios[1])).abs() < 1e-9, "{means}");
    let chart = fs::read_to_string(folder.path().join("bench.svg")).unwrap();
    assert!(chart.contains("hand-written twin") && chart.contains(&format!(">{mean:.2}<")));
}

#[test]
fn machine_code_is_counted_for_amd_and_shows_what_a_division_costs() {
    let folder = tempfile::tempdir().unwrap();
    let source = "int main(int argc, char **argv) {
          unsigned long x = 1000003ul << 32, y = argc + 1;
        #pragma omp target map(x)
        #ifdef BY_HAND
          x >>= y;
        #else
          x /= y;
        #endif
        }";
    fs::write(folder.path().join("divide.c"), source).unwrap();
    bench(devicertl(), "--arch gfx1100,sm_90 --variant stock,bare --size 1,2 --sources")
        .args([folder.path(), "--out-dir".as_ref(), folder.path()])
        .assert()
        .success()
        .stdout_eq(
            "...\n### Machine code at size 2, over the twin: stock\n\n| kernel | gfx1100 |\n...",
        );
    let rows = <[_; 4]>::try_from(stored(folder.path()).rows).unwrap();
    let [divides, shifts, on_nvidia, _] = rows.map(|row| row.simulated_large.unwrap());
    assert_eq!((divides.warp_instructions, on_nvidia.machine), (shifts.warp_instructions, None));
    let [divides, shifts] = [divides, shifts].map(|counts| counts.machine.unwrap());
    assert!(divides.instructions > shifts.instructions + 50, "{divides:?} {shifts:?}");
    let kinds = divides.kinds.figures().into_iter().filter(|(name, _)| *name != "spills");
    assert_eq!(kinds.map(|(_, count)| count).sum::<u64>(), divides.instructions);
}

#[test]
fn a_baseline_from_before_the_idioms_and_the_large_size_still_serves() {
    bench(
        devicertl(),
        "--kernel dot,heat3d --arch sm_90 --variant bare --size 4096,5000 --baseline",
    )
    .arg("xtask/tests/fixtures/report/bench-1.json")
    .assert()
    .success()
    .stderr_eq("warning: [..] has no baseline for heat3d, size 5000; [..]\n...")
    .stdout_eq("...\n| dot [..]| baseline |[..] 9999 |[..]- |[..]\n...");
}

#[test]
fn the_twins_are_right_with_both_warp_sizes() {
    // The size leaves the last team partly idle.
    bench(devicertl(), "--variant bare --arch gfx90a,sm_90 --size 1300 --format json")
        .assert()
        .success();
}

#[test]
fn a_wrong_result_fails_on_the_simulator_and_on_the_driver() {
    let folder = tempfile::tempdir().unwrap();
    for (name, expected) in [("right", 7), ("wrong", 8)] {
        let source = format!(
            "int main(void) {{
               int in[250], out[500];
             #pragma omp target data map(to : in) map(tofrom : out)
             #pragma omp target
               out[0] = 7;
               return out[0] != {expected};
             }}"
        );
        fs::write(folder.path().join(name).with_extension("c"), source).unwrap();
    }
    let run = |command, args| {
        let command = bench(command, args).args(["--arch=gfx1100", "--variant=stock", "--sources"]);
        let done = command.arg(folder.path()).arg("--out-dir").arg(folder.path()).assert();
        done.code(1).stderr_eq("...\nerror: wrong gfx1100 stock failed\n...");
        <[_; 2]>::try_from(stored(folder.path()).rows).unwrap()
    };
    let [right, wrong] = run(devicertl(), "--size=1");
    assert!(right.simulated.is_some() && right.failure.is_none());
    assert!(wrong.simulated.is_none() && wrong.footprint.is_some());

    let [right, wrong] = run(on_stand_in("gfx1100").args([BINARY, "--"]), "--no-simulate --gpu");
    let timing = right.gpu.unwrap();
    let bytes = timing.gigabytes_per_second * timing.microseconds * 1e3;
    assert!((bytes / 5000.0 - 1.0).abs() < 0.02, "{timing:?}");
    assert_eq!(
        (wrong.gpu, wrong.failure.as_deref()),
        (None, Some("failed on the GPU: exit status 1"))
    );
}

#[test]
fn mistakes_are_refused_before_anything_is_built() {
    for (args, message) in [
        ("--kernel matvek", "unknown kernel `matvek`; did you mean `matvec`?"),
        ("--kernel stencil --variant bare", "[..]leave no program to build"),
        ("--baseline docs", "[..]libompdevice.a is missing[..]"),
        ("--sources docs", "[..]holds no C, C++ or Fortran source[..]"),
        ("--bundle docs", "docs exists; give --bundle a new or empty folder"),
        ("--bundle target/new --offload-libs docs", "docs/libomptarget.so.22.1 is missing[..]"),
    ] {
        bench(devicertl(), args).assert().code(1).stderr_eq(format!("error: {message}\n"));
    }
}
