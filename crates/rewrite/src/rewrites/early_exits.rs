//! A reduction ends with several steps that only a team's first thread takes. In flang's code every other warp
//! tests its threads' numbers before each of them, since LLVM threads no jumps on a GPU.
//!
//! If all ways but one into a block of a kernel lead only through more tests of their own condition to the end, they now
//! go straight there. They are left alone if a barrier, a shuffle or a function's call can follow that block.

use std::collections::HashMap;

use llvm::ir::{Block, Editor, Opcode, Slot, Value};

use crate::{
    analysis::reachable_blocks,
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "early-exits",
    summary: "End a kernel's thread at once where it has only repeated tests left.",
    without: "Every warp steps past each part of a reduction that only the first thread runs.",
    phase: Phase::Linked,
    run,
};

/// In blocks.
const LONGEST_WAY_OUT: usize = 8;

/// An edge into a block that others enter too, and the block that its threads end in.
struct Shortcut<'m> {
    from: Block<'m>,
    join: Block<'m>,
    end: Block<'m>,
}

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for kernel in ir.definitions().into_iter().filter(|it| it.is_kernel()) {
        let (blocks, mut by_join) = (kernel.blocks(), HashMap::<_, Vec<_>>::new());
        let branches = blocks.iter().flat_map(|&block| [(block, true), (block, false)]);
        for way in branches.filter_map(|(block, outcome)| way_out(block, outcome)) {
            shortcut(&way).into_iter().for_each(|it| by_join.entry(it.join).or_default().push(it));
        }
        for join in blocks {
            let Some(shortcuts) = by_join.get(&join) else { continue };
            let mut staying = join.predecessors();
            staying.retain(|&from| shortcuts.iter().all(|it| it.from != from));
            // If ways still met there, AMDGPU's back end would only have more to keep apart.
            if staying.len() == 1 && lanes_are_independent_from(join) {
                pass.attempt(join.terminator(), |_| {
                    shortcuts.iter().for_each(|it| take(ir, it));
                    Ok(())
                });
            }
        }
    }
}

fn condition_of(block: Block<'_>) -> Option<Value<'_>> {
    let branch = block.terminator();
    let decides = matches!(block.successors()[..], [one, other] if one != other);
    (branch.is(Opcode::Br) && decides).then(|| branch.operand(0))
}

fn successor(block: Block<'_>, outcome: bool) -> Block<'_> {
    block.successors()[usize::from(!outcome)]
}

/// The blocks from `start` to the end, if its branch has this outcome and then nothing is done but
/// to test the same again.
fn way_out(start: Block<'_>, outcome: bool) -> Option<Vec<Block<'_>>> {
    let known = condition_of(start).filter(|it| it.is(Opcode::ICmp))?;
    let (mut way, mut has_test) = (vec![start, successor(start, outcome)], false);
    let mut phis = HashMap::new();
    while let [.., from, block] = way[..]
        && way.len() <= LONGEST_WAY_OUT
        && !way[..way.len() - 1].contains(&block)
    {
        let code = block.instructions();
        let (end, code) = code.split_last()?;
        // Round a loop, the numbers that were compared could get new values.
        if code.iter().any(|it| !has_no_effect(*it) || known.operands().contains(it)) {
            return None;
        }
        for &phi in code.iter().filter(|it| it.is(Opcode::Phi)) {
            let edge = phi.incoming_blocks().iter().position(|&it| it == from)?;
            phis.insert(phi, phi.operand(edge));
        }
        if end.is(Opcode::Return) {
            return has_test.then_some(way);
        }
        way.push(match (condition_of(block), &block.successors()[..]) {
            (Some(test), _) => {
                let test = phis.get(&test).copied().unwrap_or(test);
                has_test = true;
                is_same_comparison(test, known).then(|| successor(block, outcome))?
            }
            (None, &[next]) if end.is(Opcode::Br) => next,
            _ => return None,
        });
    }
    None
}

fn is_same_comparison<'m>(test: Value<'m>, known: Value<'m>) -> bool {
    test.is(Opcode::ICmp)
        && (test.int_predicate(), test.operands()) == (known.int_predicate(), known.operands())
}

fn has_no_effect(instruction: Value<'_>) -> bool {
    use Opcode::*;
    instruction.is_lifetime_marker()
        || matches!(instruction.opcode(), Some(Phi | ICmp | FCmp | Select | BitCast))
}

fn shortcut<'m>(way: &[Block<'m>]) -> Option<Shortcut<'m>> {
    let (&end, before_end) = way.split_last()?;
    let mut edges =
        before_end.windows(2).map(|edge| Shortcut { from: edge[0], join: edge[1], end });
    edges.find(|edge| edge.join.predecessors().iter().any(|&it| it != edge.from))
}

/// After a shortcut, lanes need no longer meet at `join`.
fn lanes_are_independent_from(join: Block<'_>) -> bool {
    let is_harmless = |call: Value<'_>| {
        call.callee()
            .is_some_and(|it| it.is_reserved() && !it.has_attribute(Slot::Whole, "convergent"))
    };
    let code = reachable_blocks(vec![join]).into_iter().flat_map(Block::instructions);
    code.filter(|it| it.is(Opcode::Call)).all(is_harmless)
}

fn take<'m>(ir: Editor<'m>, &Shortcut { from, join, end }: &Shortcut<'m>) {
    // Lanes that leave by one `ret` do so together.
    let exit = end.terminator();
    if end.first() != exit {
        ir.split_before(exit);
    }
    ir.redirect(from, join, exit.block());
    // LLVM's C API cannot take an edge from a phi.
    for old in join.instructions().into_iter().filter(|it| it.is(Opcode::Phi)) {
        let new = ir.before(old).phi(old.ty());
        for (value, block) in old.operands().into_iter().zip(old.incoming_blocks()) {
            if block != from {
                ir.add_incoming(new, value, block);
            }
        }
        ir.replace(old, new);
    }
}
