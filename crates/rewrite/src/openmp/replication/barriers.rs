//! Where a team has to meet, so that its sequential part keeps its order.

use std::collections::{HashMap, HashSet};

use llvm::ir::{Block, Function, Value};

use super::effects::Effect;

fn conflict(earlier: Effect, later: Effect) -> bool {
    use Effect::*;
    !matches!((earlier, later), (Read, Read) | (Write | Reduce, Write | Reduce))
}

/// The instructions that need a barrier before them, in the order of the code. `is_cut` picks the edges
/// that are never taken.
pub fn needed<'m>(
    kernel: Function<'m>,
    effects: &HashMap<Value<'m>, Effect>,
    is_cut: impl Fn(Block<'m>, Block<'m>) -> bool,
) -> Vec<Value<'m>> {
    let mut barriers = HashSet::new();
    // What may have happened since the last barrier, where each block starts.
    let mut unordered = HashMap::from([(kernel.entry(), HashSet::new())]);
    let mut pending = vec![kernel.entry()];
    while let Some(block) = pending.pop() {
        let mut since: HashSet<Effect> = unordered[&block].clone();
        for instruction in block.instructions() {
            let Some(&effect) = effects.get(&instruction) else { continue };
            if barriers.contains(&instruction) || since.iter().any(|&it| conflict(it, effect)) {
                barriers.insert(instruction);
                since.clear();
            }
            since.insert(effect);
        }
        for next in block.successors().into_iter().filter(|&it| !is_cut(block, it)) {
            if unordered.get(&next).is_none_or(|known| !since.is_subset(known)) {
                unordered.entry(next).or_default().extend(&since);
                pending.push(next);
            }
        }
    }
    kernel.instructions().into_iter().filter(|it| barriers.contains(it)).collect()
}
