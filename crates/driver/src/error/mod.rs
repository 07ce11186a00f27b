//! What can go wrong in the driver. Each message names the cause and, where there is one, the fix.

mod construct;
mod link;
mod names;
mod package;
mod setup;
mod toolchain;
mod undefined;
mod verify;

use std::{io, path::PathBuf, process::ExitStatus};

use pipeline_config::Stage;

pub(crate) use self::names::readable;
pub use self::{
    construct::{Construct, Occurrence},
    link::{Crash, LinkError},
    package::PackageError,
    setup::{InstallerError, SetupError},
    toolchain::ToolchainError,
    undefined::Undefined,
    verify::Fault,
};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Config(#[from] pipeline_config::Error),
    #[error(transparent)]
    Llvm(#[from] llvm::Error),
    #[error(transparent)]
    Rewrite(#[from] rewrite::Invalid),
    #[error(transparent)]
    Toolchain(#[from] ToolchainError),
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error(transparent)]
    Package(#[from] PackageError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Shell(#[from] xshell::Error),
    /// From `fs_err`, `tempfile` or `walkdir`, whose errors name the file.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A failure in a temporary file that was to become `path`.
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot write to the cache (DEVICERTL_CACHE_DIR moves it): {0}")]
    Cache(io::Error),
    #[error("cannot tell where {path:?} is: {cause}")]
    NoAbsolutePath { path: PathBuf, cause: io::Error },
    #[error("cannot run {}: {cause}", program.display())]
    Start { program: PathBuf, cause: io::Error },
    #[error("cannot read the runtime in {}: {cause}", root.display())]
    Sources { root: PathBuf, cause: io::Error },
    #[error("the runtime's sources lack {0}; restore that file")]
    MissingSource(String),
    #[error("{tool} failed:\n{output}")]
    Tool { tool: String, status: ExitStatus, output: String },
    #[error("cannot read the workspace: {0}")]
    Workspace(#[from] cargo_metadata::Error),
    /// An error that a stage returned in its worker process.
    #[error("{0}")]
    Stage(String),
    #[error(
        "LLVM stopped in the `{stage}` stage ({status}); check the inputs, `{stage}.passes` and \
         `{stage}.llvm-args`\n{output}"
    )]
    Crash { stage: Stage, status: ExitStatus, output: String },
    #[error("{} is missing; build the runtime with `devicertl build-devicertl`", .0.display())]
    NoRuntime(PathBuf),
    #[error("cannot read {}: {cause}; build the runtime again", path.display())]
    Manifest { path: PathBuf, cause: String },
    #[error("{}", Vec::from_iter(.0.iter().map(ToString::to_string)).join("\n"))]
    Constructs(Vec<Occurrence>),
    #[error("{}", list(.0))]
    Verification(Vec<Fault>),
    #[error("cannot tell the language of {}; a source ends in .c, .cpp, .cc, .cxx, .ll or .bc", .0.display())]
    UnknownLanguage(PathBuf),
    #[error(
        "{name} is for `{triple}`, which is not a GPU; compile it with `--target=amdgcn-amd-amdhsa` or `--target=nvptx64-nvidia-cuda`"
    )]
    ForeignSource { name: String, triple: String },
    #[error("a configuration file cannot name {0:?}; use a path in UTF-8 without line breaks")]
    UnwritablePath(PathBuf),
}

fn list(faults: &[Fault]) -> String {
    const SHOWN: usize = 40;
    let lines: String = faults.iter().take(SHOWN).map(|fault| format!("\n  {fault}")).collect();
    match faults.len().saturating_sub(SHOWN) {
        0 => format!("verification found:{lines}"),
        more => format!("verification found:{lines}\n  and {more} more"),
    }
}
