//! What can go wrong in the driver. Each message names the cause and, where there is one, the fix.

use std::{
    io,
    path::{Path, PathBuf},
};

use pipeline_config::Stage;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Config(#[from] pipeline_config::Error),
    #[error(transparent)]
    Llvm(#[from] llvm::Error),
    #[error(transparent)]
    Toolchain(#[from] crate::toolchain::Problem),
    #[error(transparent)]
    Link(#[from] crate::link::LinkError),
    #[error(transparent)]
    Package(#[from] crate::package::Problem),
    #[error(transparent)]
    Shell(#[from] xshell::Error),
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{tool} failed:\n{output}")]
    Tool { tool: String, output: String },
    #[error("cannot read the workspace: {0}")]
    Workspace(#[from] cargo_metadata::Error),
    /// An error that a stage returned in its worker process.
    #[error("{0}")]
    Stage(String),
    #[error(
        "LLVM stopped in the `{stage}` stage ({status}); check the inputs, `{stage}.passes` and \
         `{stage}.llvm-args`\n{output}"
    )]
    Crash { stage: Stage, status: String, output: String },
    #[error("{} is missing; build the runtime with `devicertl build-devicertl`", .0.display())]
    NoRuntime(PathBuf),
    #[error("cannot read {}: {cause}; build the runtime again", path.display())]
    Manifest { path: PathBuf, cause: String },
    #[error("{}", list(.0))]
    Verification(Vec<crate::verify::Fault>),
    #[error("cannot tell the language of {}; a source ends in .c, .cpp, .cc, .cxx, .ll or .bc", .0.display())]
    UnknownLanguage(PathBuf),
    #[error(
        "{name} is for `{triple}`, which is not a GPU; compile it with `--target=amdgcn-amd-amdhsa` or `--target=nvptx64-nvidia-cuda`"
    )]
    ForeignSource { name: String, triple: String },
    #[error("a configuration file cannot name {0:?}; use a path in UTF-8 without line breaks")]
    UnwritablePath(PathBuf),
}

fn list(faults: &[crate::verify::Fault]) -> String {
    const SHOWN: usize = 40;
    let lines: String = faults.iter().take(SHOWN).map(|fault| format!("\n  {fault}")).collect();
    match faults.len().saturating_sub(SHOWN) {
        0 => format!("verification found:{lines}"),
        more => format!("verification found:{lines}\n  and {more} more"),
    }
}

/// Says which file an I/O error is about: `fs::read(path).cannot("read", path)`.
pub trait IoContext<T> {
    fn cannot(self, action: &'static str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, action: &'static str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| Error::Io { action, path: path.as_ref().into(), cause })
    }
}
