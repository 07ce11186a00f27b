//! Reductions within a team and across teams.
//!
//! The runtime never sees the values: it steers helpers that the compiler made for each
//! reduction.

pub mod exchange;
pub mod float_sum;

use crate::arch::{self, atomic, atomic::Atomic32};
use crate::mode;
use crate::team::{self, Team};
use crate::team_state::{TeamCell, team_state};
use abi::environment::{Configuration, LaunchEnvironment};
use exchange::Route;

pub type Launch = LaunchEnvironment<Atomic32>;

/// Pointers to a thread's copies of the reduction variables.
pub type ReduceList = *mut ();
/// Fetches the list of the lane `distance` higher; `lane` and `mode` decide whether it is combined.
pub type ShuffleAndReduce = unsafe extern "C" fn(ReduceList, lane: i16, distance: i16, mode: i16);
pub type SlotFunction = unsafe extern "C" fn(buffer: *mut u8, slot: u32, ReduceList);

/// The buffer of a cross-team reduction, and the helpers that reach a slot of it.
pub struct BufferFunctions {
    pub base: *mut u8,
    pub store: SlotFunction,
    pub combine_and_store: SlotFunction,
    pub load: SlotFunction,
    pub load_and_combine: SlotFunction,
}

team_state! {
    static LAUNCH: TeamCell<*const Launch>;
}

/// # Safety
/// The caller is the main thread, in `kernel::start`.
pub unsafe fn reset(configuration: &Configuration, launch: *const Launch) {
    // The test is constant in each kernel, and spares those that do not reduce.
    if configuration.reduction_bytes != 0 {
        // SAFETY: the other threads read it only after the kernel's first barrier.
        unsafe { LAUNCH.set(launch) };
    }
}

/// Each launch has its own, so kernels that overlap in time share nothing.
///
/// # Safety
/// The kernel has a cross-team reduction.
pub unsafe fn launch() -> &'static Launch {
    // SAFETY: libomptarget passes one to every such kernel, whose start has stored it.
    unsafe { &*LAUNCH.get() }
}

/// Lists up to this size get a copy of the helper for each step, with its distance as a constant.
const UNROLLED_BYTES: u64 = 64;

/// Returns true on the one thread whose `list` then holds the team's result.
///
/// # Safety
/// `shuffle` is the compiler's helper for `list`, and the whole team calls this.
#[inline(always)]
pub unsafe fn within_team(list: ReduceList, bytes: u64, shuffle: ShuffleAndReduce) -> bool {
    let team = Team::current();
    // SAFETY: the caller's promise.
    !team.may_have_peers() || unsafe { among(team, list, bytes, shuffle) }
}

/// As [`within_team`], for the threads of `team`.
///
/// # Safety
/// As there. `team` is the outermost region's, or the whole block outside any region.
#[inline(always)]
pub unsafe fn among(team: Team, list: ReduceList, bytes: u64, shuffle: ShuffleAndReduce) -> bool {
    let threads = team.size();
    let mut warps = arch::warps_for(threads);
    let mut values = team::members_in_my_warp(threads);
    // Once for each warp's threads, and again for the warps' results in the first warp.
    loop {
        if bytes <= UNROLLED_BYTES && values == arch::warp_size() {
            // SAFETY: the caller's promise; a warp takes each branch together.
            unsafe { within_full_warp(list, shuffle) };
        } else {
            // SAFETY: the caller's promise; a warp takes each branch together.
            unsafe { within_warp(list, shuffle, values) };
        }
        if warps == 1 {
            break;
        }
        // SAFETY: this is the first round, in which no thread has left.
        unsafe { fetch(list, shuffle, Route::WarpsToLanes) };
        if arch::thread_id() >= arch::warp_size() {
            break;
        }
        (values, warps) = (warps, 1);
    }
    arch::thread_id() == 0
}

