//! Reductions within a team and across teams.
//!
//! The runtime never sees the values: it steers helpers that the compiler made for each
//! reduction. Each helper is called from one place, so that it is inlined once.

use crate::abi::types::{
    BufferFunctions, Configuration, LaunchEnvironment, ReduceList, ShuffleAndReduce, WarpsToLanes,
};
use crate::arch::{self, atomic};
use crate::kernel;
use crate::team::{self, Team};
use crate::team_state::{TeamCell, team_state};

team_state! {
    static LAUNCH: TeamCell<*const LaunchEnvironment>;
}

pub fn reset(configuration: &Configuration, launch: *const LaunchEnvironment) {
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

/// Returns true on the one thread whose `list` then holds the team's result.
#[inline(always)]
pub fn within_team(list: ReduceList, shuffle: ShuffleAndReduce, gather: WarpsToLanes) -> bool {
    let team = Team::current();
    if !team.may_have_peers() {
        return true;
    }
    let threads = team.size();
    let mut warps = arch::warps_for(threads);
    let mut values = team::members_in_my_warp(threads);
    // Once for each warp's threads, and again for the warps' results in the first warp.
    loop {
        within_warp(list, shuffle, values);
        if warps == 1 {
            break;
        }
        gather(list, warps);
        if arch::thread_id() >= arch::warp_size() {
            break;
        }
        (values, warps) = (warps, 1);
    }
    arch::thread_id() == 0
}

/// Leaves in lane 0 the combination of the warp's first `values` lanes, in their order.
#[inline(always)]
fn within_warp(list: ReduceList, shuffle: ShuffleAndReduce, values: u32) {
    /// In this mode the helper combines if the lane that it is told is even, and copies nothing.
    const IF_EVEN: i16 = 2;
    let lanes_from_mine = values as i32 - arch::lane_of(arch::thread_id()) as i32;
    let mut distance = 1;
    while distance < values as i32 {
        shuffle(list, i16::from(distance >= lanes_from_mine), distance as i16, IF_EVEN);
        distance *= 2;
    }
}

/// The exchange that the `ShuffleAndReduce` helpers call.
#[inline(always)]
pub fn shuffle_down(value: u32, distance: u32) -> u32 {
    let team = team::outermost();
    let lanes = if team == Team::Partial { team::lanes_in_my_warp(team.size()) } else { u64::MAX };
    arch::read_lane_above(lanes, value, distance)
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
    let (lane, lanes) = if kernel::is_spmd() {
        (arch::thread_id(), arch::block_size().min(arch::warp_size()))
    } else {
        (0, 1)
    };
    if lane >= arch::warp_size() {
        return false;
    }
    let teams = arch::grid_size();
    let mut finished = if lane == 0 { deposit(list, buffer, slots, teams) } else { 0 };
    if kernel::is_spmd() {
        finished = arch::read_first_lane(u64::MAX, finished);
    }
    if finished != teams {
        return false;
    }
    atomic::acquire_device();
    if kernel::is_spmd() {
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
