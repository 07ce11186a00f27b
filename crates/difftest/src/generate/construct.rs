//! Proposes directives, clauses and loops.

use fastrand::Rng;

use super::{Generator, MAX_ITERATIONS, one_of, weighted};
use crate::{
    Language,
    scope::Scope,
    tree::{
        Bound, Clause, Condition, Construct, Count, DIRECTIVES, Kind, Leaf, Loop, Scalar,
        ScheduleKind, Test,
    },
};

/// Around the sizes of warps and waves.
const THREADS: &[u32] = &[1, 2, 3, 7, 31, 32, 33, 63, 64, 65, 96, 100, 128, 128, 129, 192, 256];
const TEAMS: &[u32] = &[1, 2, 2, 3, 3, 4, 4, 5, 7, 12];
const CHUNKS: &[u32] = &[1, 1, 2, 3, 5, 16, 64, 2000];

impl Generator {
    /// The kernel's outermost construct.
    pub(super) fn target(&mut self, host: &Scope) -> Kind {
        let mut leaves = vec![Leaf::Target];
        match self.rng.u32(..100) {
            _ if self.style.has_rows() => leaves.extend([Leaf::Teams, Leaf::Distribute]),
            0..10 if self.style.is_everyday() => {}
            10..30 if self.style.is_everyday() => leaves.push(Leaf::Teams),
            _ if self.style.is_everyday() => {
                leaves.extend(self.directive(|it| it[0] == Leaf::Teams && it.len() > 1))
            }
            0..25 => {}
            25..26 => leaves.push(Leaf::Simd),
            26..45 => leaves.extend(self.directive(|it| it[0] == Leaf::Parallel)),
            _ => leaves.extend(self.directive(|it| it[0] == Leaf::Teams)),
        }
        self.with_clauses(host, leaves)
    }

    pub(super) fn construct(&mut self, scope: &Scope, is_wanted: impl Fn(&[Leaf]) -> bool) -> Kind {
        let leaves = self.directive(is_wanted).to_vec();
        self.with_clauses(scope, leaves)
    }

