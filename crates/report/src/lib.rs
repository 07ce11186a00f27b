//! Figures from programs, device images and runtime builds: bytes in, figures and pages out.
//!
//! This crate starts no process and prints nothing. Its caller supplies the disassembler.

mod advice;
pub mod bench;
pub mod compare;
mod document;
mod error;
mod image;
mod input;
mod layout;
mod model;
mod names;
mod occupancy;
pub mod offload;
pub mod profile;
pub mod remarks;
pub mod render;
mod runtime;
mod stored;
pub mod threshold;

pub use crate::{
    document::{Document, PassTime, StageTime, Timings},
    error::{Error, Fault},
    image::{Disassembler, measure_image},
    input::{MAX_FILE_BYTES, MAX_TEXT_BYTES, load, load_remarks, measure_program},
    model::*,
    names::kernel_label,
};