/// # Safety
/// `shuffle` is the compiler's helper for `list`, and the whole warp calls this.
#[inline(always)]
unsafe fn within_full_warp(list: ReduceList, shuffle: ShuffleAndReduce) {
    // A lane that has no part in a step is not read again, so it may as well combine too.
    // SAFETY: the caller's promise.
    let step = |distance| unsafe { combine(list, shuffle, Route::TreeStep(distance), true) };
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
///
/// # Safety
/// `shuffle` is the compiler's helper for `list`, and the team's members in the warp call this.
#[inline(always)]
unsafe fn within_warp(list: ReduceList, shuffle: ShuffleAndReduce, values: u32) {
    let lanes_from_mine = values.saturating_sub(arch::lane_of(arch::thread_id()));
    let mut distance = 1;
    while distance < values {
        // SAFETY: the caller's promise.
        unsafe { combine(list, shuffle, Route::Above(distance), distance < lanes_from_mine) };
        distance *= 2;
    }
}

/// Fetches a list along `route`, and combines it into `list` if it `is_wanted`.
///
/// # Safety
/// `shuffle` is the compiler's helper for `list`, and all the threads on the route call this.
#[inline(always)]
unsafe fn combine(list: ReduceList, shuffle: ShuffleAndReduce, route: Route, is_wanted: bool) {
    /// In this mode the helper combines if the lane that it is told is even.
    const IF_EVEN: i16 = 2;
    // SAFETY: the caller's promise.
    unsafe { shuffle(list, i16::from(!is_wanted), route.encode(), IF_EVEN) };
}

/// Replaces `list` with the one that comes along `route`.
///
/// # Safety
/// As for [`combine`].
#[inline(always)]
unsafe fn fetch(list: ReduceList, shuffle: ShuffleAndReduce, route: Route) {
    /// In this mode the helper copies if the lane that it is told is not below the distance.
    const COPY_IF_BEYOND: i16 = 1;
    // SAFETY: the caller's promise.
    unsafe { shuffle(list, route.encode(), route.encode(), COPY_IF_BEYOND) };
}

/// Takes thread 0's `list` from each team. Returns true on the one thread of the kernel whose
/// `list` then holds the result.
///
/// Each team leaves its value in a slot, and the first warp of the last one to do so combines the
/// slots. The other warps are free to end.
///
/// # Safety
/// The helpers are the compiler's for `list`, the buffer has `slots` slots, and every thread that
/// runs the kernel's sequential part calls this once.
#[inline(always)]
pub unsafe fn across_teams(
    list: ReduceList,
    shuffle: ShuffleAndReduce,
    buffer: &BufferFunctions,
    slots: u32,
) -> bool {
    if mode::is_spmd() && mode::has_sequential_part() {
        // Workaround(unguarded-memset): every thread may have cleared the team's one copy of the
        // variables, and a team with no iterations has met no barrier since.
        arch::guard_barrier();
    }
    // With a sequential part, other threads may have ended, or may share thread 0's variables.
    let uses_warp = !mode::has_sequential_part();
    let lane = if mode::is_spmd() { arch::thread_id() } else { 0 };
    let lanes = if uses_warp { arch::block_size().min(arch::warp_size()) } else { 1 };
    if lane >= if uses_warp { arch::warp_size() } else { 1 } {
        return false;
    }
    let teams = arch::grid_size();
    // SAFETY: the caller's promise, and one thread of each team is lane 0.
    let mut finished = if lane == 0 { unsafe { deposit(list, buffer, slots, teams) } } else { 0 };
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
        // SAFETY: every team has finished with these slots.
        unsafe {
            (buffer.load)(buffer.base, lane, list);
            let mut slot = lane + lanes;
            while slot < used {
                (buffer.load_and_combine)(buffer.base, slot, list);
                slot += lanes;
            }
        }
    }
    // SAFETY: the whole first warp is here, or one lane with nothing to fetch.
    unsafe { within_warp(list, shuffle, used.min(lanes)) };
    lane == 0
}

/// Returns how many teams have now deposited their value.
///
/// # Safety
/// The arguments are those of [`across_teams`], and one thread of each team calls this.
#[inline(always)]
unsafe fn deposit(list: ReduceList, buffer: &BufferFunctions, slots: u32, teams: u32) -> u32 {
    // SAFETY: this is a cross-team reduction.
    let launch = unsafe { launch() };
    // With a slot each, the order of combining is fixed. Otherwise teams take slots as they
    // arrive, so that none waits for a team that the GPU has yet to start.
    let ticket = if teams <= slots { arch::block_id() } else { launch.arrived.fetch_add(1) };
    let slot = ticket % slots;
    if slot == ticket {
        // SAFETY: no other team has this ticket.
        unsafe { (buffer.store)(buffer.base, slot, list) };
    } else {
        while launch.finished.load() < ticket - slot {
            arch::pause();
        }
        atomic::acquire_device();
        // SAFETY: the slot's earlier teams have finished, and its later ones wait.
        unsafe { (buffer.combine_and_store)(buffer.base, slot, list) };
    }
    atomic::release_device();
    launch.finished.fetch_add(1) + 1
}
