//! One module per command, each with its `Args` and its `run`.

pub mod build;
pub mod completions;
pub mod doctor;
pub mod setup;
pub mod worker;
