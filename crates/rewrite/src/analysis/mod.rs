//! Analyses that rewrites share. Each describes the code as it was when the analysis was made.

mod call_graph;
mod control_flow;
mod dominators;
mod locals;
mod loops;

pub use call_graph::CallGraph;
pub use dominators::Dominators;
pub use locals::{forwarded, without_resizing};
pub use loops::Loops;
