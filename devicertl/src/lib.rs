//! An OpenMP device runtime for AMDGPU and NVPTX. `docs/runtime.md` describes the design.
//!
//! `cargo xtask build-devicertl` compiles it for the GPUs. Cargo builds it for the host only to
//! lint it and to test its arithmetic.
//!
//! The modules form layers, from the bottom up. None imports from a later layer, or in a circle.

#![cfg_attr(not(test), no_std)]

// The hardware.
mod arch;
mod settings;

// Memory, and the way to the host.
mod console;
mod fault;
mod feature;
mod heap;
mod libc;
mod math;
mod rpc;
mod rpc_client;
mod team_state;

// Where a thread stands: its kernel, team and task.
mod barrier;
mod icv;
mod mode;
mod scope;
mod task_handle;
mod team;

// The constructs and routines.
mod affinity;
mod allocator;
mod copyprivate;
mod error_directive;
mod fortran;
mod indirect;
mod lock;
mod outlined;
mod parallel;
mod reduction;
mod shared_stack;
mod task;
mod workshare;

// A kernel's start, which resets all of the above.
mod kernel;

// The only way in.
pub mod exports;
