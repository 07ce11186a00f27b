//! Why a tool cannot be used.

use std::{io, path::PathBuf};

use crate::versions::{LLVM_MAJOR, RUST_RELEASE};

#[derive(Debug, thiserror::Error)]
pub enum ToolchainError {
    #[error("cannot find the running program: {0}")]
    NoOwnPath(io::Error),
    #[error("there is no home folder; set DEVICERTL_HOME and DEVICERTL_CACHE_DIR")]
    NoHome,
    #[error(
        "cannot run `{0}`, which compiles the runtime; install rustup (https://rustup.rs), then run \
         `rustup toolchain install {RUST_RELEASE} --component rust-src`"
    )]
    NoRust(String),
    #[error(
        "the runtime needs Rust {RUST_RELEASE} with LLVM {LLVM_MAJOR}, but `{rustc}` is {found}; run \
         `rustup toolchain install {RUST_RELEASE} --component rust-src`, or point RUSTC at that release"
    )]
    WrongRust { rustc: String, found: String },
    #[error(
        "the runtime needs the source of Rust's `core` in {}, and rustup could not add it; run \
         `rustup component add rust-src --toolchain {RUST_RELEASE}`, or install your system's \
         rust-src package\n{cause}",
        library.display()
    )]
    NoRustSource { library: PathBuf, cause: String },
    #[error(
        "cannot find clang {LLVM_MAJOR}; run `devicertl setup clang`, or point DEVICERTL_CLANG at it"
    )]
    NoClang,
    #[error("DEVICERTL_CLANG is {}, which does not run as a clang; correct it or unset it", .0.display())]
    NotClang(PathBuf),
    #[error(
        "{} is clang {version}, but bitcode and the device ABI change with each major version, and \
         the runtime has those of clang {LLVM_MAJOR}; run `devicertl setup clang`, or point \
         DEVICERTL_CLANG at a clang {LLVM_MAJOR}",
        path.display()
    )]
    WrongClang { path: PathBuf, version: String },
    #[error("cannot run {}; name a clang or flang {LLVM_MAJOR}, or leave the compiler out", .0.display())]
    NoCompiler(PathBuf),
    #[error(
        "{} is not named like clang, clang++ or flang, and `cc` runs no other compiler; have the \
         build use clang-{LLVM_MAJOR}, clang++-{LLVM_MAJOR} or flang-{LLVM_MAJOR}",
        .0.display()
    )]
    OtherCompiler(PathBuf),
    #[error("{} is missing; run `devicertl setup {part}`", path.display())]
    NoLlvmTool { path: PathBuf, part: &'static str },
    #[error("cannot find CUDA's ptxas; run `devicertl setup cuda`, or set CUDA_PATH")]
    NoCuda,
}
