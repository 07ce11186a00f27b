//! Analyses that rewrites share. Each describes the code as it was when the analysis was made.

mod call_graph;
mod control_flow;
mod dominators;
mod locals;
mod loops;
mod pointer_uses;

pub use call_graph::CallGraph;
pub use control_flow::reachable_blocks;
pub use dominators::Dominators;
pub use locals::{forwarded, without_resizing};
pub use loops::{Loops, natural_loop};
pub use pointer_uses::{Action, Exclusion, PointerUses, Use, is_local_variable};
