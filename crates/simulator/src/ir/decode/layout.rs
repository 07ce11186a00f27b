//! The order of a function's blocks, which decides where divergent lanes meet again.
//!
//! A warp always runs its lanes at the lowest position. So each block comes after all that lead to
//! it, and each loop is contiguous and ends in a latch: lanes that leave a loop or skip ahead in
//! it wait for the rest.

use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Block(usize),
    /// Stands for every edge back to this block.
    Latch(usize),
}

/// Orders the blocks that the first one reaches.
pub fn order(successors: &[Vec<usize>]) -> Vec<Item> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (block, targets) in successors.iter().enumerate() {
        targets.iter().for_each(|&target| predecessors[target].push(block));
    }
    let mut items = Vec::new();
    place(0, (0..successors.len()).collect(), [successors, &predecessors], &mut items);
    items
}

/// Places a region's header, then the strongly connected parts of the rest (by Kosaraju's method).
fn place(
    header: usize,
    mut rest: HashSet<usize>,
    graph: [&[Vec<usize>]; 2],
    items: &mut Vec<Item>,
) {
    let [successors, predecessors] = graph;
    rest.remove(&header);
    let reached = postorder(header, successors, &mut rest);
    let mut unplaced: HashSet<_> = reached.iter().copied().filter(|&b| b != header).collect();
    items.push(Item::Block(header));
    for &block in reached.iter().rev() {
        if unplaced.remove(&block) {
            let part = postorder(block, predecessors, &mut unplaced);
            if part.len() > 1 || successors[block].contains(&block) {
                place(block, part.into_iter().collect(), graph, items);
                items.push(Item::Latch(block));
            } else {
                items.push(Item::Block(block));
            }
        }
    }
}

/// Takes what `start` reaches out of `unvisited`. Reversed, it has a branch's first target first.
fn postorder(start: usize, edges: &[Vec<usize>], unvisited: &mut HashSet<usize>) -> Vec<usize> {
    let mut finished = Vec::new();
    let mut path = vec![(start, edges[start].iter())];
    while let Some((block, targets)) = path.last_mut() {
        match targets.rfind(|target| unvisited.remove(target)) {
            Some(&next) => path.push((next, edges[next].iter())),
            None => {
                finished.push(*block);
                path.pop();
            }
        }
    }
    finished
}

#[cfg(test)]
mod tests {
    use super::{Item::*, order};

    #[test]
    fn an_exit_comes_after_the_whole_loop() {
        // 1 heads a loop whose exit, 2, is its first target; 3 loops on itself; 5 is never reached.
        let successors = [vec![1], vec![2, 3], vec![], vec![3, 4], vec![1], vec![2]];
        let expected = [Block(0), Block(1), Block(3), Latch(3), Block(4), Latch(1), Block(2)];
        assert_eq!(order(&successors), expected);
    }

    #[test]
    fn a_loop_with_two_entries_gets_one_header() {
        let successors = [vec![1, 2], vec![2], vec![1, 3], vec![]];
        assert_eq!(order(&successors), [Block(0), Block(2), Block(1), Latch(2), Block(3)]);
    }
}
