//! Loops that ask the runtime for each chunk: dynamic, guided and run-time schedules, and `ordered`.

use super::counter::{Counter, Variable};
use super::partition::{self, Chunk, Space, Worker};
use super::{doacross, sequence, static_loop::Bounds, workers::this_thread};
use crate::arch::{self, atomic, atomic::Atomic32, atomic::Atomic64};
use crate::scope;
use crate::team::Team;
use crate::team_state::{PerThread, TeamCell, team_state};
use abi::schedule::{RunSchedule, Schedule};

/// How a loop is cut into chunks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Chunking {
    Fixed,
    Blocks,
    Guided,
}

/// How the chunks find their threads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Assignment {
    FirstCome,
    RoundRobin,
    /// Round robin, each chunk starting when the one before has ended. That puts `ordered` regions
    /// in order with no waiting inside them, where a lane would block its whole warp.
    InTurn,
}

/// The team's current loop, for one width of counter.
pub struct Loop<C: 'static> {
    first: &'static TeamCell<C>,
    step: &'static TeamCell<C>,
    last: &'static TeamCell<C>,
    size: &'static TeamCell<C>,
}

team_state! {
    static CHUNKING: TeamCell<Chunking>;
    static ASSIGNMENT: TeamCell<Assignment>;
    static TURN_IS_TAKEN: TeamCell<bool>;
    static ROUNDS_DONE: PerThread<u64>;
}

/// A counter with team state of its own width, so that 32-bit loops pay for no 64-bit arithmetic.
pub trait Dispatched: Counter {
    fn state() -> Loop<Self>;
    fn next_chunk() -> Self;
    fn set_next_chunk(index: Self);
    fn claim_chunk() -> Self;
}

macro_rules! dispatched {
    ($counter:ty, $atomic:ty) => {
        const _: () = {
            team_state! {
                static FIRST: TeamCell<$counter>;
                static STEP: TeamCell<$counter>;
                static LAST: TeamCell<$counter>;
                static SIZE: TeamCell<$counter>;
                static NEXT_CHUNK: $atomic;
            }

            impl Dispatched for $counter {
                fn state() -> Loop<Self> {
                    Loop { first: &FIRST, step: &STEP, last: &LAST, size: &SIZE }
                }

                fn next_chunk() -> Self {
                    NEXT_CHUNK.load()
                }

                fn set_next_chunk(index: Self) {
                    NEXT_CHUNK.store(index)
                }

                // Both back ends merge the lanes' additions of a constant into one atomic per warp.
                fn claim_chunk() -> Self {
                    NEXT_CHUNK.fetch_add(1)
                }
            }
        };
    };
}
dispatched!(u32, Atomic32);
dispatched!(u64, Atomic64);

/// These teams cannot use the team state: an enclosing or enclosed loop may be using it.
fn is_serialized(team: Team) -> bool {
    matches!(team, Team::Sequential | Team::Nested)
}

/// # Safety
/// The whole team calls this.
#[inline(always)]
pub unsafe fn start<V>(team: Team, schedule: Schedule, lower: V, upper: V, step: i64, size: i64)
where
    V: Variable<Bits: Dispatched>,
{
    let is_empty = Space::is_empty(lower, upper, step);
    if is_serialized(team) {
        let bounds = (lower.bits().into(), upper.bits().into());
        return scope::own().serialized_loop.set((!is_empty).then_some(bounds));
    }
    let (chunking, assignment, size) = resolve(schedule, size);
    let space = Space::new(lower, upper, step);

    if assignment == Assignment::RoundRobin {
        // SAFETY: the cell is this thread's own.
        unsafe { ROUNDS_DONE.mine().set(if is_empty { u64::MAX } else { 0 }) };
    }
    sequence::enter(team, assignment != Assignment::FirstCome, || {
        let state = V::Bits::state();
        // SAFETY: no other thread is inside a loop.
        unsafe {
            state.first.set(space.first);
            state.step.set(space.step);
            state.last.set(if is_empty { V::Bits::ZERO } else { space.last });
            state.size.set(claim_size(assignment, V::Bits::truncate(size), space.last));
            V::Bits::set_next_chunk(u32::from(is_empty).into());
            CHUNKING.set(chunking);
            ASSIGNMENT.set(assignment);
            TURN_IS_TAKEN.set(false);
        }
    });
}

#[inline(always)]
fn resolve(schedule: Schedule, size: i64) -> (Chunking, Assignment, u64) {
    let (kind, size) = schedule.fixed_kind().map_or_else(
        || (scope::icvs().schedule & !RunSchedule::MONOTONIC, scope::icvs().schedule_chunk.into()),
        |kind| (kind, if schedule.has_chunk() { size.max(1) as u64 } else { 0 }),
    );
    let (chunking, assignment) = match kind {
        RunSchedule::STATIC if size == 0 => (Chunking::Blocks, Assignment::RoundRobin),
        RunSchedule::STATIC => (Chunking::Fixed, Assignment::RoundRobin),
        RunSchedule::GUIDED => (Chunking::Guided, Assignment::FirstCome),
        _ => (Chunking::Fixed, Assignment::FirstCome),
    };
    (chunking, if schedule.is_ordered() { Assignment::InTurn } else { assignment }, size.max(1))
}

