//! The profile: figures worked out by hand, the findings, the page, and `compare`.

use std::{fs, path::Path};

use simulator::{KernelStatistics, Statistics};
use snapbox::cmd::Command;

use super::{FAMILIES, Outcome, devicertl, fixture, marked, program_with, run, runtime};

fn profiled(arch: &'static str, case: &str, json: &Path) -> Command {
    let program = program_with("profile.c", arch, ["-O2", "-g"]);
    run(arch).args(["--stats", "--stats-json"]).arg(json).arg(program).args(["--", case])
}

fn profile(arch: &'static str, case: &str) -> (Statistics, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let outcome = Outcome::of(profiled(arch, case, file.path()));
    outcome.says(0, &[]);
    (serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap(), outcome.stderr)
}

fn line(comment: &str) -> u32 {
    marked("profile.c", comment).unwrap()
}

fn kernel<'a>(run: &'a Statistics, comment: &str) -> &'a KernelStatistics {
    run.kernels.iter().find(|it| it.name.ends_with(&format!("_l{}", line(comment)))).unwrap()
}

#[test]
fn sectors_are_those_worked_out_by_hand() {
    // 64 floats are 8 sectors, and each kernel writes as many.
    for (arch, warps) in [("gfx90a", 1), ("sm_90", 2)] {
        let (run, _) = profile(arch, "accesses");
        for (name, requests, sectors, ideal) in [
            ("contiguous", 2, 8 + 8, 16),
            ("misaligned", 2, 8 + warps + 8, 16),
            ("every-second", 2, 16 + 8, 16),
            ("strided", 2, 64 + 8, 16),
            ("broadcast", 2, warps + 8, warps + 8),
            ("reversed", 2, 8 + 8, 16),
            ("wide", 2, 32 + 32, 64),
            // Each way, 16, 16 and 8 of every 40 bytes. Four lanes span five sectors, and only the
            // last part misses one of them.
            ("structure", 6, 2 * (80 + 80 + 64), 2 * 80),
        ] {
            let costs = kernel(&run, name).counts().costs;
            let found = (costs.global_requests, costs.global_sectors, costs.ideal_sectors);
            assert_eq!(found, (requests * warps, sectors, ideal), "{name} on {arch}");
        }
    }
}

#[test]
fn machine_code_touches_the_same_sectors_and_banks() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let command =
        run("gfx90a").args(["--machine-code", "--stats", "--stats-json"]).arg(file.path());
    let program = program_with("profile.c", "gfx90a", ["-O2", "-g"]);
    Outcome::of(command.arg(program).args(["--", "accesses"]))
        .says(0, &["machine instructions", "By kind: "]);
    let run: Statistics = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
    let costs = |name| kernel(&run, name).counts().costs;
    assert_eq!(["contiguous", "strided", "wide"].map(|it| costs(it).global_sectors), [16, 72, 64]);
    assert_eq!(costs("bank-one").bank_conflicts, 62);
}

#[test]
fn bank_conflicts_are_those_worked_out_by_hand() {
    for arch in FAMILIES {
        let (run, _) = profile(arch, "accesses");
        // Twice 32 lanes, of which 2 or all 32 want the same bank.
        let names = ["bank-each", "bank-two", "bank-one", "bank-padded", "bank-broadcast"];
        let costs = names.map(|name| kernel(&run, name).counts().costs);
        assert_eq!(costs.map(|it| it.bank_conflicts), [0, 2, 62, 0, 0], "{arch}");
        assert!(costs.iter().all(|it| it.shared_requests * u64::from(run.warp_size) == 64));
    }
}

