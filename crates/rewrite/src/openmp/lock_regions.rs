//! Finding the code that may run while a lock is held.
//!
//! A region starts at a call that may take a thread's first lock, and goes on while a release may
//! follow. Regions can overlap each other, and the code that runs with no lock.

use std::collections::{BTreeSet, HashMap};

use abi::entry::{ACTIVE_LANES, CRITICAL};
use llvm::ir::{Function, Opcode, Value};

use super::{
    calls::calls_in,
    lock_effects::{Count, Effects},
};

/// One call that changes the number of locks or may wait, or else what lies between such calls
/// in a block.
pub struct Piece<'m> {
    pub first: Value<'m>,
    pub change: Count,
    /// Whether it may call a function that takes locks and releases none.
    takes: bool,
    /// The reverse.
    releases: bool,
    wait: Option<String>,
    pub successors: Vec<usize>,
    predecessors: Vec<usize>,
}

/// Pieces, by their numbers.
pub type Set = BTreeSet<usize>;

#[derive(Default)]
pub struct Region {
    pub start: usize,
    /// It is empty if no path releases the lock in time.
    pub body: Set,
    /// The pieces after which no lock is held.
    pub ends: Set,
    /// The pieces after which only a count at run time can tell.
    pub possible_ends: Set,
    /// Why the region stops short of a release, as in "has a barrier".
    pub obstacle: Option<String>,
}

/// A function's pieces, of which the first is the entry.
pub struct Pieces<'m>(pub Vec<Piece<'m>>);

impl<'m> Pieces<'m> {
    pub fn of(function: Function<'m>, effects: &Effects<'m>) -> Self {
        let (mut pieces, mut firsts, mut lasts) = (Vec::new(), HashMap::new(), Vec::new());
        for block in function.blocks() {
            firsts.insert(block, pieces.len());
            let mut is_new = true;
            for first in block.instructions() {
                let change = effects.change(first).unwrap_or(Count::ZERO);
                let wait = effects.wait(first);
                let stands_alone = change != Count::ZERO || wait.is_some();
                if is_new || stands_alone {
                    pieces.push(Piece {
                        first,
                        change,
                        takes: effects.changes_by_target(first).any(Count::only_takes),
                        releases: effects.changes_by_target(first).any(Count::only_releases),
                        wait,
                        successors: vec![pieces.len() + 1],
                        predecessors: Vec::new(),
                    });
                }
                is_new = stands_alone;
            }
            lasts.push((block, pieces.len() - 1));
        }
        for (block, last) in lasts {
            let successors = Set::from_iter(block.successors().iter().map(|it| firsts[it]));
            pieces[last].successors = Vec::from_iter(successors);
        }
        for from in 0..pieces.len() {
            for to in pieces[from].successors.clone() {
                pieces[to].predecessors.push(from);
            }
        }
        Self(pieces)
    }

    /// The regions, and the pieces that can run outside them. A call that takes a lock only where
    /// another is held has no region of its own.
    pub fn regions(&self) -> (Vec<Region>, Set) {
        let (mut regions, mut outside) = (Vec::new(), Set::new());
        let (mut pending, mut seen) = (vec![0], Set::new());
        while let Some(at) = pending.pop() {
            if !seen.insert(at) {
                continue;
            }
            let region = self.may_start_region(at).then(|| self.region(at));
            match &region {
                Some(region) if !region.body.is_empty() => pending.extend(self.exits(region)),
                _ => {
                    outside.insert(at);
                    pending.extend(&self.0[at].successors);
                }
            }
            regions.extend(region);
        }
        regions.sort_by_key(|region| region.start);
        (regions, outside)
    }

    /// Where the code goes on after `region`.
    pub fn exits(&self, region: &Region) -> Set {
        let edges = region.body.iter().flat_map(|at| {
            let may_end = region.ends.contains(at) || region.possible_ends.contains(at);
            self.0[*at].successors.iter().filter(move |to| may_end || !region.body.contains(to))
        });
        edges.copied().collect()
    }

