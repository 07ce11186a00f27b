//! Which dispatched loop the team's state describes. A loop has no barrier on entry, so with
//! `nowait` the threads of a team can be at different loops.
//!
//! Each thread numbers the loops that it meets in a region. The first to meet a loop waits until
//! nobody is inside the one before, and describes the new one. A thread leaves a loop only when no
//! chunk is left to claim, so one that finds a later loop described has nothing to do in its own.

use crate::arch::{self, atomic, atomic::Atomic8, atomic::Atomic32};
use crate::team_state::team_state;
use crate::{mode, team::Team};

/// Lanes in lockstep meet each loop together, so one number serves the warp.
const NUMBERS_PER_WARP: usize = if arch::ALWAYS_IN_LOCKSTEP { 1 } else { 32 };

/// Numbers wrap, so every thread has to pass each loop whose number is a multiple of this before
/// the next can start. Then none is ever half of their range behind.
const CHECKPOINT: u8 = 128;

const NUMBER_SHIFT: u32 = 24;
const BEING_DESCRIBED: u32 = 1 << 23;

team_state! {
    /// From the high bits down: the loop's number, `BEING_DESCRIBED`, and the threads inside it.
    static CURRENT: Atomic32;
    static FEW_NUMBERS: [Atomic8; mode::FEW_WARPS * NUMBERS_PER_WARP];
    static ALL_NUMBERS: [Atomic8; arch::MAX_BLOCK_SIZE / 32 * NUMBERS_PER_WARP];
}

/// For one thread to call before a region's team starts.
#[inline(always)]
pub fn reset() {
    CURRENT.store(0);
}

/// For each member to call before the body of an outermost region.
#[inline(always)]
pub fn reset_thread() {
    my_number().store(0);
}

#[inline(always)]
fn my_number() -> &'static Atomic8 {
    let thread = arch::thread_id();
    let owner = if arch::ALWAYS_IN_LOCKSTEP { arch::warp_of(thread) } else { thread } as usize;
    if mode::has_few_warps() {
        &FEW_NUMBERS[owner % FEW_NUMBERS.len()]
    } else {
        &ALL_NUMBERS[owner % ALL_NUMBERS.len()]
    }
}

/// Enters the caller's next loop. One thread runs `describe`, while no other is inside any loop.
/// A loop that `needs_everyone` stays described until the whole team has left it.
#[inline(always)]
pub fn enter(team: Team, needs_everyone: bool, describe: impl FnOnce()) {
    let (is_lockstep, lanes) = (arch::lanes_in_lockstep(), arch::active_lanes());
    let together = || {
        if is_lockstep {
            arch::sync_lanes(lanes);
        }
    };
    together();
    let number = my_number().load().wrapping_add(1);
    together();
    my_number().store(number);

    let counts_everyone = needs_everyone || number.is_multiple_of(CHECKPOINT);
    // A lane in lockstep cannot wait for its neighbour to describe the loop.
    if !is_lockstep || arch::is_first_lane(lanes) {
        reach(number, if counts_everyone { team.size() } else { 0 }, describe);
    }
    together();
    // The optimizer may read a description early, so none may be under way from here on.
    if !counts_everyone && CURRENT.fetch_add(1) & BEING_DESCRIBED != 0 {
        while CURRENT.load() & BEING_DESCRIBED != 0 {
            arch::pause();
        }
    }
    atomic::acquire_team();
}

/// Returns when loop `number` or a later one has been described.
#[inline(always)]
fn reach(number: u8, inside: u32, describe: impl FnOnce()) {
    let start = u32::from(number) << NUMBER_SHIFT;
    let deserted = start.wrapping_sub(1 << NUMBER_SHIFT);
    // One way out: AMDGPU pays for each with a mask.
    let found = loop {
        // Where every lane comes here, a load keeps most of them from the costlier exchange.
        let mut found = if arch::ALWAYS_IN_LOCKSTEP { deserted } else { CURRENT.load() };
        if found == deserted {
            found = CURRENT.compare_and_swap(deserted, start | BEING_DESCRIBED | inside);
        }
        let is_reached = (found & BEING_DESCRIBED == 0) & (found.wrapping_sub(start) as i32 >= 0);
        if is_reached | (found == deserted) {
            break found;
        }
        arch::pause();
    };
    atomic::acquire_team();
    if found == deserted {
        describe();
        atomic::release_team();
        CURRENT.fetch_add(BEING_DESCRIBED.wrapping_neg());
    }
}

/// Whether the team's state describes the loop that the caller entered, and not a later one. The
/// answer holds until the caller leaves.
#[inline(always)]
pub fn is_described() -> bool {
    (CURRENT.load() >> NUMBER_SHIFT) as u8 == my_number().load()
}

/// # Safety
/// The caller has entered a loop, and no longer reads its description.
#[inline(always)]
pub unsafe fn leave() {
    atomic::release_team();
    CURRENT.fetch_add(u32::MAX);
}
