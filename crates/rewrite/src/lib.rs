//! Rewrites of a program's device code, nearly all made before the runtime is linked in.
//!
//! Each matches what clang 22 or flang 22 emits, and leaves alone whatever it cannot prove. [`ALL`] lists them,
//! and their settings and their manual follow from that list.
#![forbid(unsafe_code)]

pub mod analysis;
mod blocks;
pub mod flang;
pub mod launch;
mod openmp;
mod pass;
mod remark;
mod rewrites;

pub use pass::{Invalid, Phase, Rewrite, Target};
pub use remark::{Remark, Verdict};
pub use rewrites::{ALL, finish};
