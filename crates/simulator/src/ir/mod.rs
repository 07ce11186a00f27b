//! The executor for LLVM IR. `image` finds the IR in a device image, `plain` copies it out of LLVM,
//! `decode` turns that into `code`, and `execute` runs it.

mod code;
mod decode;
mod execute;
mod image;
mod loader;
mod plain;
mod source;
mod structors;
mod unsupported;

pub use self::{
    image::{EMBED_FLAGS, EMBED_LINK_FLAGS, embedded_ir},
    loader::{LoadError, Loader},
    unsupported::Unsupported,
};
