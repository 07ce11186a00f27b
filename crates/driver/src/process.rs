//! Child processes: what one wrote and cost, how it ended, and which libraries it loads.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
    time::Duration,
};

use object::Object;
use tempfile::NamedTempFile;
use wait4::Wait4;

use crate::{Error, Observer, Result, interrupt};

pub(crate) struct Finished {
    pub program: PathBuf,
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// User and system time, with that of its children.
    pub cpu_time: Duration,
}

/// Which of a child's streams are kept for the caller. The others are this process's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kept {
    None,
    Errors,
    All,
}

/// As [`Observer::run`], with the time that it took.
pub(crate) fn run(command: &mut Command, observer: Observer<'_>) -> Result<Finished> {
    let end = finish(command, Kept::All, observer)?;
    observer.judge(&end.program, end.status, &end.stderr).map(|()| end)
}

/// Runs `command` to its end, whatever that is.
pub(crate) fn finish(
    command: &mut Command,
    kept: Kept,
    observer: Observer<'_>,
) -> Result<Finished> {
    observer.command(format!("{command:?}"));
    // Files, because a pipe that nobody reads during the wait would fill up.
    let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
    if kept == Kept::All {
        command.stdin(Stdio::null()).stdout(stdout.reopen()?);
    }
    if kept != Kept::None {
        command.stderr(stderr.reopen()?);
    }
    let program = PathBuf::from(command.get_program());
    let end = command.spawn().and_then(|mut child| child.wait4());
    interrupt::halt_if_signalled();
    let end = end.map_err(|cause| Error::Start { program: program.clone(), cause })?;
    let (stdout, stderr) = (fs_err::read(stdout.path())?, fs_err::read(stderr.path())?);
    let cpu_time = end.rusage.utime + end.rusage.stime;
    Ok(Finished { program, status: end.status, stdout, stderr, cpu_time })
}

/// The same command, each of whose processes is killed after that much CPU time.
pub(crate) fn limited(command: &Command, cpu_seconds: u32) -> Command {
    let mut limited = Command::new("prlimit");
    limited.arg(format!("--cpu={cpu_seconds}")).arg(command.get_program()).args(command.get_args());
    limited.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    limited
}

/// A child's status as one to exit with, where a signal counts as a shell reports it.
pub fn exit_code(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8
}

/// The shared libraries that `file` loads, by name, each with its path if this machine has it.
pub fn libraries(file: &Path, observer: Observer<'_>) -> Result<BTreeMap<String, Option<PathBuf>>> {
    let listing = run(Command::new("ldd").arg(file), observer)?.stdout;
    let library = |line: &str| {
        let (name, place) = line.trim().split_once(" => ")?;
        Some((name.to_owned(), place.rsplit_once(" (").map(|(path, _address)| path.into())))
    };
    Ok(String::from_utf8_lossy(&listing).lines().filter_map(library).collect())
}

/// What the C and math libraries of this very process define. Empty if that cannot be found out.
pub(crate) fn symbols_of_libc() -> BTreeSet<String> {
    let loaded = env::current_exe().ok().and_then(|it| libraries(&it, Observer::SILENT).ok());
    let symbols_of = |name| {
        let bytes = fs_err::read(loaded.as_ref()?.get(name)?.as_ref()?).ok()?;
        let exports = object::File::parse(&*bytes).ok()?.exports().ok()?;
        Some(Vec::from_iter(exports.iter().map(|it| String::from_utf8_lossy(it.name()).into())))
    };
    ["libc.so.6", "libm.so.6"].into_iter().filter_map(symbols_of).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_holds_for_the_children_too() {
        let mut command = Command::new("sh");
        command.args(["-c", "echo $WORD $(sh -c 'ulimit -t')"]).env("WORD", "within");
        assert_eq!(limited(&command, 7).output().unwrap().stdout, b"within 7\n");
    }
}
