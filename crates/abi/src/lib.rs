//! What clang's device code, libomptarget and a device runtime agree on: layouts, schedule kinds,
//! and entry points with their arguments.
//!
//! The ABI changes with each major version of clang, so each version has a module. The root names
//! the one that this release supports.
#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

mod call;
pub mod v22;

pub use call::Call;
pub use v22::*;
