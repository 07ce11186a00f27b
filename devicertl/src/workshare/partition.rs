//! The arithmetic of the schedules: which iterations make up each chunk, and whose it is.
//!
//! Iterations are numbered from zero to `last`. A loop's trip count fits its variable's type, so
//! `last + 1` never overflows.

use super::counter::{Counter, Variable};

/// Unlike a team's own size this is a constant, so a guard against it folds where the bounds do.
const LARGEST_TEAM: u32 = crate::arch::MAX_BLOCK_SIZE as u32;

/// One of the threads or teams that share a loop.
#[derive(Clone, Copy, Debug)]
pub struct Worker {
    pub number: u32,
    pub count: u32,
}

/// A loop's iterations, and the values that its variable takes in them.
#[derive(Clone, Copy, Debug)]
pub struct Space<C> {
    pub first: C,
    pub step: C,
    pub last: C,
    /// How many more steps the variable could take before it overflows.
    pub headroom: C,
}

impl<C: Counter> Space<C> {
    /// The bounds are inclusive, and `step` is not zero.
    #[inline(always)]
    pub fn new<V: Variable<Bits = C>>(lower: V, upper: V, step: i64) -> Self {
        let (from, to) = (lower.bits(), upper.bits());
        let (distance, to_limit) = if step > 0 {
            (to.wrapping_sub(from), V::MAX.bits().wrapping_sub(to))
        } else {
            (from.wrapping_sub(to), to.wrapping_sub(V::MIN.bits()))
        };
        let pace = C::truncate(step.unsigned_abs());
        Self {
            first: from,
            step: C::truncate(step as u64),
            last: distance.over(pace),
            headroom: to_limit.over(pace),
        }
    }

    pub fn is_empty<V: Variable<Bits = C>>(lower: V, upper: V, step: i64) -> bool {
        if step > 0 { lower > upper } else { lower < upper }
    }

    pub fn value(&self, iteration: C) -> C {
        self.first.wrapping_add(iteration.wrapping_mul(self.step))
    }
}

/// The iterations from `start` to `end`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chunk<C> {
    pub start: C,
    pub end: C,
}

/// A worker's first chunk, and the distance that compiled code adds to it to find the next.
#[derive(Clone, Copy, Debug)]
pub struct Share<C> {
    pub chunk: Chunk<C>,
    pub stride: C,
    pub has_last: bool,
}

impl<T: Copy> Share<T> {
    /// Chunks of `size` in the order of the workers' numbers, in a type that counts from `first`.
    /// `advance` adds the product of its last two arguments to the first.
    #[inline(always)]
    pub fn cyclic<C: Counter>(
        [zero, first]: [T; 2],
        last: C,
        size: C,
        worker: Worker,
        advance: impl Fn(T, C, C) -> T,
    ) -> Self {
        let (number, count) = (C::from(worker.number), C::from(worker.count));
        let has_last = last.over(size).modulo(count) == number;
        // Told that this product cannot wrap either, the loop passes spend more registers.
        let start = advance(first, C::ONE, number.wrapping_mul(size));
        let chunk = Chunk { start, end: advance(start, C::ONE, size - C::ONE) };
        Self { chunk, stride: advance(zero, count, size), has_last }
    }
}

impl<C: Counter> Share<C> {
    pub fn nothing(last: C) -> Self {
        Self::only(None, last)
    }

    /// The stride leads exactly to `last + 1`, which ends the loop and cannot overflow.
    #[inline(always)]
    fn only(chunk: Option<Chunk<C>>, last: C) -> Self {
        let beyond = last.wrapping_add(C::ONE);
        let has_last = chunk.is_some_and(|chunk| chunk.end == last);
        let chunk = chunk.unwrap_or(Chunk { start: beyond, end: last });
        Self { chunk, stride: beyond.wrapping_sub(chunk.start), has_last }
    }

    /// `schedule(static)`.
    #[inline(always)]
    pub fn block(last: C, worker: Worker) -> Self {
        let (count, number) = (C::from(worker.count), C::from(worker.number));
        let chunk = block_or_empty(last, count, number);
        let stride = last.wrapping_add(C::ONE).wrapping_sub(chunk.start);
        Self { chunk, stride, has_last: number == last.min(count - C::ONE) }
    }

    /// `schedule(static, size)`.
    ///
    /// Compiled code adds the stride without checking for overflow. Where that could wrap, each
    /// worker gets a single, larger chunk instead.
    #[inline(always)]
    pub fn round_robin(space: &Space<C>, size: C, worker: Worker) -> Self {
        let (number, count) = (C::from(worker.number), C::from(worker.count));
        let stride = size.saturating_mul(count);
        if stride < C::MAX && stride <= space.headroom {
            let advance = |from, count, size| from + count * size;
            return Self::cyclic([C::ZERO; 2], space.last, size, worker, advance);
        }
        // A shift is as good as a division here, and far less code.
        let covering = (space.last >> (worker.count | 1).ilog2()) + C::ONE;
        Self::only(fixed(space.last, size.max(covering), number), space.last)
    }

    /// `schedule(static, 1)` among threads, for which clang may ignore the chunk's end. So where
    /// the stride could wrap, the first thread takes every iteration instead.
    #[inline(always)]
    pub fn one_by_one(space: &Space<C>, worker: Worker) -> Self {
        let (number, count) = (C::from(worker.number), C::from(worker.count));
        let (start, stride) = if C::from(LARGEST_TEAM) <= space.headroom {
            (number, count)
        } else if worker.number == 0 {
            (C::ZERO, C::ONE)
        } else {
            (space.last.wrapping_add(C::ONE), C::ONE)
        };
        let has_last = space.last.modulo(stride) == start;
        Self { chunk: Chunk { start, end: start }, stride, has_last }
    }
}

/// Chunk `index` when all but the last have `size` iterations.
#[inline(always)]
pub fn fixed<C: Counter>(last: C, size: C, index: C) -> Option<Chunk<C>> {
    starting_at(size.saturating_mul(index), last, size)
}

fn starting_at<C: Counter>(start: C, last: C, size: C) -> Option<Chunk<C>> {
    (start <= last).then_some(Chunk { start, end: start.saturating_add(size - C::ONE).min(last) })
}

/// Chunk `index` of `count` whose sizes differ by at most one.
#[inline(always)]
pub fn block<C: Counter>(last: C, count: C, index: C) -> Option<Chunk<C>> {
    (index < count && index <= last).then(|| block_or_empty(last, count, index))
}

/// With fewer iterations than chunks, the surplus chunks start at `last + 1` and end at `last`.
#[inline(always)]
fn block_or_empty<C: Counter>(last: C, count: C, index: C) -> Chunk<C> {
    let (small, last_large) = (last.over(count), last.modulo(count));
    let start = index * small + index.min(last_large + C::ONE);
    Chunk { start, end: start + small - u32::from(index > last_large).into() }
}

/// Chunk `index` of a guided schedule. Each round of `threads` chunks takes half of what is left,
/// so a chunk follows from its index and claiming one needs no retry.
pub fn guided<C: Counter>(last: C, smallest: C, threads: C, mut index: C) -> Option<Chunk<C>> {
    let mut start = C::ZERO;
    let size = loop {
        let size = (last - start).over(threads + threads);
        if size <= smallest || index < threads {
            break size.max(smallest);
        }
        start = start + size * threads;
        index = index - threads;
    };
    starting_at(start.saturating_add(size.saturating_mul(index)), last, size)
}
