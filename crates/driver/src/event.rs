//! How the driver tells its caller what it is doing, since it never prints.

use std::{path::Path, process::ExitStatus};

use targets::Family;

use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// A step of the work for one family starts, such as `Optimizing`.
    Step {
        family: Family,
        verb: &'static str,
        what: String,
    },
    /// The work for one family has ended, well or not.
    Done(Family),
    /// A step of work that is for no one family.
    Status {
        verb: &'static str,
        what: String,
    },
    /// A command is about to run.
    Command(String),
    Warning(String),
}

/// Receives events, from several threads at once.
#[derive(Clone, Copy)]
pub struct Observer<'a>(pub &'a (dyn Fn(Event) + Sync));

impl Observer<'_> {
    pub const SILENT: Observer<'static> = Observer(&|_| {});

    pub fn step(self, family: Family, verb: &'static str, what: impl Into<String>) {
        self.0(Event::Step { family, verb, what: what.into() });
    }

    pub fn status(self, verb: &'static str, what: impl ToString) {
        self.0(Event::Status { verb, what: what.to_string() });
    }

    pub fn command(self, line: impl ToString) {
        self.0(Event::Command(line.to_string()));
    }

    pub fn warn(self, message: impl Into<String>) {
        self.0(Event::Warning(message.into()));
    }

    /// Runs a tool and returns its standard output. What it writes to standard error becomes a
    /// warning, or the text of the error if it fails.
    pub fn run(self, command: xshell::Cmd<'_>) -> Result<Vec<u8>> {
        self.command(&command);
        let command = command.quiet().ignore_status();
        let done = command.output()?;
        let program = std::process::Command::from(command).get_program().to_owned();
        self.judge(program.as_ref(), done.status, &done.stderr)?;
        Ok(done.stdout)
    }

    /// Turns what a tool wrote to standard error into a warning, or an error if the tool failed.
    pub(crate) fn judge(self, program: &Path, status: ExitStatus, stderr: &[u8]) -> Result<()> {
        let output = String::from_utf8_lossy(stderr).trim_end().to_owned();
        let tool = program.file_name().unwrap_or_default().display().to_string();
        if !status.success() {
            let output = if output.is_empty() { status.to_string() } else { output };
            return Err(Error::Tool { tool, status, output });
        }
        if !output.is_empty() {
            self.warn(format!("{tool} says:\n{output}"));
        }
        Ok(())
    }
}
