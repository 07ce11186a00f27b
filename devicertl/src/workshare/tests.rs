//! Replays the loops that clang compiles, and checks that each iteration runs exactly once.

use super::callback_loop::for_each_assigned;
use super::counter::{Counter, Variable};
use super::partition::{Chunk, Worker, block, fixed, guided};
use super::static_loop::{Bounds, narrow};
use abi::schedule::Schedule;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// The most chunks that one loop is replayed with.
const MAX_CHUNKS: i128 = 3000;

trait Int: Variable + Into<i128> {
    /// Wraps, as the GPU's addition does.
    fn wrap(value: i128) -> Self {
        Self::from_bits(Counter::truncate(value as u64))
    }
}
impl<V: Variable + Into<i128>> Int for V {}

/// Inclusive runs of iteration numbers, and the runs of the workers that were flagged as last.
#[derive(Default)]
struct Trace {
    runs: Vec<(i128, i128)>,
    flagged_ends: Vec<i128>,
}

impl Trace {
    fn assert_covers(mut self, last: i128) {
        self.runs.sort_unstable();
        let mut next = 0;
        for (start, end) in self.runs {
            assert_eq!(start, next, "an iteration was skipped or repeated");
            next = end + 1;
        }
        assert_eq!(next, last + 1);
        assert_eq!(self.flagged_ends, [last]);
    }
}

/// Clang's outer loop around one worker's chunks. Returns them as values, with the last flag.
fn replay<V: Int>(
    worker: Worker,
    schedule: Schedule,
    (from, to): (i128, i128),
    step: i64,
    size: i64,
) -> (Vec<(i128, i128)>, bool) {
    let (mut is_last, mut lower, mut upper, mut stride) = (0, V::wrap(from), V::wrap(to), V::MIN);
    let bounds =
        Bounds { is_last: &mut is_last, lower: &mut lower, upper: &mut upper, stride: &mut stride };
    // SAFETY: the guard is on.
    unsafe { narrow(Some(worker), schedule, bounds, step, size, true) };
    let sign = i128::from(step.signum());
    let mut chunks = Vec::new();
    loop {
        let (start, end) = (lower.into(), sign * (sign * upper.into()).min(sign * to));
        if sign * start > sign * end {
            return (chunks, is_last != 0);
        }
        chunks.push((start, end));
        assert!(chunks.len() as i128 <= 2 * MAX_CHUNKS, "the loop does not end");
        if !schedule.has_chunk() {
            return (chunks, is_last != 0);
        }
        (lower, upper) = (V::wrap(start + stride.into()), V::wrap(end + stride.into()));
    }
}

fn workers(count: u32) -> impl Iterator<Item = Worker> {
    (0..count).map(move |number| Worker { number, count })
}

/// A loop of `last + 1` iterations that ends `gap` steps before its type does.
#[derive(Clone, Debug)]
struct Case {
    last: u64,
    gap: u64,
    step: i64,
    size: i64,
    teams: u32,
    threads: u32,
}

impl Case {
    /// The nearest loop that `V` can hold and that has few enough chunks to replay.
    fn fit<V: Int>(&self) -> ((i128, i128), i128, i64) {
        let (step, max) = (i128::from(self.step), V::MAX.into());
        let steps = max / step.abs();
        let last = i128::from(self.last).min(steps - 1);
        let gap = i128::from(self.gap).clamp(1, steps - last);
        let to = if step > 0 { max } else { V::MIN.into() } - gap * step;
        let largest_size = (max - V::MIN.into()) / 2;
        let size = i128::from(self.size).max(last / MAX_CHUNKS + 1).min(largest_size);
        ((to - last * step, to), last, size as i64)
    }

    fn check_one_level<V: Int>(&self, schedule: Schedule) {
        let (bounds, last, size) = self.fit::<V>();
        let number = |value: i128| (value - bounds.0) / i128::from(self.step);
        let mut trace = Trace::default();
        for worker in workers(self.threads) {
            let (chunks, is_last) = replay::<V>(worker, schedule, bounds, self.step, size);
            trace.runs.extend(chunks.iter().map(|&(start, end)| (number(start), number(end))));
            trace.flagged_ends.extend(is_last.then(|| number(chunks[chunks.len() - 1].1)));
        }
        trace.assert_covers(last);
    }

    /// `distribute parallel for`, whose inner loop ignores the chunk's end and steps by the stride.
    fn check_combined<V: Int>(&self) {
        let case = Self { step: 1, last: self.last % 600, ..self.clone() };
        let (bounds, last, size) = case.fit::<V>();
        let mut trace = Trace::default();
        for team in workers(self.teams) {
            let (chunks, team_is_last) =
                replay::<V>(team, Schedule::DISTRIBUTE_CHUNKED, bounds, 1, size);
            for (&(from, to), thread) in pairs(&chunks, self.threads.min(70)) {
                let (mut is_last, mut at, mut upper, mut stride) =
                    (0, V::wrap(from), V::wrap(to), V::MIN);
                let (lower, upper) = (&mut at, &mut upper);
                let inner = Bounds { is_last: &mut is_last, lower, upper, stride: &mut stride };
                // SAFETY: the guard is on.
                unsafe { narrow(Some(thread), Schedule::STATIC_CHUNKED, inner, 1, 1, true) };
                while at.into() <= to {
                    let number = at.into() - bounds.0;
                    assert!(trace.runs.len() as i128 <= last, "the loop does not end");
                    trace.runs.push((number, number));
                    if team_is_last && is_last != 0 && number == last {
                        trace.flagged_ends.push(number);
                    }
                    at = V::wrap(at.into() + stride.into());
                }
            }
        }
        trace.assert_covers(last);
    }

