//! The differential tester.
//!
//! A seed becomes a [`Kernel`]: a tree of what its [`Language`] can say (`tree`, `generate`). `scope` says
//! which trees are valid OpenMP with one possible result, `evaluate` computes that result serially,
//! and [`sources`] prints a program that checks it. [`Batch`] chooses builds, [`Trial`] judges their runs,
//! and [`shrink`] reduces a failure. Compilers and the executor stay behind [`Tools`], which
//! [`Simulated`] implements, and [`Campaign`] does all of it for a range of seeds.

mod batch;
mod campaign;
mod edit;
mod evaluate;
mod generate;
mod known;
mod language;
mod print;
mod scope;
mod shrink;
mod simulated;
#[cfg(test)]
mod tests;
mod tree;
mod trial;

pub use crate::{
    batch::{Batch, Build, Choices, Level, Link, Schedule},
    campaign::{Campaign, Kept, Progress, Summary, Totals},
    known::{CC_ONLY, Feature},
    language::Language,
    print::{Source, sources},
    shrink::shrink,
    simulated::Simulated,
    tree::Kernel,
    trial::{Failure, Finding, Outcome, Output, Tools, Trial},
};
