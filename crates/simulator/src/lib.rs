//! Runs offload programs without a GPU.
//!
//! The program runs unmodified, with stock libomptarget and stand-ins for the vendors' drivers
//! (`stand-in/`), which `host` serves. The `device` holds memory, schedules warps and checks each
//! access. It leaves instructions to an executor: `ir` interprets the IR in the device image,
//! and `machine` runs AMD's machine code.

mod arithmetic;
mod device;
mod error;
mod fault;
mod host;
mod ir;
mod lanes;
mod machine;
mod meter;
mod names;
mod options;
#[path = "../stand-in/src/protocol.rs"]
mod protocol;
#[path = "../stand-in/src/wire.rs"]
mod wire;

pub use statistics::{KernelStatistics, MachineCounts, Statistics};

pub use crate::{
    device::HeapShortfall,
    error::Error,
    fault::{Fault, FaultKind, Site},
    host::{Run, run},
    ir::{EMBED_FLAGS, EMBED_LINK_FLAGS, LoadError, Unsupported, embedded_ir},
    machine::{CodeObjectError, runs_machine_code},
    meter::{Activity, Meter},
    options::{MAX_DEVICES, Options},
    protocol::FAULT_STATUS,
};
