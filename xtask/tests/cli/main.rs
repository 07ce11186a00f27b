//! Runs the `devicertl` command as its users do.

#[path = "../support/mod.rs"]
mod support;

mod bench;
mod build;
mod difftest;
mod dist;
mod doctor;
mod examples;
mod friction;
mod help;
mod install;
mod link;
mod machine_code;
mod openmp_support;
mod readme;
mod released;
mod report;
mod run;
mod setup;
mod surroundings;
mod targets;
mod tidy;
mod workarounds;
