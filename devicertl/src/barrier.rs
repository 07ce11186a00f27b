//! Barriers among the members of a team.

use crate::arch::{self, atomic, atomic::Atomic32};
use crate::mode;
use crate::team::{self, Team};
use crate::team_state::team_state;

/// The low bits of `ARRIVALS` count warps, and the rest count completed barriers.
const ONE_GENERATION: u32 = 1 << 8;

team_state! {
    static ARRIVALS: Atomic32;
}

pub fn reset() {
    ARRIVALS.store(0);
}

#[inline(always)]
pub fn wait(team: Team) {
    wait_for_team_state(team);
    if team == Team::WholeBlock {
        arch::see_global_stores();
    }
}

/// For a barrier that the program writes. It may start a loop whose stores come before it only in the next round.
#[inline(always)]
pub fn wait_as_told(team: Team) {
    if team == Team::WholeBlock {
        arch::finish_stores();
    }
    wait(team)
}

/// A barrier that need not order global memory.
#[inline(always)]
pub fn wait_for_team_state(team: Team) {
    match team {
        Team::WholeBlock => arch::aligned_barrier(),
        Team::Partial => wait_for_first(team.size()),
        _ => {}
    }
}

/// Makes thread 0's stores visible to the block. OpenMPOpt folds later loads of them only if
/// `assume_values` states the values between two aligned barriers; it then deletes both.
#[inline(always)]
pub fn publish(assume_values: impl FnOnce()) {
    arch::aligned_barrier();
    assume_values();
    arch::aligned_barrier();
}

/// Workaround(guard-before-reads): when OpenMPOpt makes a kernel SPMD, every thread does the loads of
/// the sequential part and thread 0 its stores, with a barrier only after those. A late thread would
/// load what is stored later. Each guard starts by asking for the thread's number, which nothing else
/// does in that part.
#[inline(always)]
pub fn before_guarded_store() {
    if mode::is_spmd() && mode::has_sequential_part() && team::level() == 0 {
        arch::guard_barrier();
        arch::see_global_stores();
    }
}

/// The block's other threads wait at a hardware barrier meanwhile, so this one cannot share it.
fn wait_for_first(threads: u32) {
    if arch::try_warps_barrier(threads) {
        return;
    }
    let lanes = team::lanes_in_my_warp(threads);
    arch::sync_lanes(lanes);
    if arch::lane_of(arch::thread_id()) == 0 {
        let other_warps = arch::warp_of(threads - 1);
        atomic::release_team();
        let found = ARRIVALS.fetch_add(1);
        if found % ONE_GENERATION == other_warps {
            ARRIVALS.fetch_add(ONE_GENERATION - 1 - other_warps);
        }
        while (ARRIVALS.load() ^ found) < ONE_GENERATION {
            arch::pause();
        }
        atomic::acquire_team();
    }
    arch::sync_lanes(lanes);
}
