//! `run --machine-code`: it agrees with the IR, keeps the device's checks, and sees more.

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use driver::{RuntimeDir, toolchain::Clang};
use llvm::Disassembler;
use object::{Object, ObjectSection};
use regex_lite::Regex;
use simulator::{EMBED_FLAGS, FAULT_STATUS, MachineCounts, Statistics};
use snapbox::cmd::Command;
use targets::Family;

use crate::support::{devicertl, root, runtime};

const FAULTS: &str = "xtask/tests/fixtures/simulator/faults.c";
const RACES: &str = "xtask/tests/fixtures/simulator/races.c";
const OWN: &str = "xtask/tests/fixtures/machine_code";

fn tool(name: &str) -> Command {
    Command::new(Clang::find().unwrap().tool(name).unwrap())
}

#[derive(Clone)]
struct Program {
    path: PathBuf,
    arch: &'static str,
}

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Program {
    /// Built by stock clang.
    fn linked(source: &str, arch: &'static str, flags: &[&str], runtime: &Path) -> Self {
        let name = Path::new(source).file_stem().unwrap().display();
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("machine-{name}-{arch}"));
        tool(if source.ends_with(".cpp") { "clang++" } else { "clang" })
            .args(["-fopenmp", "-fopenmp-extensions", "-w", &format!("--offload-arch={arch}")])
            .arg(format!("--config={}", runtime.join("clang.cfg").display()))
            .arg(format!("-I{}", root().join("examples/kernels").display()))
            .args(flags)
            .args([&root().join(source), Path::new("-lm"), Path::new("-o"), &path])
            .assert()
            .success();
        Self { path, arch }
    }

    fn with_ir(source: &str, arch: &'static str, flags: &[&str]) -> Self {
        Self::linked(source, arch, &[&["-O2"], flags, &EMBED_FLAGS].concat(), runtime())
    }

    /// Unoptimized, so that its faults stay as they are written, and without IR.
    fn planted(source: &str, arch: &'static str) -> Self {
        Self::linked(source, arch, &["-std=c23", "-O0", "-gline-tables-only"], runtime())
    }

    fn run(&self, flags: &[&str], arguments: &[&str]) -> Outcome {
        let command = devicertl().args(["run", "--arch", self.arch]).args(flags).arg(&self.path);
        let output = command.arg("--").args(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Outcome { status: output.status.code().unwrap(), stdout, stderr }
    }

    /// A copy in which the words of the first instruction with this text are changed.
    fn edited(&self, text: &str, edit: impl Fn(&mut [u32])) -> Self {
        let mut bytes = fs::read(&self.path).unwrap();
        let host = object::File::parse(&*bytes).unwrap();
        let section = host.section_by_name(report::offload::SECTION).unwrap().data().unwrap();
        let image = object::File::parse(report::offload::images(section).unwrap()[0]).unwrap();
        let mut code = image.section_by_name(".text").unwrap().data().unwrap();
        let disassembler = Disassembler::for_amdgpu(self.arch).unwrap();
        let length = loop {
            assert!(!code.is_empty(), "no instruction has `{text}`");
            match disassembler.instruction(code) {
                Some((found, length)) if found.contains(text) => break length,
                other => code = &code[other.map_or(4, |(_, length)| length)..],
            }
        };
        let start = code.as_ptr().addr() - bytes.as_ptr().addr();
        let (chunks, _) = bytes[start..][..length].as_chunks_mut();
        let mut words = Vec::from_iter(chunks.iter().map(|it| u32::from_le_bytes(*it)));
        edit(&mut words);
        chunks.iter_mut().zip(words).for_each(|(chunk, word)| *chunk = word.to_le_bytes());
        let path = self.path.with_extension("edited");
        fs::copy(&self.path, &path).unwrap();
        fs::write(&path, bytes).unwrap();
        Self { path, ..*self }
    }
}

impl Outcome {
    #[track_caller]
    fn says(&self, status: u8, phrases: &[&str]) {
        let text = [&*self.stdout, &self.stderr].concat();
        let has_all = phrases.iter().all(|phrase| text.contains(phrase));
        let found = self.status;
        assert!(
            found == i32::from(status) && has_all,
            "expected {status} and {phrases:?}, got {found}:\n{text}"
        );
    }
}

const MACHINE: &[&str] = &["--machine-code"];

