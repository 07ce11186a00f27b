//! Workaround(circular-initializers): NVPTX's back end stops at variables whose initial values point to
//! each other, as do the tables of a Fortran type that holds itself, or a ring in C. They get their values
//! from a constructor instead, which libomptarget runs when it loads the image.

use std::collections::HashMap;

use llvm::{
    Context, Error, Module,
    ir::{Ir, Value},
};
use petgraph::{algo::kosaraju_scc, graph::DiGraph};

const CONSTRUCTOR: &str = "__devicertl_close_circles";

pub fn open<'c>(context: &'c Context, module: &mut Module<'c>) -> Result<(), Error> {
    if in_circles(module.ir()).is_empty() {
        return Ok(());
    }
    // It precedes the program's own constructors, which may read the variables.
    let text = format!(
        "declare void @{CONSTRUCTOR}()\n\
         @llvm.global_ctors = appending global [1 x {{ i32, ptr, ptr }}] \
         [{{ i32, ptr, ptr }} {{ i32 0, ptr @{CONSTRUCTOR}, ptr null }}]"
    );
    let mut list = context.parse("the list of constructors", text.as_bytes())?;
    list.set_target(&module.triple(), &module.data_layout());
    module.link(list)?;
    module.edit(|ir| {
        let constructor = ir.function(CONSTRUCTOR).expect("the list declares it");
        let builder = ir.at_end(ir.append_block(constructor));
        for variable in in_circles(*ir) {
            builder.store(variable.initializer().expect("it points to another"), variable);
            ir.set_initializer(variable, variable.value_type().zero());
            ir.make_mutable(variable);
        }
        builder.return_void();
        ir.internalize(*constructor);
    });
    Ok(())
}

fn in_circles<'m>(ir: Ir<'m>) -> Vec<Value<'m>> {
    let mut graph = DiGraph::new();
    let nodes: HashMap<_, _> =
        ir.variables().into_iter().map(|it| (it, graph.add_node(it))).collect();
    for variable in ir.variables() {
        for holder in variable.referrers().iter().filter_map(|it| nodes.get(it)) {
            graph.add_edge(*holder, nodes[&variable], ());
        }
    }
    let mut circles = kosaraju_scc(&graph);
    circles.retain(|nodes| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]));
    circles.into_iter().flatten().map(|node| graph[node]).collect()
}
