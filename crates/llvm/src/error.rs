//! What can go wrong inside LLVM.

use std::{io, path::PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{name} is larger than the limit of 512 MiB for one module")]
    TooLarge { name: String },
    #[error("{name} is neither LLVM bitcode nor LLVM IR text; make one with clang's `-emit-llvm`")]
    NotIr { name: String },
    #[error(
        "cannot read the bitcode of {name}: {cause}; it is cut short, damaged or from an LLVM \
         newer than 22, so compile it again with clang 22"
    )]
    Bitcode { name: String, cause: String },
    #[error("not valid IR for LLVM 22: {0}")]
    Syntax(String),
    #[error("{name} is not a valid module: {cause}")]
    Invalid { name: String, cause: String },
    #[error("cannot link {name}: {cause}")]
    Link { name: String, cause: String },
    #[error("LLVM has no GPU back end for `{0}`")]
    Target(String),
    #[error("LLVM refused the passes: {0}")]
    Passes(String),
    #[error("LLVM refused its options")]
    Flags,
    /// Errors that LLVM reported while it optimized or generated code.
    #[error("{0}")]
    Diagnosed(String),
}