    fn may_start_region(&self, at: usize) -> bool {
        let Piece { first: call, change, .. } = self.0[at];
        // Clang's `critical` already takes turns, and starts by asking for the active lanes.
        let is_critical = || {
            call.callee().is_some_and(|it| it.name().starts_with(CRITICAL))
                && !calls_in(call.function(), ACTIVE_LANES).is_empty()
        };
        change.most > 0 && !is_critical()
    }

    fn region(&self, start: usize) -> Region {
        let mut region = Region { start, ..Region::default() };
        let (mut counts, mut pending) = (HashMap::from([(start, Count::ZERO)]), vec![start]);
        while let Some(at) = pending.pop() {
            let after = counts[&at].plus(self.0[at].change);
            if after.most > 0 && self.0[at].wait.is_none() {
                let held = Count { least: after.least.max(1), ..after };
                let successors = self.0[at].successors.iter().copied();
                pending.extend(successors.filter(|&next| held.merge_into(&mut counts, next)));
            }
        }
        let (waits, reached): (Set, Set) =
            counts.keys().partition(|&&at| self.0[at].wait.is_some());
        let after = |at: &usize| counts[at].plus(self.0[*at].change);

        // A function that both sets and releases on conditions has regions of its own. It needs
        // one around its call only if its caller has a release to spare.
        let takes = self.0[start].takes;
        let may_be_last = |at: &&usize| counts[*at].most > 0 && after(at).least <= 0;
        let releases = |it: &Piece<'m>| it.releases || takes && it.change.least < 0;
        let last_releases = reached.iter().filter(may_be_last).filter(|&&at| releases(&self.0[at]));
        region.body = self.leading_to(last_releases.copied(), |at| reached.contains(&at));
        if takes {
            region.obstacle = self.obstacle(&waits, region.body.is_empty());
        }
        if !region.body.is_empty() {
            // The other lanes would wait for ever for one that left on its way to a trap.
            let returns = self.leading_to(self.all(|at| self.returns(at)), |_| true);
            let is_dead_end = |at: &&usize| !returns.contains(at);
            let dead_ends = Set::from_iter(reached.iter().filter(is_dead_end).copied());
            region.body = self.leading_to(&region.body | &dead_ends, |at| reached.contains(&at));
        }
        for &at in region.body.iter().filter(|at| after(at).least <= 0) {
            let is_certain = after(&at).most <= 0;
            if is_certain { &mut region.ends } else { &mut region.possible_ends }.insert(at);
        }
        region
    }

    /// The first of `waits` that has to be followed by a release. If the region `is_empty`, it is
    /// enough that one may follow.
    fn obstacle(&self, waits: &Set, is_empty: bool) -> Option<String> {
        let releases = |at: usize| self.0[at].releases;
        let may_release = self.leading_to(self.all(releases), |_| true);
        let ends_doubt = self.all(|at| self.returns(at) || self.0[at].change.most > 0);
        let may_skip_release = self.leading_to(ends_doubt, |at| !releases(at));
        let is_held =
            |at: &&usize| may_release.contains(at) && (is_empty || !may_skip_release.contains(at));
        self.0[*waits.iter().find(is_held)?].wait.clone()
    }

    fn returns(&self, at: usize) -> bool {
        let piece = &self.0[at];
        piece.successors.is_empty() && piece.first.block().terminator().is(Opcode::Return)
    }

    fn all(&self, is_wanted: impl Fn(usize) -> bool) -> Set {
        (0..self.0.len()).filter(|&at| is_wanted(at)).collect()
    }

    /// `goals`, and the pieces with a path to one of them on which all `may_pass`.
    fn leading_to(
        &self,
        goals: impl IntoIterator<Item = usize>,
        may_pass: impl Fn(usize) -> bool,
    ) -> Set {
        let (mut found, mut pending) = (Set::new(), Vec::from_iter(goals));
        while let Some(at) = pending.pop() {
            if found.insert(at) {
                pending.extend(self.0[at].predecessors.iter().filter(|&&from| may_pass(from)));
            }
        }
        found
    }
}
