//! One module per command, each with its `Args` and its `run`.

pub mod bench;
pub mod build;
pub mod cc;
pub mod compare;
pub mod completions;
pub mod difftest;
pub mod dist;
pub mod doctor;
pub mod explain;
pub mod hook;
pub mod install;
pub mod link;
pub mod report;
pub mod run;
pub mod setup;
pub mod worker;
