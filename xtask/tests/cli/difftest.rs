//! `difftest`: its quick set, and the tester itself with real compilers.

use std::{fs, path::Path};

use driver::toolchain::Clang;
use snapbox::{cmd::Command, str};

use crate::support::{BINARY, devicertl, runtime};

fn difftest(runtime: &Path, findings: &Path, arguments: &str) -> Command {
    let command = devicertl().args(["difftest", "--runtime"]).arg(runtime);
    command.arg("--out-dir").arg(findings).args(arguments.split_whitespace())
}

#[test]
fn the_quick_set_is_clean() {
    let findings = Path::new(env!("CARGO_TARGET_TMPDIR")).join("difftest");
    let quick = "--seeds 24..36 --batch 12 --shrink 0";
    difftest(runtime(), &findings, quick).assert().success().stdout_eq(str![[r#"
cc: passed [..], left out [..]
stock: passed [..], left out [..]

"#]]);
}

#[test]
fn the_quick_set_of_fortran_is_clean() {
    let findings = Path::new(env!("CARGO_TARGET_TMPDIR")).join("difftest-fortran");
    let quick = "--language fortran --link cc --seeds 12..24 --batch 4 --shrink 0";
    difftest(runtime(), &findings, quick)
        .assert()
        .success()
        .stdout_eq("cc: passed 12, left out 0\n");
}

/// Otherwise a clean run would say nothing of a rewrite.
#[test]
fn everyday_kernels_give_work_to_each_rewrite_for_speed() {
    let sources = printed("c", "// kernels_other.c", "2000..2024", 24);
    let names = "thread-teams spmd-teams single-pass-distribute team-sizes unrolled-reductions \
        direct-regions warp-teams narrow-divisions warp-reductions atomic-reductions bare-kernels";
    assert_each_fires(names, sources, "c", "-O1 -w -latomic -lm");
}

#[test]
fn fortran_kernels_give_work_to_the_rewrites_for_their_speed() {
    let sources = printed("fortran", "! kernels_other.f90", "2000..2012", 12);
    assert_each_fires("descriptor-alignment array-bases early-exits", sources, "f90", "-O2");
}

fn assert_each_fires(rewrites: &str, sources: [String; 2], extension: &str, flags: &str) {
    let folder = tempfile::tempdir().unwrap();
    let files = ["main", "other"].map(|name| format!("{name}.{extension}"));
    for (file, source) in files.iter().zip(sources) {
        fs::write(folder.path().join(file), source).unwrap();
    }
    let cc = devicertl().current_dir(&folder).args(["cc", "-v", "--runtime"]).arg(runtime());
    let cc = cc.args(["--", "--offload-arch=sm_90"]).args(files).args(flags.split(' '));
    let built = cc.assert().success();
    let said = String::from_utf8_lossy(&built.get_output().stderr);
    let idle = rewrites.split(' ').filter(|name| !said.contains(&format!("link.{name} in")));
    assert_eq!(Vec::from_iter(idle), [""; 0]);
}

/// The two files of a batch. `second_file` is the line that starts the second.
fn printed(language: &str, second_file: &str, seeds: &str, count: u32) -> [String; 2] {
    let options = format!("difftest --language {language} --seeds {seeds} --batch {count} --print");
    let printing = devicertl().args(options.split(' ')).assert().success();
    let text = String::from_utf8_lossy(&printing.get_output().stdout);
    <[&str; 2]>::from(text.split_once(second_file).unwrap()).map(String::from)
}

/// The expected values come from the tester's own evaluation, and the host's compiler checks that.
#[test]
fn kernels_pass_on_the_host_with_no_undefined_behaviour() {
    let sanitized = ["-fsanitize=undefined", "-fsanitize-trap=undefined"];
    assert_pass_on_the_host("c", "// kernels_other.c", 250, "clang", &sanitized);
}

#[test]
fn fortran_kernels_pass_on_the_host() {
    assert_pass_on_the_host("fortran", "! kernels_other.f90", 60, "flang", &[]);
}

fn assert_pass_on_the_host(
    language: &str,
    second_file: &str,
    count: u32,
    compiler: &str,
    flags: &[&str],
) {
    let folder = tempfile::tempdir().unwrap();
    let [main, other] = printed(language, second_file, &format!("0..{count}"), count);
    let extension = second_file.rsplit('.').next().unwrap();
    let names = ["other", "main"].map(|name| format!("{name}.{extension}"));
    fs::write(folder.path().join(&names[0]), other).unwrap();
    fs::write(folder.path().join(&names[1]), main).unwrap();
    let clang = Clang::find().unwrap();
    let libraries = clang.bin.with_file_name("lib");
    let compile = Command::new(clang.tool(compiler).unwrap()).current_dir(&folder).args(names);
    compile.arg("-L").arg(&libraries).arg("-lomp").args(flags).assert().success();
    let program = Command::new(folder.path().join("a.out")).env("LD_LIBRARY_PATH", &libraries);
    program.assert().success().stdout_eq(format!("...\nkernel {}: PASS\nPASS\n", count - 1));
}

#[test]
fn a_planted_wrong_result_is_caught_shrunk_and_reproduced() {
    let folder = tempfile::tempdir().unwrap();
    let (planted, findings) = (folder.path().join("a runtime"), folder.path().join("findings"));
    Command::new("cp").arg("-R").arg(runtime()).arg(&planted).assert().success();
    let config = fs::read_to_string(planted.join("clang.cfg")).unwrap();
    fs::write(planted.join("clang.cfg"), config + "-Dlastprivate=private\n").unwrap();

    let arguments = "--seeds 72..74 --batch 2 --link cc --arch gfx1100 --level O0";
    difftest(runtime(), &findings, arguments).assert().success();
    let done = difftest(&planted, &findings, arguments).assert().code(1);
    done.stdout_eq("cc: passed 1, mismatch 1, left out 0\n");
    let shrunk = fs::read_to_string(findings.join("72-cc-gfx1100-O0-shrunk.c")).unwrap();
    let directives = Vec::from_iter(shrunk.lines().filter(|line| line.starts_with("#pragma")));
    assert!(matches!(directives[..], [only] if only.contains("lastprivate")), "{shrunk}");

    let command = shrunk.lines().nth(1).unwrap().trim_start_matches('/');
    let script = format!("devicertl() {{ \"$BINARY\" \"$@\"; }}; {command}");
    let shell = Command::new("sh").args(["-c", &script]).env("BINARY", BINARY);
    shell.current_dir(&findings).assert().code(1).stdout_eq("v[..] gives [..]\n...\nFAIL\n");
}

#[test]
fn bad_arguments_are_refused() {
    let findings = tempfile::tempdir().unwrap();
    for (arguments, message) in [
        ("--seeds 5..5", "[..]the range is empty[..]\n..."),
        ("--seeds 1-9", "[..]give a number, or FIRST..END\n..."),
        ("--level O4", "[..]a level is O0, O1, O2 or O3[..]\n..."),
        ("--without locks", "...\n[..]blocking-lock[..]\n..."),
        ("--seeds 1", "[..]libompdevice.a is missing[..]\n"),
    ] {
        let command = difftest("none".as_ref(), findings.path(), arguments);
        command.assert().failure().stderr_eq(message);
    }
}
