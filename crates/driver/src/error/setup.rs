//! Why `setup` stops.

use std::{io, process::ExitStatus};

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("cannot write to the tool's home; set DEVICERTL_HOME: {0}")]
    Home(io::Error),
    #[error(
        "cannot install {} (that takes root or sudo, and on Debian 12 the bookworm-security suite, \
         which has LLVM 22): {cause}",
        packages.join(" ")
    )]
    Debian { packages: Vec<&'static str>, cause: InstallerError },
    #[error("cannot install from conda-forge: {0}")]
    Conda(InstallerError),
    #[error("files are missing from {}", .0.join(" "))]
    Incomplete(&'static [&'static str]),
}

#[derive(Debug, thiserror::Error)]
pub enum InstallerError {
    #[error("cannot run `{line}`: {cause}")]
    Start { line: String, cause: io::Error },
    #[error("`{line}` failed ({status})")]
    Failed { line: String, status: ExitStatus },
}
