//! How the driver tells its caller what it is doing, since it never prints.

use std::path::Path;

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
        let output = String::from_utf8_lossy(&done.stderr).trim_end().to_owned();
        let command = std::process::Command::from(command);
        let tool = Path::new(command.get_program()).file_name().unwrap_or_default().display();
        if !done.status.success() {
            let output = if output.is_empty() { done.status.to_string() } else { output };
            return Err(Error::Tool { tool: tool.to_string(), output });
        }
        if !output.is_empty() {
            self.warn(format!("{tool} says:\n{output}"));
        }
        Ok(done.stdout)
    }
}
