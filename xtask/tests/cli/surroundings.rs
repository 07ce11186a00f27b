//! The tool among a full disk, signals and an awkward TMPDIR.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, pipe},
    os::unix::process::ExitStatusExt,
    path::Path,
    process::{Child, Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{BINARY, fake_clang, fake_tool, root, runtime};

fn tool(line: &str) -> Command {
    let mut command = Command::new(BINARY);
    command.current_dir(root()).env("DEVICERTL_RUNTIME", runtime()).args(line.split(' '));
    command
}

#[test]
fn output_that_is_lost_is_an_error_and_a_reader_that_left_is_none() {
    let report = "xtask/tests/fixtures/report/report-1.json";
    for line in [
        &format!("report --format json {report}"),
        &format!("compare {report} {report}"),
        &format!("--message-format json report --format html {report}"),
        "link --arch gfx90a xtask/tests/fixtures/link/arithmetic.ll -o -",
        "explain",
        "completions bash",
        "doctor --message-format json",
        "--version",
        "run --help",
    ] {
        let done = tool(line).stdout(File::create("/dev/full").unwrap()).output().unwrap();
        let said = String::from_utf8_lossy(&done.stderr);
        assert!(
            said.contains("error: cannot write to standard output: No space"),
            "{line}: {said}"
        );
        assert_eq!(done.status.code(), Some(1), "{line}");
        assert!(tool(line).stdout(pipe().unwrap().1).status().unwrap().success(), "{line}");
    }
}

fn entries(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

/// Starts a command whose first line of output has the ids of processes that it has started.
fn start(command: &mut Command) -> (Child, Vec<String>) {
    let (mut child, mut line) = (command.stdout(Stdio::piped()).spawn().unwrap(), String::new());
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
    (child, line.split_whitespace().map(String::from).collect())
}

fn is_running(id: &str) -> bool {
    fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn a_signal_ends_all_children_and_leaves_no_files() {
    // One child has lost its parent and ignores the signal.
    let family = r#"orphan=$(trap '' TERM HUP; sleep 100 > /dev/null & echo $!)
        sleep 100 & echo $$ $! $orphan; wait"#;
    let clang = fake_clang("22.1.0", "");
    let version = r#"[ "$1" = --version ] && exec echo clang version 22.1.0"#;
    fake_tool(clang.path(), "clang", &format!("{version}\n: > \"$TMPDIR/half.o\"\n{family}"));
    let (mut run, mut cc) = (tool("run --arch sm_90 -- sh -c"), tool("cc -- -c a.c"));
    run.arg(family);
    cc.env("DEVICERTL_CLANG", clang.path().join("clang"));
    for (mut command, signal) in [(run, Signal::TERM), (cc, Signal::HUP)] {
        let folder = tempfile::tempdir().unwrap();
        // `env` undoes a `nohup` around the tests.
        let mut reset = Command::new("env");
        reset.arg("--default-signal").arg(BINARY).args(command.get_args()).current_dir(root());
        reset.envs(
            command.env("TMPDIR", folder.path()).get_envs().filter_map(|(k, v)| Some((k, v?))),
        );
        let (mut child, ids) = start(&mut reset);
        assert!(ids.len() == 3 && ids.iter().all(|id| is_running(id)), "{ids:?}");
        assert!(entries(folder.path()) > 0);
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert!(!ids.iter().any(|id| is_running(id)), "{ids:?}");
        assert_eq!(entries(folder.path()), 0);
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let mut nohup = Command::new("env");
    nohup.args(["--ignore-signal=HUP", BINARY, "run", "--arch=sm_90", "--", "sh", "-c"]);
    let (mut child, _) = start(nohup.arg("echo $$; read line; exit 7").stdin(Stdio::piped()));
    kill_process(Pid::from_child(&child), Signal::HUP).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(7));
}

#[test]
fn a_long_tmpdir_with_odd_letters_works_and_is_left_empty() {
    let top = tempfile::tempdir().unwrap();
    let folder = top.path().join("é a:b".repeat(30)).join("long".repeat(50));
    fs::create_dir_all(&folder).unwrap();
    for line in
        ["run --arch sm_90 examples/kernels/dot.c", "run --arch gfx90a examples/fortran/norm.f90"]
    {
        let done = tool(line).env("TMPDIR", &folder).output().unwrap();
        assert!(done.status.success() && done.stdout == b"PASS\n", "{line}: {done:?}");
        assert_eq!(entries(&folder), 0, "{line}");
    }
}
