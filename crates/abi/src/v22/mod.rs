//! The ABI of clang, flang and libomptarget 22.

pub mod allocator;
pub mod complex;
pub mod doacross;
pub mod entry;
pub mod environment;
pub mod fortran;
pub mod heap;
pub mod kernel_name;
pub mod launch;
pub mod offload;
pub mod rpc;
pub mod schedule;
pub mod task;