    fn check_static<V: Int>(&self) {
        for schedule in [
            Schedule::STATIC,
            Schedule::STATIC_CHUNKED,
            Schedule::DISTRIBUTE,
            Schedule::DISTRIBUTE_CHUNKED,
        ] {
            self.check_one_level::<V>(schedule);
        }
        self.check_combined::<V>();
    }

    /// Each thread asks once more after the last chunk, and must be refused.
    fn check_dispatched<V: Int>(&self) {
        let (_, last, size) = self.fit::<V>();
        let number = |value: u64| V::Bits::truncate(value);
        let (last_bits, size, threads) =
            (number(last as u64), number(size as u64), V::Bits::from(self.threads));
        type Chunking<'a, C> = &'a dyn Fn(C) -> Option<Chunk<C>>;
        let cuts: [Chunking<V::Bits>; 3] = [
            &|index| fixed(last_bits, size, index),
            &|index| block(last_bits, threads, index),
            &|index| guided(last_bits, size, threads, index),
        ];
        for cut in cuts {
            let chunks: Vec<_> = (0..).map_while(|index| cut(number(index))).collect();
            let extra = chunks.len() as u64..chunks.len() as u64 + u64::from(self.threads);
            assert!(extra.map(number).all(|index| cut(index).is_none()));
            let wide = |value: V::Bits| i128::from(value.into());
            let runs: Vec<_> = chunks.iter().map(|at| (wide(at.start), wide(at.end))).collect();
            let flagged_ends = runs.iter().map(|run| run.1).filter(|&end| end == last).collect();
            Trace { runs, flagged_ends }.assert_covers(last);
        }
    }

    fn check_callback<C: Counter>(&self) {
        let (last, size) = (self.last % 600, C::truncate(self.size as u64));
        let to = C::MAX - C::truncate(self.gap % 2000);
        let from = to - C::truncate(last + 1);
        let mut trace = Trace { flagged_ends: vec![last.into()], ..Trace::default() };
        for Worker { number, count } in workers(self.threads) {
            for_each_assigned(from, to, size, number.into(), count.into(), |at| {
                let at = i128::from((at - from).into());
                trace.runs.push((at, at));
            });
        }
        trace.assert_covers(last.into());
    }
}

fn pairs<T>(chunks: &[T], threads: u32) -> impl Iterator<Item = (&T, Worker)> {
    chunks.iter().flat_map(move |chunk| workers(threads).map(move |thread| (chunk, thread)))
}

/// Small numbers, and numbers of every magnitude up to the largest.
fn magnitude() -> impl Strategy<Value = u64> {
    prop_oneof![
        0..4u64,
        0..300u64,
        (any::<u64>(), 0..64u32).prop_map(|(bits, shift)| bits >> shift)
    ]
}

fn case() -> impl Strategy<Value = Case> {
    let step = prop_oneof![3 => Just(1), 1 => 2..9i64, 1 => -8..0i64];
    let threads = prop_oneof![1..9u32, 1..=1024u32];
    (magnitude(), magnitude(), step, magnitude(), 1..40u32, threads).prop_map(
        |(last, gap, step, size, teams, threads)| Case {
            last,
            gap,
            step,
            size: (size >> 1).max(1) as i64,
            teams,
            threads,
        },
    )
}

proptest! {
    #![proptest_config(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(22),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn static_schedules_run_each_iteration_once(case in case()) {
        case.check_static::<i32>();
        case.check_static::<u32>();
        case.check_static::<i64>();
        case.check_static::<u64>();
    }

    #[test]
    fn dispatched_schedules_run_each_iteration_once(case in case()) {
        case.check_dispatched::<i32>();
        case.check_dispatched::<u32>();
        case.check_dispatched::<i64>();
        case.check_dispatched::<u64>();
    }

    #[test]
    fn callback_loops_run_each_iteration_once(case in case()) {
        case.check_callback::<u32>();
        case.check_callback::<u64>();
    }
}

#[test]
fn chunks_go_to_threads_in_round_robin_order() {
    let (chunks, is_last) =
        replay::<i32>(Worker { number: 1, count: 3 }, Schedule::STATIC_CHUNKED, (0, 20), 1, 4);
    assert_eq!((chunks, is_last), (vec![(4, 7), (16, 19)], false));
}

#[test]
fn the_unguarded_shortcut_assigns_the_same_chunks() {
    for (worker, size) in workers(7).flat_map(|worker| [(worker, 1), (worker, 4)]) {
        let [guarded, unguarded] = [true, false].map(|guard_overflow| {
            let [mut is_last, mut lower, mut upper, mut stride] = [0, 5, 90, 0];
            let (lower_at, upper_at) = (&mut lower, &mut upper);
            let bounds = Bounds {
                is_last: &mut is_last,
                lower: lower_at,
                upper: upper_at,
                stride: &mut stride,
            };
            // SAFETY: the loop ends far below the limit.
            unsafe {
                narrow(Some(worker), Schedule::STATIC_CHUNKED, bounds, 1, size, guard_overflow)
            };
            [is_last, lower, upper, stride]
        });
        assert_eq!(guarded, unguarded);
    }
}

#[test]
fn guided_chunks_halve_each_round_down_to_the_smallest() {
    let chunks = (0..).map_while(|index| guided(100u32, 5, 2, index));
    let sizes: Vec<_> = chunks.map(|chunk| chunk.end - chunk.start + 1).collect();
    assert_eq!(sizes, [25, 25, 12, 12, 6, 6, 5, 5, 5]);
}
