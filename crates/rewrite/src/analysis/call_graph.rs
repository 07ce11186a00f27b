//! Which function calls which.

use std::collections::{HashMap, HashSet};

use llvm::ir::{Function, Ir, Opcode};
use petgraph::{
    Direction,
    algo::kosaraju_scc,
    graph::{DiGraph, NodeIndex},
    visit::{Dfs, Reversed, Walker},
};

/// The direct calls of a module.
pub struct CallGraph<'m> {
    graph: DiGraph<Function<'m>, ()>,
    nodes: HashMap<Function<'m>, NodeIndex>,
    with_unknown_calls: HashSet<Function<'m>>,
}

impl<'m> CallGraph<'m> {
    pub fn of(ir: Ir<'m>) -> Self {
        let (mut graph, mut with_unknown_calls) = (DiGraph::new(), HashSet::new());
        let functions = ir.functions();
        let nodes: HashMap<_, _> = functions.iter().map(|&it| (it, graph.add_node(it))).collect();
        for caller in functions {
            for instruction in caller.instructions() {
                use Opcode::{Call, CallBr, Invoke};
                if let Some(callee) = instruction.callee() {
                    graph.update_edge(nodes[&caller], nodes[&callee], ());
                } else if matches!(instruction.opcode(), Some(Call | CallBr | Invoke)) {
                    with_unknown_calls.insert(caller);
                }
            }
        }
        Self { graph, nodes, with_unknown_calls }
    }

    /// Each once, in the order of their first calls.
    pub fn callees(&self, caller: Function<'m>) -> Vec<Function<'m>> {
        let callees = self.graph.neighbors_directed(self.nodes[&caller], Direction::Outgoing);
        let mut callees: Vec<_> = callees.map(|node| self.graph[node]).collect();
        callees.reverse();
        callees
    }

    /// Whether it calls through a pointer, or has inline assembly.
    pub fn has_unknown_call(&self, function: Function<'m>) -> bool {
        self.with_unknown_calls.contains(&function)
    }

    /// `root`, and then all that it calls however deeply, declarations too.
    pub fn reachable_from(&self, root: Function<'m>) -> Vec<Function<'m>> {
        let nodes = Dfs::new(&self.graph, self.nodes[&root]).iter(&self.graph);
        nodes.map(|node| self.graph[node]).collect()
    }

    /// `function`, and then all that call it however deeply.
    pub fn reaching(&self, function: Function<'m>) -> Vec<Function<'m>> {
        let graph = Reversed(&self.graph);
        Dfs::new(graph, self.nodes[&function]).iter(graph).map(|node| self.graph[node]).collect()
    }

    /// The functions that are in a cycle of calls.
    pub fn recursive(&self) -> Vec<Function<'m>> {
        let mut cycles = kosaraju_scc(&self.graph);
        cycles.retain(|nodes| nodes.len() > 1 || self.graph.contains_edge(nodes[0], nodes[0]));
        cycles.into_iter().flatten().map(|node| self.graph[node]).collect()
    }
}
