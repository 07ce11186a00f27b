//! What can be wrong with an input.

use std::{fmt::Display, io, path::PathBuf};

/// A fault, with the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("cannot read it: {0}")]
    Unreadable(#[from] io::Error),
    #[error("it is larger than the limit of {} MiB for {what}", limit >> 20)]
    TooLarge { what: &'static str, limit: u64 },
    #[error("it has more than {limit} {what}, which is the limit")]
    TooMany { what: &'static str, limit: usize },
    #[error(
        "not a kind of file that has figures; give a linked program, an AMDGPU code object, \
         a cubin, a runtime folder, or JSON that devicertl wrote"
    )]
    Foreign,
    #[error("it holds no GPU code; build it with `-fopenmp --offload-arch=ARCH`")]
    NoDeviceCode,
    #[error("its GPU code is not linked yet; give the linked program or device image")]
    NotLinked,
    #[error("the {part} is truncated or damaged ({detail}); build or copy the file again")]
    Damaged { part: &'static str, detail: String },
    #[error(
        "it is version {found} of {format}, and this release reads up to version {supported}; \
         use a newer devicertl"
    )]
    TooNew { format: &'static str, found: u64, supported: u64 },
}

impl Fault {
    pub(crate) fn damaged(part: &'static str, detail: impl Display) -> Self {
        Self::Damaged { part, detail: detail.to_string() }
    }

    pub(crate) fn in_file(self, path: impl Into<PathBuf>) -> Error {
        Error { path: path.into(), fault: self }
    }
}

impl From<object::Error> for Fault {
    fn from(error: object::Error) -> Self {
        Self::damaged("ELF structure", error)
    }
}
