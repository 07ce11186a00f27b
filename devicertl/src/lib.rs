//! An OpenMP device runtime for AMDGPU and NVPTX. `docs/runtime.md` describes the design.
//!
//! `cargo xtask build-devicertl` compiles it for the GPUs. Cargo builds it for the host only to
//! lint it and to test its arithmetic.

#![cfg_attr(not(test), no_std)]

pub mod abi;
mod affinity;
mod allocator;
mod arch;
mod barrier;
mod console;
mod copyprivate;
mod fault;
mod feature;
mod fortran;
mod heap;
mod icv;
mod indirect;
mod kernel;
mod libc;
mod lock;
mod outlined;
mod parallel;
mod reduction;
mod rpc;
mod scope;
mod settings;
mod shared_stack;
mod task;
mod team;
mod team_state;
mod workshare;
