//! The simulated GPU, less its instruction set: memory, the scheduling of warps, barriers, the
//! checks, the counts and the driver's services.
//!
//! An [`Executor`] supplies the instructions. The device gives one of its warps a [`Turn`], which
//! is the executor's only way to act on the device.

mod access;
mod atomicity;
mod bulk;
mod executor;
mod heap_use;
mod host_view;
mod kernel;
mod launch;
mod livelock;
mod map_check;
pub mod maps;
pub mod memory;
mod observe;
mod operands;
mod printf;
mod profile;
mod races;
mod ranges;
mod schedule;
mod scheduler;
mod services;
mod source;
mod special;
mod state;
mod status;
mod target;
mod team;
mod turn;
mod wave;

pub use self::{
    atomicity::{Atomicity, Ordering, Scope},
    executor::{Executor, WarpState},
    heap_use::HeapShortfall,
    kernel::{Kernel, Module},
    launch::{Launch, Request},
    operands::{Addresses, Instruction},
    scheduler::{Device, Ending, Progress},
    services::Service,
    source::{Facts, Frame, Loaded, Position, SourceMap},
    special::Special,
    status::{Arrival, Place, Status, Wait},
    turn::Turn,
    wave::InstructionKind,
};
