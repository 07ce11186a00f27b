//! Which threads run a function.

use std::collections::{HashMap, HashSet};

use abi::environment::ExecutionMode;
use llvm::ir::{Function, Ir, Value};
use petgraph::{algo::kosaraju_scc, graph::DiGraph};

use super::kernel::KernelEnvironment;
use crate::analysis::CallGraph;

/// The functions that the sequential parts of kernels are made of. A region is started by the
/// runtime, so direct calls from a kernel never lead into one.
pub struct SequentialCode<'m> {
    /// The main thread runs these alone, so another thread cannot read their stack.
    pub generic: HashSet<Function<'m>>,
    /// Every thread of a team runs these, each with local variables of its own.
    pub spmd: HashSet<Function<'m>>,
}

impl<'m> SequentialCode<'m> {
    pub fn of(ir: Ir<'m>, graph: &CallGraph<'m>) -> Self {
        let (mut generic, mut spmd) = (HashSet::new(), HashSet::new());
        let mut calls_through_pointers = false;
        for function in ir.definitions() {
            let Some(environment) = KernelEnvironment::of(ir, function) else { continue };
            let reached = graph.reachable_from(function);
            if environment.mode() == ExecutionMode::SPMD {
                // clang makes a kernel SPMD only if its region is written directly in it.
                spmd.extend(
                    reached.into_iter().filter(|it| abi::kernel_name::origin(&it.name()).is_some()),
                );
            } else {
                calls_through_pointers |= reached.iter().any(|&it| graph.has_unknown_call(it));
                generic.extend(reached);
            }
        }
        if calls_through_pointers {
            let targets =
                ir.definitions().into_iter().filter(|&it| may_be_called_through_pointer(it));
            generic.extend(targets.flat_map(|target| graph.reachable_from(target)));
        }
        Self { generic, spmd }
    }
}

/// Whether the program, and not only the runtime, may hold the function's address.
pub fn may_be_called_through_pointer(function: Function<'_>) -> bool {
    let is_harmless = |user: Value<'_>| match user.callee() {
        Some(callee) if callee == function => !user.arguments().contains(&function),
        Some(callee) => callee.name().starts_with("__kmpc_") && !callee.name().contains("task"),
        None => false,
    };
    !function.is_kernel() && !function.users().into_iter().all(is_harmless)
}

/// The functions of which a call can begin while another is under way in the same team.
pub fn reentered<'m>(ir: Ir<'m>, graph: &CallGraph<'m>) -> HashSet<Function<'m>> {
    // `None` stands for wherever a pointer leads.
    let (mut edges, mut nodes) = (DiGraph::new(), HashMap::new());
    let mut add = |from: Option<Function<'m>>, to: Option<Function<'m>>| {
        let [from, to] =
            [from, to].map(|it| *nodes.entry(it).or_insert_with(|| edges.add_node(it)));
        edges.add_edge(from, to, ());
    };
    for caller in ir.definitions() {
        let calls = caller.instructions().into_iter().filter(|&it| is_runtime_call(it));
        let bodies = calls.flat_map(Value::arguments).filter_map(Value::as_function);
        graph.callees(caller).into_iter().chain(bodies).for_each(|it| add(Some(caller), Some(it)));
        if graph.has_unknown_call(caller) {
            add(Some(caller), None);
        }
        if may_be_called_through_pointer(caller) {
            add(None, Some(caller));
        }
    }
    let mut cycles = kosaraju_scc(&edges);
    cycles.retain(|nodes| nodes.len() > 1 || edges.contains_edge(nodes[0], nodes[0]));
    cycles.into_iter().flatten().filter_map(|node| edges[node]).collect()
}

fn is_runtime_call(call: Value<'_>) -> bool {
    call.callee().is_some_and(|callee| callee.name().starts_with("__kmpc_"))
}