fn check_arithmetic(arch: &'static str) {
    let flags = ["-std=gnu++20", "-ffp-contract=off"];
    let program = Program::with_ir(&format!("{OWN}/arithmetic.cpp"), arch, &flags);
    let both = |arguments| [&[][..], MACHINE].map(|flags| program.run(flags, arguments));
    let [ir, machine] = both(&[]);
    ir.says(0, &["scalar uint32_t, result 0"]);
    machine.says(0, &[]);
    if ir.stdout != machine.stdout {
        let [ir, machine] = both(&["all"]);
        let first = ir.stdout.lines().zip(machine.stdout.lines()).find(|(a, b)| a != b);
        panic!("on {arch}, the IR and the machine code give {first:#?}");
    }
}

#[test]
fn arithmetic_agrees_with_the_ir_on_cdna() {
    check_arithmetic("gfx942");
    if env::var_os("DEVICERTL_MATRIX").is_some_and(|it| it == "full") {
        ["gfx90a", "gfx950"].into_iter().for_each(check_arithmetic);
    }
}

#[test]
fn arithmetic_agrees_with_the_ir_on_rdna() {
    check_arithmetic("gfx1100");
    if env::var_os("DEVICERTL_MATRIX").is_some_and(|it| it == "full") {
        check_arithmetic("gfx1201");
    }
}

static FAULTY: LazyLock<Program> = LazyLock::new(|| Program::planted(FAULTS, "gfx942"));

#[test]
fn a_program_without_ir_runs_as_machine_code_and_says_so() {
    FAULTY.run(&[], &["status"]).says(42, &["machine code"]);
    assert_eq!(FAULTY.run(MACHINE, &["status"]).stderr, "");
}

#[test]
fn the_checks_give_source_lines() {
    let (source, global) =
        (fs::read_to_string(root().join(FAULTS)).unwrap(), "out-of-bounds global");
    for (name, phrases) in [
        ("trap", &["error: trap", "team 2, warp 1, lanes 5-7", "`s_trap 2` at 0x"][..]),
        ("livelock", &["error: livelock"]),
        ("lock-in-one-warp", &["error: livelock", "lanes 1-31"]),
        ("budget", &["error: instruction budget spent"]),
        ("global", &[global, "write of 4 bytes at offset 512 of `data`"]),
        ("host-pointer", &[global, "needs a map clause"]),
        ("constant", &["error: write to a constant"]),
        ("freed-by-host", &["error: use after free"]),
        ("freed-on-device", &["error: use after free", "offset 12 of a heap block"]),
        ("past-heap-block", &[global, "offset 20 of a heap block (20 bytes)"]),
        ("bad-call", &["error: invalid call: 0x80"]),
        ("stack-overflow", &["error: stack overflow", "LIBOMPTARGET_STACK_SIZE"]),
    ] {
        let line = source.lines().position(|it| it.ends_with(&format!("// {name}"))).unwrap();
        let place = format!("faults.c:{}:", line + 1);
        let outcome = FAULTY.run(&["--machine-code", "--budget=3000000"], &[name]);
        outcome.says(FAULT_STATUS, &[phrases, &[&place]].concat());
    }
}

#[test]
fn fences_and_races_are_found_in_the_instructions() {
    let sound = "fences orderings fence-and-ordering last-team team-atomics same-value barrier \
                 neighbouring-bytes warp-barrier one-kernel-after-another";
    let racy = "no-acquire narrow-acquire last-team-without-barrier read-then-write no-barrier \
                warp-barrier-across-warps";
    for (arch, more) in
        [("gfx942", " no-release narrow-release write-after-release"), ("gfx1100", "")]
    {
        let program = Program::planted(RACES, arch);
        let run = |name| program.run(&["--machine-code", "--check-races", "--seed=1"], &[name]);
        sound.split(' ').for_each(|name| run(name).says(0, &[]));
        for name in racy.split(' ').chain(more.split_whitespace()) {
            run(name).says(FAULT_STATUS, &["error: data race", "the earlier", "races.c:"]);
        }
        let order = |seed| program.run(&["--machine-code", seed], &["order"]).stdout;
        assert_eq!(order("--seed=1"), order("--seed=1"));
        assert_ne!(order("--seed=1"), order("--seed=2"));
    }
}

