//! One module per command, each with its `Args` and its `run`.

pub mod bench;
pub mod build;
pub mod compare;
pub mod completions;
pub mod doctor;
pub mod report;
pub mod setup;
pub mod worker;