#[test]
fn lanes_operations_and_functions_are_those_worked_out_by_hand() {
    for (arch, warps) in [("gfx90a", 1), ("sm_90", 2)] {
        let (run, _) = profile(arch, "accesses");
        let whole = kernel(&run, "contiguous").counts();
        assert_eq!(whole.costs.lane_instructions * warps, whole.warp_instructions * 64);
        let lines = &kernel(&run, "divergent").profile.as_ref().unwrap().lines;
        for (name, lanes) in [("quarter", 16), ("three-quarters", 48)] {
            let found = lines.iter().find(|it| it.line == line(name)).unwrap();
            assert_eq!(
                found.counts.costs.lane_instructions * warps,
                found.counts.warp_instructions * lanes
            );
            assert_eq!(found.accesses[0].lanes, lanes);
        }

        assert_eq!(kernel(&run, "wide").counts().costs.float_operations, 4 * 64);
        let calls = kernel(&run, "calls");
        let functions = calls.profile.as_ref().unwrap().functions.iter();
        let operations = functions.map(|it| (it.name.as_str(), it.counts.costs.float_operations));
        assert_eq!(
            Vec::from_iter(operations),
            [(&*calls.name, 64), ("called", 128), ("inlined", 64)]
        );

        let lines = kernel(&run, "library").profile.as_ref().unwrap().lines.iter();
        let computing = lines.filter(|it| it.counts.costs.float_operations != 0).map(|it| it.line);
        assert_eq!(Vec::from_iter(computing), [line("math")]);

        let atomic = kernel(&run, "atomic");
        let lines = atomic.profile.as_ref().unwrap().lines.iter().map(|it| it.counts);
        let sums = lines.fold([0; 3], |[a, b, c], it| {
            [a + it.atomics, b + it.barriers, c + it.warp_instructions]
        });
        assert_eq!(sums, [warps, warps, atomic.warp_instructions]);
        assert_eq!((atomic.warps, atomic.counts().costs.runtime_instructions), (warps, 0));
    }
}

#[test]
fn the_runtimes_share_is_known_after_inlining_and_without_lines() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let command = run("sm_90").arg("--runtime").arg(runtime()).args(["--stats", "--stats-json"]);
    let outcome = Outcome::of(command.args([file.path(), &fixture("sum.c")]));
    outcome.says(0, &["main:6: the OpenMP runtime takes ", "Compile with -g"]);
    let run: Statistics = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
    let counts = run.kernels[0].counts();
    let share = counts.costs.runtime_instructions as f64 / counts.warp_instructions as f64;
    assert!((0.5..1.0).contains(&share), "{counts:?}");
}

#[test]
fn the_table_has_the_costliest_first_and_the_findings_are_in_words() {
    let (_, text) = profile("sm_90", "findings");
    let [columns, serial] = ["columns", "serial"].map(|name| format!("main:{}", line(name)));
    let rows = text.lines().filter_map(|row| row.strip_prefix("| ")?.split(' ').next());
    assert_eq!(Vec::from_iter(rows), ["kernel", &columns, &serial, "total"], "{text}");
    for finding in [
        format!(
            "- {columns}: line {} writes with a stride of 1,024 bytes: 32 sectors a request where 4 would do\n",
            line("column")
        ),
        format!("- {serial}: mostly one lane of a warp works"),
    ] {
        assert!(text.contains(&finding), "{finding} is not in {text}");
    }
    let (_, text) = profile("sm_90", "accesses");
    assert!(text.contains("stride of 128 bytes: 32 passes a request where 1 would do"), "{text}");
}

#[test]
fn transfers_are_counted_by_variable_with_those_that_change_nothing() {
    for arch in FAMILIES {
        let (run, text) = profile(arch, "transfers");
        let traffic = run.traffic.unwrap();
        let rows = traffic.transfers.iter().map(|it| {
            let (variable, direction) = (it.variable.as_ref().unwrap(), it.direction);
            format!("{direction:?} {variable} {} {} {}", it.copies, it.bytes, it.unchanged_bytes)
        });
        let expected = [
            "ToDevice count 1 4 0",
            "ToDevice in[0:100] 3 1200 800",
            "ToDevice out 3 768 512",
            "ToDevice records 2 10240 0",
            "ToDevice wide 1 1024 0",
            "FromDevice count 1 4 4",
            "FromDevice out 3 768 0",
            "FromDevice wide 1 1024 1024",
        ];
        assert_eq!(Vec::from_iter(rows), expected, "{arch}");
        assert_eq!((traffic.bytes_to_device, traffic.bytes_from_device), (13236, 1796));
        let again = format!(
            "profile.c:{}: `in[0:100]` is sent again unchanged 2 times, 800 bytes",
            line("loop")
        );
        assert!(text.contains(&again) && text.contains("`wide` comes back unchanged"), "{text}");
    }
}

