//! Runs offload programs without a GPU.
//!
//! The program runs unmodified, with stock libomptarget and stand-ins for the vendors' drivers
//! (`stand-in/`). They hand the device image to this process, which decodes the IR embedded in it
//! (`image`, `decode`) and interprets it warp by warp (`engine`), checking each access (`memory`,
//! `races`).

mod arithmetic;
mod code;
mod decode;
mod engine;
mod fault;
mod gpu;
mod image;
mod lanes;
mod memory;
mod plain;
#[path = "../stand-in/src/protocol.rs"]
mod protocol;
mod races;
mod server;
mod session;
mod statistics;

use std::io;

use targets::Arch;

pub use crate::{
    fault::{Fault, FaultKind, Site},
    protocol::FAULT_STATUS,
    session::{Run, run},
    statistics::{KernelStatistics, Statistics},
};

/// What makes stock clang embed the device code's IR in a program.
pub const EMBED_FLAGS: [&str; 3] =
    ["-foffload-lto", "-Xoffload-linker", "-mllvm=-lto-embed-bitcode=optimized"];
/// The same for flang, and for objects whose device code is bitcode already.
pub const EMBED_LINK_FLAGS: &[&str] = EMBED_FLAGS.split_at(1).1;

#[derive(Clone, Debug)]
pub struct Options {
    pub arch: Arch,
    /// With a seed, warps take turns in a random order; without, in a fixed one.
    pub seed: Option<u64>,
    pub check_races: bool,
    /// The most warp instructions that one launch may take.
    pub budget: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Fault(#[from] Box<Fault>),
    #[error("cannot set up the simulated device")]
    Setup(#[source] io::Error),
    #[error("cannot start `{0}`")]
    Start(String, #[source] io::Error),
    #[error(
        "the program's device code has no embedded IR, which is what the simulator runs; build it \
         with `devicertl cc`, or add `{}` to its compile and link commands",
        EMBED_FLAGS.join(" ")
    )]
    NoEmbeddedIr,
    #[error(
        "the program has only machine code for kernel `{0}`; compile its source with `devicertl cc` \
         or `-foffload-lto`, or, if it is Fortran for NVPTX, give `run` the source"
    )]
    KernelWithoutIr(String),
    #[error(transparent)]
    Ir(#[from] llvm::Error),
    #[error("the device variable `{0}` {1}")]
    Variable(String, String),
    #[error(
        "the program ran no device code on the simulated {0}; it needs a target region, and to be \
         built with `-fopenmp --offload-arch={0}`"
    )]
    NeverOffloaded(Arch),
}
