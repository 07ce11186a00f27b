//! What the `compile` and `export` stages do to the runtime's IR, and what verification asks of it.

mod audit;
mod lower;
mod symbols;

pub use audit::{NotConvergent, VectorAccess};
pub use symbols::{Symbol, Visibility};

/// Where a team's state lives, on both families.
pub(crate) const SHARED_MEMORY: u32 = 3;
