//! What the stages do to IR, and ask of it, apart from the rewrites.

mod assumptions;
pub mod audit;
pub mod back_end;
pub mod circles;
pub mod embed;
pub mod fortran;
pub mod global_pointers;
pub mod integers;
pub mod lower;
pub mod pipeline;
pub mod promote;
pub mod separate;
mod shield;
pub mod symbols;
mod waits;
pub mod workarounds;

/// The attribute of the functions that `cc` had the compiler leave unoptimized.
pub const DEFERRED: &str = "devicertl-deferred";
