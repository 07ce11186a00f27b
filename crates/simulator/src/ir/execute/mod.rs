//! Runs decoded steps on the device, for all the lanes of a group at once.

mod control;
mod exchange;
mod group;
mod interpreter;
mod step;
mod stepper;
mod warp;

pub use self::interpreter::{Entry, Interpreter, Parameter, SpareRegisters};
