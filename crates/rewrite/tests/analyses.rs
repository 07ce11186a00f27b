//! The analyses that rewrites share. Each rewrite's own tests are in the folder of its name, and
//! `xtask/tests/rewrites` runs them.

use llvm::{
    Context,
    ir::{Function, Value},
};
use rewrite::analysis::{CallGraph, Dominators, Loops, forwarded};

/// The blocks are numbered in their order: a diamond, a loop with two entries, and dead code.
const FLOW: &str = "
define void @flow(i1 %c) {
b0: br i1 %c, label %b1, label %b2
b1: br label %b3
b2: br label %b3
b3: br i1 %c, label %b4, label %b5
b4: br label %b5
b5: br i1 %c, label %b4, label %b6
b6: br i1 %c, label %b6, label %b7
b7: ret void
b8: br label %b7
}";

#[test]
fn a_block_is_dominated_by_what_every_path_passes() {
    let context = Context::new();
    let module = context.parse("flow", FLOW.as_bytes()).unwrap();
    let function = module.ir().function("flow").unwrap();
    let (blocks, dominators) = (function.blocks(), Dominators::of(function));
    let of = |block: usize| {
        Vec::from_iter((0..9).filter(|&it| dominators.dominates(blocks[it], blocks[block])))
    };
    assert_eq!(of(3), [0, 3]);
    assert_eq!(of(4), [0, 3, 4]);
    assert_eq!(of(7), [0, 3, 5, 6, 7]);
    assert_eq!(of(8).len(), 9);
}

#[test]
fn any_cycle_is_a_loop() {
    let context = Context::new();
    let module = context.parse("flow", FLOW.as_bytes()).unwrap();
    let function = module.ir().function("flow").unwrap();
    let loops = Loops::of(function);
    let sizes =
        function.blocks().into_iter().map(|block| loops.around(block).map_or(0, <[_]>::len));
    assert_eq!(Vec::from_iter(sizes), [0, 0, 0, 0, 2, 2, 1, 0, 0]);
}

#[test]
fn calls_are_followed_both_ways() {
    let ir = "
        declare void @leaf()
        define void @root() { call void @even()  call void @leaf()  call void @even()  ret void }
        define void @even() { call void @odd()  ret void }
        define void @odd() { call void @even()  ret void }
        define void @apart(ptr %f) { call void %f(ptr @root)  ret void }";
    let context = Context::new();
    let module = context.parse("calls", ir.as_bytes()).unwrap();
    let (graph, named) = (CallGraph::of(module.ir()), |name| module.ir().function(name).unwrap());
    let names = |functions: Vec<Function<'_>>| Vec::from_iter(functions.iter().map(|it| it.name()));
    let sorted = |functions| {
        let mut names = names(functions);
        names.sort();
        names
    };
    assert_eq!(names(graph.callees(named("root"))), ["even", "leaf"]);
    assert_eq!(sorted(graph.reachable_from(named("root"))), ["even", "leaf", "odd", "root"]);
    assert_eq!(sorted(graph.reaching(named("odd"))), ["even", "odd", "root"]);
    assert_eq!(sorted(graph.recursive()), ["even", "odd"]);
    assert!(graph.has_unknown_call(named("apart")) && !graph.has_unknown_call(named("root")));
}

#[test]
fn only_a_load_after_the_one_store_is_forwarded() {
    let ir = "
        define void @locals(i32 %given) {
          %once = alloca i32
          %twice = alloca i32
          %early = load i32, ptr %once
          store i32 %given, ptr %once
          %late = load i32, ptr %once
          store i32 %given, ptr %twice
          store i32 0, ptr %twice
          %either = load i32, ptr %twice
          ret void
        }";
    let context = Context::new();
    let module = context.parse("locals", ir.as_bytes()).unwrap();
    let function = module.ir().function("locals").unwrap();
    let dominators = Dominators::of(function);
    let loads = function.instructions().into_iter().filter(|it| it.ty().bits().is_some());
    let sources = loads.map(|load| forwarded(module.ir(), &dominators, load)).map(Value::name);
    assert_eq!(Vec::from_iter(sources), ["early", "given", "either"]);
}
