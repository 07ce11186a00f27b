//! Loops that ask the runtime for each chunk: dynamic, guided and run-time schedules, and `ordered`.

use super::counter::{Counter, Variable};
use super::partition::{self, Chunk, Space, Worker};
use super::{doacross, static_loop::Bounds, this_thread};
use crate::abi::types::{RunSchedule, Schedule};
use crate::arch::{self, atomic, atomic::Atomic32, atomic::Atomic64};
use crate::team::Team;
use crate::team_state::{PerThread, TeamCell, team_state};
use crate::{barrier, icv, scope};

/// How a loop is cut into chunks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cut {
    Fixed,
    Blocks,
    Guided,
}

/// How the chunks find their threads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Deal {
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
    static CUT: TeamCell<Cut>;
    static DEAL: TeamCell<Deal>;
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
fn runs_solo(team: Team) -> bool {
    matches!(team, Team::Sequential | Team::Nested)
}

#[inline(always)]
pub fn start<V>(team: Team, schedule: Schedule, lower: V, upper: V, step: i64, size: i64)
where
    V: Variable<Bits: Dispatched>,
{
    let is_empty = Space::is_empty(lower, upper, step);
    if runs_solo(team) {
        let bounds = (lower.bits().into(), upper.bits().into());
        return scope::own().solo_loop.set((!is_empty).then_some(bounds));
    }
    let (cut, deal, size) = resolve(schedule, size);
    let space = Space::new(lower, upper, step);

    // With `nowait`, some threads may still be in the loop before.
    barrier::wait_for_team_state(team);
    if deal == Deal::RoundRobin {
        ROUNDS_DONE.mine().set(if is_empty { u64::MAX } else { 0 });
    }
    if team.thread_number() == 0 {
        let state = V::Bits::state();
        state.first.set(space.first);
        state.step.set(space.step);
        state.last.set(if is_empty { V::Bits::ZERO } else { space.last });
        state.size.set(claim_size(deal, V::Bits::truncate(size), space.last));
        V::Bits::set_next_chunk(u32::from(is_empty).into());
        CUT.set(cut);
        DEAL.set(deal);
        TURN_IS_TAKEN.set(false);
    }
    barrier::wait_for_team_state(team);
}

#[inline(always)]
fn resolve(schedule: Schedule, size: i64) -> (Cut, Deal, u64) {
    let (kind, size) = schedule.fixed_kind().map_or_else(
        || {
            (
                icv::current().schedule & !RunSchedule::MONOTONIC,
                icv::current().schedule_chunk.into(),
            )
        },
        |kind| (kind, if schedule.has_chunk() { size.max(1) as u64 } else { 0 }),
    );
    let (cut, deal) = match kind {
        RunSchedule::STATIC if size == 0 => (Cut::Blocks, Deal::RoundRobin),
        RunSchedule::STATIC => (Cut::Fixed, Deal::RoundRobin),
        RunSchedule::GUIDED => (Cut::Guided, Deal::FirstCome),
        _ => (Cut::Fixed, Deal::FirstCome),
    };
    (cut, if schedule.is_ordered() { Deal::InTurn } else { deal }, size.max(1))
}

/// Each thread claims one chunk too many, which must not wrap the counter. Claiming two chunks
/// of one iteration at once is something that a thread is free to do.
#[inline(always)]
fn claim_size<C: Counter>(deal: Deal, size: C, last: C) -> C {
    let could_wrap = deal == Deal::FirstCome && size == C::ONE && last > C::MAX >> 1;
    if could_wrap { size + size } else { size }
}

/// Puts the caller's next chunk in `bounds`, or returns false if there are no more.
#[inline(always)]
pub fn next<V>(team: Team, bounds: Bounds<V>) -> bool
where
    V: Variable<Bits: Dispatched>,
{
    let value = |bits| V::from_bits(V::Bits::truncate(bits));
    if runs_solo(team) {
        let Some((lower, upper)) = scope::own().solo_loop.take() else { return false };
        (*bounds.lower, *bounds.upper, *bounds.is_last) = (value(lower), value(upper), 1);
        return true;
    }
    let Some(worker) = doacross::restrict(team, this_thread(team)) else { return false };
    let deal = DEAL.get();
    let index = match deal {
        Deal::FirstCome => V::Bits::claim_chunk(),
        Deal::RoundRobin => next_in_rotation(worker),
        Deal::InTurn => V::Bits::next_chunk(),
    };
    let chunk = chunk_at(index, worker);
    if deal == Deal::InTurn && !take_turn(index, worker) {
        // An empty chunk makes the compiled loop ask again.
        (*bounds.lower, *bounds.upper) = (value(1), value(0));
        return chunk.is_some();
    }
    let Some(chunk) = chunk else { return false };

    let state = V::Bits::state();
    let (first, step, last) = (state.first.get(), state.step.get(), state.last.get());
    let space = Space { first, step, last, headroom: V::Bits::ZERO };
    *bounds.lower = V::from_bits(space.value(chunk.start));
    *bounds.upper = V::from_bits(space.value(chunk.end));
    *bounds.stride = V::from_bits(step);
    *bounds.is_last = (chunk.end == last).into();
    true
}

#[inline(always)]
fn chunk_at<C: Dispatched>(index: C, worker: Worker) -> Option<Chunk<C>> {
    let (last, size) = (C::state().last.get(), C::state().size.get());
    match CUT.get() {
        Cut::Fixed => partition::fixed(last, size, index),
        Cut::Blocks => partition::block(last, worker.count.into(), index),
        Cut::Guided => partition::guided(last, size, worker.count.into(), index),
    }
}

fn next_in_rotation<C: Counter>(worker: Worker) -> C {
    let round = ROUNDS_DONE.mine().get();
    ROUNDS_DONE.mine().set(round.saturating_add(1));
    C::truncate(round).saturating_mul(worker.count.into()).saturating_add(worker.number.into())
}

/// Whether the caller should run chunk `index` now. Its owner comes here twice: to start it, and
/// to pass the turn on.
fn take_turn<C: Dispatched>(index: C, worker: Worker) -> bool {
    if arch::lanes_in_lockstep() {
        // A convergent call keeps the optimizer from giving the waiting lanes a loop of their own.
        arch::sync_lanes(arch::active_lanes());
    }
    if index.modulo(worker.count.into()) != worker.number.into() {
        arch::pause();
        return false;
    }
    atomic::acquire_team();
    let was_taken = TURN_IS_TAKEN.get();
    TURN_IS_TAKEN.set(!was_taken);
    if was_taken {
        atomic::release_team();
        C::set_next_chunk(index + C::ONE);
    }
    !was_taken
}
