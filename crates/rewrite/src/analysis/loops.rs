//! Which blocks can run more than once in a call of their function.

use std::collections::{HashMap, HashSet};

use llvm::ir::{Block, Function};
use petgraph::algo::kosaraju_scc;

use super::control_flow::ControlFlow;

/// A function's outermost loops. Any cycle counts, so one that `goto` enters twice does too.
pub struct Loops<'m> {
    loops: Vec<Vec<Block<'m>>>,
    containing: HashMap<Block<'m>, usize>,
}

impl<'m> Loops<'m> {
    pub fn of(function: Function<'m>) -> Self {
        let ControlFlow { graph, .. } = ControlFlow::of(function);
        let mut cycles = kosaraju_scc(&graph);
        cycles.retain(|nodes| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]));
        let loops: Vec<Vec<_>> =
            cycles.iter().map(|nodes| nodes.iter().map(|&node| graph[node]).collect()).collect();
        let members = loops.iter().zip(0..).flat_map(|(it, at)| it.iter().map(move |&it| (it, at)));
        Self { containing: members.collect(), loops }
    }

    /// The blocks of the outermost loop that holds `block`.
    pub fn around(&self, block: Block<'m>) -> Option<&[Block<'m>]> {
        self.containing.get(&block).map(|&index| self.loops[index].as_slice())
    }
}

/// The blocks of the loop that goes back from `latch` to `header`, which dominates it.
pub fn natural_loop<'m>(header: Block<'m>, latch: Block<'m>) -> HashSet<Block<'m>> {
    let (mut blocks, mut pending) = (HashSet::from([header]), vec![latch]);
    while let Some(block) = pending.pop() {
        if blocks.insert(block) {
            pending.extend(block.predecessors());
        }
    }
    blocks
}
