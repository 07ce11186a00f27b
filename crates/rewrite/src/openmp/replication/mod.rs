//! What it takes for every thread of a team to run a kernel's sequential part.

pub mod barriers;
pub mod effects;
pub mod variables;
