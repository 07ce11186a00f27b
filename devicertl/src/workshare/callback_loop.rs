//! Flang's loops, which hand the runtime a trip count and a function to call for each iteration.
//!
//! Flang neither marks an `ordered` loop nor lets lanes take turns at `critical`, as clang does.
//! So these loops do both, in programs that contain such a construct.

use super::counter::Counter;
use super::workers::{this_team, this_thread};
use crate::{arch, barrier, feature::Feature, lock, team, team::Team};

pub static ORDERED: Feature = Feature::new();

/// `distribute`. A chunk size of zero stands for the default.
#[inline(always)]
pub fn among_teams<C: Counter>(trips: C, team_chunk: C, body: impl Fn(C)) {
    let team = this_team();
    for_each_assigned(C::ZERO, trips, team_chunk, team.number.into(), team.count.into(), body);
}

/// `do`. Flang emits no barrier after the loop, whether or not it has `nowait`.
#[inline(always)]
pub fn among_threads<C: Counter>(trips: C, thread_chunk: C, body: impl Fn(C)) {
    let team = Team::current();
    let thread = this_thread(team);
    team::HAS_HIDDEN_CALLS.raise();
    let (number, count) = (thread.number.into(), thread.count.into());
    if ORDERED.may_be_linked() && team.may_have_peers() {
        for_each_assigned(C::ZERO, trips, C::ONE, C::ZERO, C::ONE, |iteration| {
            if iteration.over(thread_chunk).modulo(count) == number {
                body(iteration);
            }
            barrier::wait(team);
        });
    } else {
        for_each_assigned(C::ZERO, trips, thread_chunk, number, count, |at| {
            taking_turns(|| body(at))
        });
        if team.may_have_peers() {
            barrier::wait(team);
        }
    }
}

/// `distribute parallel do`, called by every thread of every team.
#[inline(always)]
pub fn among_all<C: Counter>(trips: C, team_chunk: C, thread_chunk: C, body: impl Fn(C)) {
    let (team, thread) = (this_team(), this_thread(Team::current()));
    team::HAS_HIDDEN_CALLS.raise();
    let (number, count) = (C::from(thread.number), C::from(thread.count));
    if team_chunk == C::ZERO && thread_chunk == C::ZERO {
        // The same iterations as below, in one loop, which LLVM does not make of the three.
        let first = count.saturating_mul(team.number.into()).saturating_add(number);
        let (mut at, stride) = (first, count.saturating_mul(team.count.into()));
        while at < trips {
            taking_turns(|| body(at));
            at = at.saturating_add(stride);
        }
        return;
    }
    let size = match team_chunk {
        size if size == C::ZERO => thread_chunk.max(C::ONE).saturating_mul(count),
        size => size,
    };
    let mut start = size.saturating_mul(team.number.into());
    while start < trips {
        let end = start + size.min(trips - start);
        for_each_assigned(start, end, thread_chunk, number, count, |at| taking_turns(|| body(at)));
        start = start.saturating_add(size.saturating_mul(team.count.into()));
    }
}

/// Visits those of `from..to` that worker `number` of `count` is assigned in chunks of `size`.
#[inline(always)]
pub fn for_each_assigned<C: Counter>(
    from: C,
    to: C,
    size: C,
    number: C,
    count: C,
    mut visit: impl FnMut(C),
) {
    let size = size.max(C::ONE);
    let mut start = from.saturating_add(size.saturating_mul(number));
    while start < to {
        let mut offset = C::ZERO;
        while offset < size && offset < to - start {
            visit(start + offset);
            offset = offset + C::ONE;
        }
        start = start.saturating_add(size.saturating_mul(count));
    }
}

/// Runs `body` on one lane at a time if lanes in lockstep could meet at a lock in it.
#[inline(always)]
fn taking_turns(body: impl Fn()) {
    if !(lock::BLOCKING.may_be_linked() && arch::lanes_in_lockstep()) {
        return body();
    }
    let lanes = arch::active_lanes();
    let mut waiting = lanes;
    while waiting != 0 {
        if arch::is_first_lane(waiting) {
            body();
        }
        arch::sync_lanes(lanes);
        waiting &= waiting - 1;
    }
}
