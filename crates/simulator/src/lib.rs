//! Runs offload programs without a GPU.
//!
//! The program runs unmodified, with stock libomptarget and stand-ins for the vendors' drivers
//! (`stand-in/`), which `host` serves. The `device` holds memory, schedules warps and checks each
//! access. It leaves instructions to an executor: `ir` interprets the IR in the device image.

mod arithmetic;
mod device;
mod error;
mod fault;
mod host;
mod ir;
mod lanes;
mod options;
#[path = "../stand-in/src/protocol.rs"]
mod protocol;
mod statistics;
#[path = "../stand-in/src/wire.rs"]
mod wire;

pub use crate::{
    device::HeapShortfall,
    error::Error,
    fault::{Fault, FaultKind, Site},
    host::{Run, run},
    ir::{EMBED_FLAGS, EMBED_LINK_FLAGS, LoadError, Unsupported, embedded_ir},
    options::Options,
    protocol::FAULT_STATUS,
    statistics::{KernelStatistics, Statistics},
};