    fn directive(&mut self, is_wanted: impl Fn(&[Leaf]) -> bool) -> &'static [Leaf] {
        let wanted = Vec::from_iter(DIRECTIVES.iter().copied().filter(|(_, it)| is_wanted(it)));
        weighted(&mut self.rng, &wanted)
    }

    fn with_clauses(&mut self, scope: &Scope, leaves: Vec<Leaf>) -> Kind {
        let mut construct = Construct { leaves, ..Construct::default() };
        if construct.leaves.iter().any(|leaf| leaf.has_loop()) {
            let single = if self.style.is_everyday() { 8 } else { 16 };
            let depth = weighted(&mut self.rng, &[(single, 1), (3, 2), (1, 3)]);
            let is_wide = construct.has(Leaf::For)
                || construct.has(Leaf::Loop)
                || self.style.is_everyday()
                    && !self.style.has_rows()
                    && construct.has(Leaf::Distribute)
                    && self.chance(50);
            let most = if depth == 1 && is_wide { MAX_ITERATIONS } else { 13 };
            construct.loops =
                (0..depth).map(|_| any_loop(scope.language, &mut self.rng, most)).collect();
        }
        // What a bare `parallel` does not reduce is left to the worksharing constructs in it.
        let is_bare_parallel = construct.leaves.last() == Some(&Leaf::Parallel);
        // A reduction across teams keeps a team's warps together.
        let is_of_rows = self.style.has_rows() && construct.has(Leaf::Teams);
        let reduction_percent = if is_of_rows {
            15
        } else if is_bare_parallel {
            40
        } else {
            88
        };
        for (percent, clause) in self.clauses(reduction_percent) {
            if self.chance(percent) && scope.allows(&construct, clause, &self.variables) {
                construct.clauses.push(clause);
            }
        }
        Kind::Construct(Box::new(construct))
    }

    /// One clause of each kind, with the chance in percent of using it where it is allowed.
    fn clauses(&mut self, reduction_percent: u32) -> Vec<(u32, Clause)> {
        use ScheduleKind::*;
        let rng = &mut self.rng;
        let count = |rng: &mut Rng, values| Count {
            value: one_of(rng, values),
            is_constant: rng.u32(..4) > 0,
        };
        let chunk = |rng: &mut Rng| rng.bool().then(|| count(rng, CHUNKS));
        let kinds = [
            (5, Static),
            (3, Dynamic),
            (1, MonotonicDynamic),
            (2, Guided),
            (1, Auto),
            (1, Runtime),
        ];
        let conditional =
            one_of(rng, &[Leaf::Parallel, Leaf::Parallel, Leaf::Simd, Leaf::Task, Leaf::Taskloop]);
        let condition = one_of(rng, &[Condition::True, Condition::False, Condition::KeyIsOdd]);
        let tasks = if rng.bool() { Clause::Grainsize } else { Clause::NumTasks };
        let mut clauses = vec![
            (85, Clause::NumTeams(count(rng, TEAMS))),
            (70, Clause::ThreadLimit(count(rng, THREADS))),
            (35, Clause::NumThreads(count(rng, THREADS))),
            (25, Clause::If(conditional, condition)),
            (50, Clause::Schedule(weighted(rng, &kinds), chunk(rng))),
            (30, Clause::DistSchedule(chunk(rng))),
            (60, tasks(count(rng, CHUNKS))),
            (14, Clause::Ordered),
            (25, Clause::Nowait),
            (8, Clause::Private),
            (10, Clause::Firstprivate),
        ];
        if self.style.is_everyday() {
            for (percent, clause) in &mut clauses {
                match clause {
                    // Teams of two warps are made into two teams.
                    Clause::ThreadLimit(count) if self.style.has_rows() => {
                        *count = Count {
                            value: one_of(rng, &[50, 64, 64, 100, 128]),
                            is_constant: true,
                        };
                        *percent = 90;
                    }
                    Clause::ThreadLimit(_) => *percent = 40,
                    Clause::Schedule(..) if self.style.has_rows() => *percent = 3,
                    Clause::Private | Clause::Firstprivate | Clause::Nowait => {}
                    Clause::Schedule(..) => *percent = 15,
                    _ => *percent = 3,
                }
            }
        }
        for (id, variable) in self.variables.iter().enumerate() {
            let percent = if variable.guard.is_some() { 15 } else { reduction_percent };
            clauses.push((percent, Clause::Reduction(id)));
            let percent = if self.style.has_rows() {
                5
            } else if self.style.is_everyday() {
                35
            } else {
                70
            };
            clauses.push((percent, Clause::Lastprivate(id)));
        }
        clauses
    }
}

/// A valid loop of at most `most` iterations.
pub fn any_loop(language: Language, rng: &mut Rng, most: u32) -> Loop {
    loop {
        let trips = match rng.u32(..20) {
            0 => 0,
            1..3 => 1,
            3..11 => rng.u32(2..=8),
            11..14 => rng.u32(9..=40),
            14..17 => one_of(rng, &[32, 64, 128, 256]) + rng.u32(..3) - 1,
            _ => rng.u32(41..=400),
        };
        let bound =
            weighted(rng, &[(4, Bound::Constant), (5, Bound::RunTime), (1, Bound::Varying)]);
        let mut result = Loop::plain(trips, bound);
        if rng.u32(..5) < 3 {
            result.counter = one_of(rng, &Scalar::INTEGERS);
            result.step = one_of(rng, &[1, 1, 1, -1, -1, 2, 3, -2, -7, 1000]);
            result.test =
                weighted(rng, &[(4, Test::Exclusive), (3, Test::Inclusive), (1, Test::NotEqual)]);
            let (low, high) = result.counter.range().into_inner();
            let span = i128::from(result.step) * i128::from(trips);
            // The least value that the counter takes: small, or across the middle of the type, or
            // near one of its ends.
            let places = [0, 1, -5, high / 2 - span.abs() / 2, low + 1, high - span.abs() - 1];
            result.first = one_of(rng, &places) - span.min(0);
        }
        if trips <= most && result.is_valid() && language.has_loop(&result) {
            return result;
        }
    }
}
