//! Runs a program that changes the machine.

use std::{io, process::Command};

use crate::{InstallerError, Observer};

/// The command is shown even without `-v`, and so is what it prints.
pub fn run_shown(command: xshell::Cmd<'_>, observer: Observer<'_>) -> Result<(), InstallerError> {
    let line = command.to_string();
    observer.status("Running", &line);
    // Standard output is kept for JSON messages.
    match Command::from(command).stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(InstallerError::Failed { line, status }),
        Err(cause) => Err(InstallerError::Start { line, cause }),
    }
}
