//! A function's blocks as a graph.

use std::collections::{HashMap, HashSet};

use llvm::ir::{Block, Function};
use petgraph::graph::{DiGraph, NodeIndex};

pub(super) struct ControlFlow<'m> {
    pub graph: DiGraph<Block<'m>, ()>,
    pub nodes: HashMap<Block<'m>, NodeIndex>,
}

impl<'m> ControlFlow<'m> {
    pub fn of(function: Function<'m>) -> Self {
        let (mut graph, blocks) = (DiGraph::new(), function.blocks());
        let nodes: HashMap<_, _> = blocks.iter().map(|&it| (it, graph.add_node(it))).collect();
        for block in blocks {
            for successor in block.successors() {
                graph.add_edge(nodes[&block], nodes[&successor], ());
            }
        }
        Self { graph, nodes }
    }
}

/// These blocks, and all that can run after one of them.
pub fn reachable_blocks<'m>(mut pending: Vec<Block<'m>>) -> HashSet<Block<'m>> {
    let mut reached = HashSet::new();
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            pending.extend(block.successors());
        }
    }
    reached
}
