//! The boundary to LLVM. No other crate uses inkwell, and this one knows nothing of OpenMP, TOML,
//! cargo or the terminal.
#![allow(unsafe_code, reason = "this crate is the boundary to LLVM's C API")]

mod context;
mod diagnostics;
mod disassembler;
mod error;
mod flags;
mod inventory;
pub mod ir;
mod machine;
mod module;
mod strings;
mod symbols;

pub use context::{Context, MAX_MODULE_BYTES};
pub use diagnostics::{Diagnostic, Severity};
pub use disassembler::Disassembler;
pub use error::Error;
pub use flags::{PassTime, finish_timing, set_flags, start_timing};
pub use inventory::{FunctionSize, Inventory, VariableSize};
pub use machine::{FileKind, Level, Machine};
pub use module::Module;
pub use symbols::Symbol;

/// The version of the library that is loaded, such as `22.1.2`.
pub fn version() -> String {
    let (major, minor, patch) = inkwell::support::get_llvm_version();
    format!("{major}.{minor}.{patch}")
}
