//! Figures that take tools to get: the driver builds and disassembles, the simulator counts, and
//! `report` reads the results.

pub mod bench;
pub mod case;
mod error;
mod load;

pub use error::{Error, Result};
pub use load::load;
