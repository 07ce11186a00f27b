//! Runs steps on the registers of a wave.

mod compute;
mod control;
mod exchange;
mod memory;
mod order;
mod registers;
mod start;
mod stepper;
mod waits;
mod wave;

pub use self::start::Machine;
