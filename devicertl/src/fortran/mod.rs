//! The part of flang's runtime that ordinary device code calls: array assignment, whole-array
//! reductions, `mod` of reals, string comparison and list-directed output.

pub mod assign;
pub mod descriptor;
pub mod output;
pub mod reduce;
pub mod scalar;
