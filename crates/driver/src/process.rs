//! Child processes: what one wrote and cost, how it ended, and which libraries it loads.

use std::{
    collections::BTreeMap,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
    time::Duration,
};

use tempfile::NamedTempFile;
use wait4::Wait4;

use crate::{Error, Observer, Result};

pub(crate) struct Finished {
    pub stdout: Vec<u8>,
    /// User and system time, with that of its children.
    pub cpu_time: Duration,
}

/// As [`Observer::run`], with the time that it took.
pub(crate) fn run(command: &mut Command, observer: Observer<'_>) -> Result<Finished> {
    observer.command(format!("{command:?}"));
    // Files, because a pipe that nobody reads during the wait would fill up.
    let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
    command.stdin(Stdio::null()).stdout(stdout.reopen()?).stderr(stderr.reopen()?);
    let program = PathBuf::from(command.get_program());
    let end = command.spawn().and_then(|mut child| child.wait4());
    let end = end.map_err(|cause| Error::Start { program: program.clone(), cause })?;
    observer.judge(&program, end.status, &fs_err::read(stderr.path())?)?;
    let cpu_time = end.rusage.utime + end.rusage.stime;
    Ok(Finished { stdout: fs_err::read(stdout.path())?, cpu_time })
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
