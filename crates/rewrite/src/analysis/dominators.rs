//! What has always run before what.

use std::iter;

use llvm::ir::{Block, Function, Value};
use petgraph::{algo::dominators, graph::NodeIndex};

use super::control_flow::ControlFlow;

pub struct Dominators<'m> {
    flow: ControlFlow<'m>,
    tree: dominators::Dominators<NodeIndex>,
}

impl<'m> Dominators<'m> {
    /// `function` has a body.
    pub fn of(function: Function<'m>) -> Self {
        let flow = ControlFlow::of(function);
        let tree = dominators::simple_fast(&flow.graph, flow.nodes[&function.entry()]);
        Self { flow, tree }
    }

    /// Whether every path to `block` passes `first`, or starts there. No path leads to dead code.
    pub fn dominates(&self, first: Block<'m>, block: Block<'m>) -> bool {
        let [first, block] = [first, block].map(|it| self.flow.nodes[&it]);
        self.tree.dominators(block).is_none_or(|mut all| all.any(|it| it == first))
    }

    /// Whether the instruction `first` has run whenever `instruction` is reached.
    pub fn precedes(&self, first: Value<'m>, instruction: Value<'m>) -> bool {
        if first.block() == instruction.block() {
            iter::successors(first.next(), |it| it.next()).any(|it| it == instruction)
        } else {
            self.dominates(first.block(), instruction.block())
        }
    }
}