#[test]
fn the_page_shows_source_as_text_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let [source, page] = ["a <b>.c", "page.html"].map(|name| folder.path().join(name));
    let text = fs::read_to_string(fixture("sum.c"))
        .unwrap()
        .replace("sum += i;", "\tsum += i; // <script>");
    fs::write(&source, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    let command =
        || run("gfx1100").arg("--runtime").arg(runtime()).args(["--cflags=-g", "--profile"]);
    Outcome::of(command().args([&page, &source])).says(0, &["Wrote"]);
    let html = fs::read_to_string(&page).unwrap();
    let row = html.lines().find(|row| row.contains("id=\"f1-8\"")).unwrap();
    assert!(
        row.contains("--share")
            && row.contains(">        sum += i; ")
            && row.contains("&lt;script&gt;"),
        "{row}"
    );
    assert!(["<script", "<b>", "\u{fffd}", "\u{feff}"].iter().all(|it| !html.contains(it)));

    Outcome::of(command().args([&source, &source])).says(2, &["is not a page"]);
    Outcome::of(command().arg("absent/page.html").arg(&source))
        .says(1, &["there is no folder absent"]);
}

#[test]
fn compare_reads_statistics_and_fails_on_a_threshold() {
    let folder = tempfile::tempdir().unwrap();
    let [before, after] = ["before.json", "after.json"].map(|name| folder.path().join(name));
    Outcome::of(profiled("sm_90", "transfers", &before)).says(0, &[]);
    let mut json: serde_json::Value = serde_json::from_slice(&fs::read(&before).unwrap()).unwrap();
    let double = |figure: &mut serde_json::Value| *figure = (2 * figure.as_u64().unwrap()).into();
    double(&mut json["kernels"][0]["global_sectors"]);
    double(&mut json["bytes_to_device"]);
    fs::write(&after, json.to_string()).unwrap();
    let compare = |files: [&Path; 2], threshold| {
        Outcome::of(devicertl().arg("compare").args(files).args(["--threshold", threshold]))
    };
    for (threshold, status) in [
        ("global_sectors=99%", 3),
        ("bytes_to_device=0", 3),
        ("5%", 3),
        ("100%", 0),
        ("atomics=0", 0),
    ] {
        compare([&before, &after], threshold).says(status, &[]);
    }
    compare([&after, &before], "0").says(0, &[]);

    // A file from before the profile has the older figures, and no zeros in place of the others.
    let stored = fixture("statistics-v1.json");
    compare([&stored, &stored], "warp_instructions=0").says(0, &[]);
    compare([&stored, &stored], "global_sectors=0").says(1, &["`global_sectors`"]);
}

#[test]
fn a_fortran_array_is_counted_without_its_descriptor() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("again.f90");
    let text = "real, allocatable :: x(:), y(:)\nx = [(i, i = 1, 1000)]\ny = x\ndo k = 1, 3\n\
        !$omp target teams distribute parallel do map(to: x) map(from: y)\n\
        do i = 1, 1000\ny(i) = k * x(i)\nend do\nend do\nend\n";
    fs::write(&source, text).unwrap();
    let command = run("gfx90a").arg("--runtime").arg(runtime()).args(["--cflags=-g", "--stats"]);
    let json = folder.path().join("statistics.json");
    Outcome::of(command.arg("--stats-json").arg(&json).arg(source))
        .says(0, &["`x` is sent again unchanged 2 times, 8,000 bytes"]);
    let all: simulator::Statistics = serde_json::from_slice(&fs::read(json).unwrap()).unwrap();
    let mut rows = all.traffic.unwrap().transfers;
    rows.retain(|it| it.variable.as_deref() == Some("x") && it.unchanged_copies > 0);
    assert_eq!(Vec::from_iter(rows.iter().map(|it| it.wasted())), [(2, 8000)]);
    assert!(rows[0].small_unchanged_copies > 0);
}