/// Each thread claims one chunk too many, which must not wrap the counter. Claiming two chunks
/// of one iteration at once is something that a thread is free to do.
#[inline(always)]
fn claim_size<C: Counter>(assignment: Assignment, size: C, last: C) -> C {
    let could_wrap = assignment == Assignment::FirstCome && size == C::ONE && last > C::MAX >> 1;
    if could_wrap { size + size } else { size }
}

/// Puts the caller's next chunk in `bounds`, or returns false if there are no more.
///
/// # Safety
/// The caller has started a loop of this type, and has not been told that it is over.
#[inline(always)]
pub unsafe fn next<V>(team: Team, bounds: Bounds<V>) -> bool
where
    V: Variable<Bits: Dispatched>,
{
    if is_serialized(team) {
        let Some((lower, upper)) = scope::own().serialized_loop.take() else { return false };
        (*bounds.lower, *bounds.upper, *bounds.is_last) = (value(lower), value(upper), 1);
        return true;
    }
    // SAFETY: the caller has entered the loop, and is not told twice that it is over.
    unsafe {
        let goes_on = sequence::is_described() && next_in_team(team, bounds);
        if !goes_on {
            sequence::leave();
        }
        goes_on
    }
}

#[inline(always)]
fn value<V: Variable>(bits: u64) -> V {
    V::from_bits(V::Bits::truncate(bits))
}

/// # Safety
/// As for [`next`], and the team's state describes the loop.
#[inline(always)]
unsafe fn next_in_team<V>(team: Team, bounds: Bounds<V>) -> bool
where
    V: Variable<Bits: Dispatched>,
{
    let Some(worker) = doacross::restrict(team, this_thread(team)) else { return false };
    // SAFETY: `start` has set it.
    let assignment = unsafe { ASSIGNMENT.get() };
    let index = match assignment {
        Assignment::FirstCome => V::Bits::claim_chunk(),
        // SAFETY: the loop was started with this assignment.
        Assignment::RoundRobin => unsafe { next_in_rotation(worker) },
        Assignment::InTurn => V::Bits::next_chunk(),
    };
    // SAFETY: the caller's promise.
    let chunk = unsafe { chunk_at(index, worker) };
    // SAFETY: `index` is the chunk whose turn it is.
    if assignment == Assignment::InTurn && !unsafe { take_turn(index, worker) } {
        // An empty chunk makes the compiled loop ask again.
        (*bounds.lower, *bounds.upper) = (value(1), value(0));
        return chunk.is_some();
    }
    let Some(chunk) = chunk else { return false };

    let state = V::Bits::state();
    // SAFETY: `start` has set them.
    let (first, step, last) = unsafe { (state.first.get(), state.step.get(), state.last.get()) };
    let space = Space { first, step, last, headroom: V::Bits::ZERO };
    *bounds.lower = V::from_bits(space.value(chunk.start));
    *bounds.upper = V::from_bits(space.value(chunk.end));
    *bounds.stride = V::from_bits(step);
    *bounds.is_last = (chunk.end == last).into();
    true
}

/// # Safety
/// As for [`next_in_team`].
#[inline(always)]
unsafe fn chunk_at<C: Dispatched>(index: C, worker: Worker) -> Option<Chunk<C>> {
    // SAFETY: `start` has set them.
    let (last, size, chunking) =
        unsafe { (C::state().last.get(), C::state().size.get(), CHUNKING.get()) };
    match chunking {
        Chunking::Fixed => partition::fixed(last, size, index),
        Chunking::Blocks => partition::block(last, worker.count.into(), index),
        Chunking::Guided => partition::guided(last, size, worker.count.into(), index),
    }
}

/// # Safety
/// The caller is in a loop that was started as `RoundRobin`.
unsafe fn next_in_rotation<C: Counter>(worker: Worker) -> C {
    // SAFETY: `start` has set it.
    let round = unsafe { ROUNDS_DONE.mine().get() };
    // SAFETY: the cell is this thread's own.
    unsafe { ROUNDS_DONE.mine().set(round.saturating_add(1)) };
    C::truncate(round).saturating_mul(worker.count.into()).saturating_add(worker.number.into())
}

/// Whether the caller should run chunk `index` now. Its owner comes here twice: to start it, and
/// to pass the turn on.
///
/// # Safety
/// The caller is in a loop, and has read `index` from its counter.
unsafe fn take_turn<C: Dispatched>(index: C, worker: Worker) -> bool {
    if arch::lanes_in_lockstep() {
        // A convergent call keeps the optimizer from giving the waiting lanes a loop of their own.
        arch::sync_lanes(arch::active_lanes());
    }
    if index.modulo(worker.count.into()) != worker.number.into() {
        arch::pause();
        return false;
    }
    atomic::acquire_team();
    // SAFETY: `start` has set it.
    let was_taken = unsafe { TURN_IS_TAKEN.get() };
    // SAFETY: only the chunk's owner is here, between the fences that pass the turn.
    unsafe { TURN_IS_TAKEN.set(!was_taken) };
    if was_taken {
        atomic::release_team();
        C::set_next_chunk(index + C::ONE);
    }
    !was_taken
}