#[test]
fn a_changed_instruction_shows_only_in_machine_code() {
    const S_NOP: u32 = 0xbf80_0000;
    for arch in ["gfx942", "gfx1100"] {
        let program = Program::with_ir("examples/kernels/dot.c", arch, &[]);
        // Enough work for whole waves, which is when a reduction shifts rows.
        let size = &["131072"];
        program.run(MACHINE, size).says(0, &["PASS"]);
        let check = |text, edit: fn(&mut [u32]), status, phrases: &[&str]| {
            let edited = program.edited(text, edit);
            edited.run(&[], size).says(0, &["PASS"]);
            edited.run(MACHINE, size).says(status, phrases);
        };
        // The shift is in the second word's second byte.
        check("row_ror:14", |words| words[1] -= 1 << 8, 1, &["FAIL"]);
        for wait in ["s_waitcnt vmcnt(0)", "s_waitcnt lgkmcnt(0)"] {
            let phrases = ["error: missing wait", "_load_", "may not have loaded yet"];
            check(wait, |words| words[0] = S_NOP, FAULT_STATUS, &phrases);
        }
        let phrases = ["error: unsupported instruction: `.long 0xffffffff`"];
        check("s_waitcnt", |words| words[0] = u32::MAX, FAULT_STATUS, &phrases);
    }
}

/// A copy of the runtime that does not hide the bodies of regions from OpenMPOpt.
fn runtime_with_false_norecurse() -> tempfile::TempDir {
    let (folder, family) = (tempfile::tempdir().unwrap(), Family::Amdgpu);
    let (original, copy) = (RuntimeDir::new(runtime()), RuntimeDir::new(folder.path()));
    let text = tool("llvm-dis").arg(original.bitcode(family)).args(["-o", "-"]).output().unwrap();
    let text = String::from_utf8(text.stdout).unwrap();
    let find = |pattern| Regex::new(pattern).unwrap();
    let there = find(r"%moved\.i = getelementptr i8, ptr (%\w+)").captures(&text);
    let body = &there.expect("`__devicertl_hide_callees` has changed")[1];
    let text = find(r"%same\.i = .*").replace(&text, "").replace("%same.i", body);
    fs::create_dir(copy.family_folder(family)).unwrap();
    fs::copy(runtime().join("clang.cfg"), folder.path().join("clang.cfg")).unwrap();
    tool("llvm-as").arg("-o").arg(copy.bitcode(family)).stdin(text).assert().success();
    tool("llvm-ar")
        .arg("rcs")
        .args([copy.archive(family), copy.bitcode(family)])
        .assert()
        .success();
    folder
}

#[test]
fn a_false_norecurse_shows_only_in_machine_code() {
    let (runtime, flags) = (runtime_with_false_norecurse(), [&["-O2"][..], &EMBED_FLAGS].concat());
    let program =
        Program::linked("examples/cases/nested_three_levels.c", "gfx942", &flags, runtime.path());
    program.run(&[], &[]).says(0, &["PASS"]);
    let Outcome { status, stdout, stderr } = program.run(MACHINE, &[]);
    assert!(
        status != 0 && !stdout.contains("PASS") && !stderr.contains("unsupported"),
        "{stdout}{stderr}"
    );
}

/// Unoptimized, each wave's wait for the host repeats its state exactly, and looks like a livelock.
#[test]
fn waves_that_queue_for_the_host_are_not_taken_for_stuck() {
    let program =
        Program::linked("examples/cases/console_output.c", "gfx1100", &["-O0"], runtime());
    program.run(&[MACHINE, &["--seed", "4"]].concat(), &[]).says(0, &["PASS"]);
}

#[test]
fn instructions_are_counted_by_kind_with_spills() {
    let program = Program::with_ir("examples/cases/registers_spill.c", "gfx1100", &[]);
    let counts = |flags: &[&str]| {
        let file = program.path.with_extension("json");
        program.run(&[flags, &["--stats-json", file.to_str().unwrap()]].concat(), &[]).says(0, &[]);
        serde_json::from_slice::<Statistics>(&fs::read(file).unwrap()).unwrap().kernels
    };
    assert!(counts(&[]).iter().all(|kernel| kernel.machine.is_none()));
    let spills = counts(MACHINE).into_iter().map(|kernel| {
        let MachineCounts {
            vector,
            scalar,
            branches,
            waits,
            scalar_memory,
            vector_memory,
            shared_memory,
            stack,
            spills,
        } = kernel.machine.unwrap();
        let kinds = [vector, scalar, branches, waits, scalar_memory, vector_memory];
        assert!(!kinds.contains(&0));
        assert_eq!(kinds.iter().sum::<u64>() + shared_memory + stack, kernel.warp_instructions);
        spills > 0
    });
    assert_eq!(Vec::from_iter(spills), [true, false]);
}

#[test]
fn other_architectures_are_refused_by_name() {
    let program = Program::with_ir("examples/kernels/saxpy.c", "gfx908", &[]);
    let Outcome { status, stderr, .. } = program.run(MACHINE, &[]);
    assert!(status != 0 && stderr.contains("gfx1201, and not of gfx908"), "{stderr}");
}
