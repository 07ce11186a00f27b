//! Workaround(dropped-waits): AMDGPU's back end deletes the wait of a release if no store is under way when it
//! first gets there, which may be before it has seen a loop's stores. So a release in or after a loop
//! gets a wait in assembly, which it leaves alone.

use std::collections::{HashMap, HashSet};

use llvm::ir::{AtomicOrdering, Block, Editor, Function, Opcode, Value};
use petgraph::{algo::kosaraju_scc, graphmap::DiGraphMap};
use targets::Arch;

pub fn keep(ir: Editor<'_>, arch: Arch) {
    let scopes = |names: &[&str]| Vec::from_iter(names.iter().map(|it| Some(ir.scope_id(it))));
    let of_wave = scopes(&["singlethread", "singlethread-one-as", "wavefront", "wavefront-one-as"]);
    let of_team = scopes(&["workgroup", "workgroup-one-as"]);
    let blocks = ir.definitions().into_iter().flat_map(in_or_after_loops);
    let mut releases = Vec::from_iter(blocks.flat_map(Block::instructions));
    releases.retain(|&it| is_release(it) && !of_wave.contains(&it.scope_id()));
    for release in releases {
        ir.before(release).assembly(wait(arch, of_team.contains(&release.scope_id())));
    }
}

fn wait(arch: Arch, is_within_team: bool) -> &'static str {
    let is_of = |generation| arch.name.starts_with(generation);
    if is_of("gfx10") || is_of("gfx11") {
        "s_waitcnt lgkmcnt(0)\ns_waitcnt_vscnt null, 0"
    } else if is_of("gfx1") {
        "s_wait_storecnt_dscnt 0"
    } else if is_within_team {
        // A team's waves share one cache.
        "s_waitcnt lgkmcnt(0)"
    } else {
        "s_waitcnt vmcnt(0) lgkmcnt(0)"
    }
}

fn is_release(instruction: Value<'_>) -> bool {
    use {AtomicOrdering::*, Opcode::*};
    matches!(instruction.opcode(), Some(Fence | Store | AtomicRMW | AtomicCmpXchg))
        && matches!(instruction.ordering(), Release | AcquireRelease | SequentiallyConsistent)
}

fn in_or_after_loops(function: Function<'_>) -> Vec<Block<'_>> {
    let mut blocks = function.blocks();
    let numbers: HashMap<_, _> = blocks.iter().copied().zip(0usize..).collect();
    let edges = blocks
        .iter()
        .flat_map(|from| from.successors().into_iter().map(|to| (numbers[from], numbers[&to])));
    let graph = DiGraphMap::<_, ()>::from_edges(edges);
    let mut cycles = kosaraju_scc(&graph);
    cycles.retain(|it| it.len() > 1 || graph.contains_edge(it[0], it[0]));
    let (mut reached, mut pending) = (HashSet::new(), cycles.concat());
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            pending.extend(graph.neighbors(block));
        }
    }
    blocks.retain(|it| reached.contains(&numbers[it]));
    blocks
}
