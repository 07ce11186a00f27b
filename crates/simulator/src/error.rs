//! Why a run was stopped.

use std::io;

use targets::Arch;

use crate::{fault::Fault, ir::LoadError, machine::CodeObjectError};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Fault(#[from] Box<Fault>),
    #[error("cannot set up the simulated device")]
    Setup(#[source] io::Error),
    #[error("cannot start `{0}`")]
    Start(String, #[source] io::Error),
    #[error(
        "the program was started without the `LD_PRELOAD` that `run` sets, so its map clauses \
         cannot be checked; have the script that starts it keep that variable"
    )]
    NotPreloaded,
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    CodeObject(#[from] CodeObjectError),
    #[error(
        "the program ran no device code on the simulated {0}; it needs a target region, and to be \
         built with `-fopenmp --offload-arch={0}`"
    )]
    NeverOffloaded(Arch),
}
