//! Explicit tasks.
//!
//! The thread that creates a task runs it at once, which satisfies every dependence and makes
//! private copies for task reductions needless. Only `detach` can make a task wait: see `pending`.

mod lifecycle;
pub mod pending;
pub mod record;
pub mod taskloop;

pub use lifecycle::{complete, end_implicit, event, fulfill, submit};
