//! The boundary to LLVM. No other crate uses inkwell, and this one knows nothing of TOML, cargo or
//! the terminal.
#![allow(unsafe_code, reason = "this crate is the boundary to LLVM's C API")]

mod context;
mod edit;
mod error;
mod flags;
mod integers;
mod inventory;
mod ir;
mod machine;
mod module;
mod passes;
pub mod plain;
mod program;
mod rewrite;
mod runtime;

pub use context::{Context, Diagnostic, MAX_MODULE_BYTES, Severity};
pub use error::Error;
pub use flags::{PassTime, finish_timing, set_flags, start_timing};
pub use integers::WideInteger;
pub use inventory::{FunctionSize, Inventory, VariableSize};
pub use machine::{FileKind, Machine};
pub use module::Module;
pub use passes::{Base, Level, Pipeline};
pub use program::SharedVariable;
pub use rewrite::{Rewrite, SIZED_COPYPRIVATE};
pub use runtime::{NotConvergent, Symbol, VectorAccess, Visibility};

/// The version of the library that is loaded, such as `22.1.2`.
pub fn version() -> String {
    let (major, minor, patch) = inkwell::support::get_llvm_version();
    format!("{major}.{minor}.{patch}")
}
