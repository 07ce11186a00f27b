//! An OpenMP device runtime for AMDGPU and NVPTX. `docs/runtime.md` describes the design.
//!
//! `cargo xtask build-devicertl` compiles it for the GPUs. Cargo builds it for the host only to
//! lint it and to test its arithmetic.

#![cfg_attr(not(test), no_std)]

pub mod abi;
mod allocator;
pub mod arch;
mod console;
mod fault;
mod heap;
mod indirect;
mod libc;
mod rpc;
mod settings;
