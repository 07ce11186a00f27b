//! Runs the `devicertl` command as its users do.

#[path = "../support/mod.rs"]
mod support;

mod doctor;
mod setup;
mod tidy;
