//! Reductions within a team and across teams.
//!
//! The runtime never sees the values: it steers helpers that the compiler made for each
//! reduction.

pub mod exchange;

use crate::abi::types::{
    BufferFunctions, Configuration, LaunchEnvironment, ReduceList, ShuffleAndReduce,
};
use crate::arch::{self, atomic};
use crate::kernel;
use crate::team::{self, Team};
use crate::team_state::{TeamCell, team_state};
use exchange::Route;

team_state! {
    static LAUNCH: TeamCell<*const LaunchEnvironment>;
}

pub fn reset(configuration: &Configuration, launch: *const LaunchEnvironment) {
    exchange::reset(configuration);
    // The test is constant in each kernel, and spares those that do not reduce.
    if configuration.reduction_bytes != 0 {
        LAUNCH.set(launch);
    }
}

/// Each launch has its own, so kernels that overlap in time share nothing.
pub fn launch() -> &'static LaunchEnvironment {
    // SAFETY: libomptarget passes one to every kernel with a cross-team reduction.
    unsafe { &*LAUNCH.get() }
}

/// Lists up to this size get a copy of the helper for each step, with its distance as a constant.
const UNROLLED_BYTES: u64 = 64;

/// Returns true on the one thread whose `list` then holds the team's result.
#[inline(always)]
pub fn within_team(list: ReduceList, bytes: u64, shuffle: ShuffleAndReduce) -> bool {
    let team = Team::current();
    if !team.may_have_peers() {
        return true;
    }
    let threads = team.size();
    let mut warps = arch::warps_for(threads);
    let mut values = team::members_in_my_warp(threads);
    // Once for each warp's threads, and again for the warps' results in the first warp.
    loop {
        if bytes <= UNROLLED_BYTES && values == arch::warp_size() {
            within_full_warp(list, shuffle);
        } else {
            within_warp(list, shuffle, values);
        }
        if warps == 1 {
            break;
        }
        fetch(list, shuffle, Route::WarpsToLanes);
        if arch::thread_id() >= arch::warp_size() {
            break;
        }
        (values, warps) = (warps, 1);
    }
    arch::thread_id() == 0
}

#[inline(always)]
fn within_full_warp(list: ReduceList, shuffle: ShuffleAndReduce) {
    // A lane that has no part in a step is not read again, so it may as well combine too.
    let step = |distance| combine(list, shuffle, Route::TreeStep(distance), true);
    step(1);
    step(2);
    step(4);
    step(8);
    step(16);
    if arch::warp_size() > 32 {
        step(32);
    }
}

/// Leaves in lane 0 the combination of the warp's first `values` lanes, in their order.
#[inline(always)]
fn within_warp(list: ReduceList, shuffle: ShuffleAndReduce, values: u32) {
    let lanes_from_mine = values.saturating_sub(arch::lane_of(arch::thread_id()));
    let mut distance = 1;
    while distance < values {
        combine(list, shuffle, Route::Above(distance), distance < lanes_from_mine);
        distance *= 2;
    }
}

/// Fetches a list along `route`, and combines it into `list` if it `is_wanted`.
#[inline(always)]
fn combine(list: ReduceList, shuffle: ShuffleAndReduce, route: Route, is_wanted: bool) {
    /// In this mode the helper combines if the lane that it is told is even.
    const IF_EVEN: i16 = 2;
    shuffle(list, i16::from(!is_wanted), route.encode(), IF_EVEN);
}

/// Replaces `list` with the one that comes along `route`.
#[inline(always)]
fn fetch(list: ReduceList, shuffle: ShuffleAndReduce, route: Route) {
    /// In this mode the helper copies if the lane that it is told is not below the distance.
    const COPY_IF_BEYOND: i16 = 1;
    shuffle(list, route.encode(), route.encode(), COPY_IF_BEYOND);
}

/// Takes thread 0's `list` from each team. Returns true on the one thread of the kernel whose
/// `list` then holds the result.
///
/// Each team leaves its value in a slot, and the first warp of the last one to do so combines the
/// slots. No barrier is needed, and the other warps are free to end.
#[inline(always)]
pub fn across_teams(
    list: ReduceList,
    shuffle: ShuffleAndReduce,
    buffer: &BufferFunctions,
    slots: u32,
) -> bool {
    // With a sequential part, other threads may have ended, or may share thread 0's variables.
    let uses_warp = !kernel::has_sequential_part();
    let lane = if kernel::is_spmd() { arch::thread_id() } else { 0 };
    let lanes = if uses_warp { arch::block_size().min(arch::warp_size()) } else { 1 };
    if lane >= if uses_warp { arch::warp_size() } else { 1 } {
        return false;
    }
    let teams = arch::grid_size();
    let mut finished = if lane == 0 { deposit(list, buffer, slots, teams) } else { 0 };
    if uses_warp {
        finished = arch::read_first_lane(u64::MAX, finished);
    }
    if finished != teams {
        return false;
    }
    atomic::acquire_device();
    if uses_warp {
        arch::sync_lanes(u64::MAX);
    }

    let used = teams.min(slots);
    if lane < used {
        (buffer.load)(buffer.base, lane, list);
        let mut slot = lane + lanes;
        while slot < used {
            (buffer.load_and_combine)(buffer.base, slot, list);
            slot += lanes;
        }
    }
    within_warp(list, shuffle, used.min(lanes));
    lane == 0
}

/// Returns how many teams have now deposited their value.
#[inline(always)]
fn deposit(list: ReduceList, buffer: &BufferFunctions, slots: u32, teams: u32) -> u32 {
    let launch = launch();
    // With a slot each, the order of combining is fixed. Otherwise teams take slots as they
    // arrive, so that none waits for a team that the GPU has yet to start.
    let ticket = if teams <= slots { arch::block_id() } else { launch.arrived.fetch_add(1) };
    let slot = ticket % slots;
    if slot == ticket {
        (buffer.store)(buffer.base, slot, list);
    } else {
        while launch.finished.load() < ticket - slot {
            arch::pause();
        }
        atomic::acquire_device();
        (buffer.combine_and_store)(buffer.base, slot, list);
    }
    atomic::release_device();
    launch.finished.fetch_add(1) + 1
}
