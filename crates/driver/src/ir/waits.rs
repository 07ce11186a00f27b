//! Puts in assembly, which AMDGPU's back end leaves alone, the waits of releases that it would drop.

use std::{cell::LazyCell, collections::HashSet};

use llvm::ir::{AtomicOrdering, Block, Editor, Function, Opcode, Value};
use rewrite::analysis::{Loops, reachable_blocks};
use targets::Arch;

pub fn keep(ir: Editor<'_>, arch: Arch) {
    let scopes = |names: &[&str]| Vec::from_iter(names.iter().map(|it| ir.scope_id(it)));
    let of_wave = scopes(&["singlethread", "singlethread-one-as", "wavefront", "wavefront-one-as"]);
    let of_team = scopes(&["workgroup", "workgroup-one-as"]);
    for function in ir.definitions() {
        let late = LazyCell::new(|| in_or_after_loops(function));
        for release in function.instructions().into_iter().filter(|&it| is_release(it)) {
            let Some(scope) = release.scope_id().filter(|it| !of_wave.contains(it)) else {
                continue;
            };
            let is_within_team = of_team.contains(&scope);
            let Some(wait) = arch.store_wait(is_within_team) else { continue };
            // Workaround(dropped-waits): the back end may get here before it has seen a loop's stores.
            if late.contains(&release.block()) {
                ir.before(release).assembly(wait);
            }
            if !is_within_team && arch.writes_cache_back() {
                await_write_back(ir, release, scope, wait);
            }
        }
    }
}

/// Workaround(unawaited-write-back): the back end does not count a cache's write-back as under way.
fn await_write_back<'m>(ir: Editor<'m>, release: Value<'m>, scope: u32, wait: &str) {
    if release.is(Opcode::Fence) {
        ir.before(release.next().expect("a fence ends no block")).assembly(wait);
    } else {
        // Nothing can come between an atomic access and its own write-back.
        let at = ir.before(release);
        at.release_fence(scope);
        at.assembly(wait);
    }
}

fn is_release(instruction: Value<'_>) -> bool {
    use {AtomicOrdering::*, Opcode::*};
    matches!(instruction.opcode(), Some(Fence | Store | AtomicRMW | AtomicCmpXchg))
        && matches!(instruction.ordering(), Release | AcquireRelease | SequentiallyConsistent)
}

fn in_or_after_loops(function: Function<'_>) -> HashSet<Block<'_>> {
    let (loops, mut blocks) = (Loops::of(function), function.blocks());
    blocks.retain(|&it| loops.around(it).is_some());
    reachable_blocks(blocks)
}
