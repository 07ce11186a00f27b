//! The ABI of clang, flang and libomptarget 22.

pub mod entry;
pub mod environment;
pub mod kernel_name;
pub mod offload;
pub mod schedule;
