//! Moves one word of a reduction list between threads.
//!
//! The compiler's helper walks the list and passes its `distance` on to `__kmpc_shuffle_int32` or
//! `_int64` unread. So the runtime can put a whole route in that number. The route between warps
//! needs half the barriers of the compiler's own helper for that, and less shared memory.

use crate::team::{self, Team};
use crate::team_state::{TeamCell, team_state};
use crate::{arch, barrier, mode, mode::FEW_WARPS};

const MAX_WARPS: usize = arch::MAX_BLOCK_SIZE / 32;

team_state! {
    static FEW_SLOTS: TeamCell<[u64; FEW_WARPS]>;
    static ALL_SLOTS: TeamCell<[u64; MAX_WARPS]>;
}

#[derive(Clone, Copy)]
pub enum Route {
    /// From the lane this much higher. It is the only route that other callers know.
    Above(u32),
    /// As `arch::tree_step`.
    TreeStep(u32),
    /// From lane 0 of each warp to the thread with that warp's number. The whole team takes part.
    WarpsToLanes,
}

impl Route {
    const DISTANCE: u32 = 0xff;
    const TREE_STEP: u32 = 0x100;
    const WARPS_TO_LANES: u32 = 0x200;
    /// Optional, but it lets the optimizer drop the other routes when the distance varies.
    const ABOVE: u32 = 0x400;

    #[inline(always)]
    pub fn encode(self) -> i16 {
        (match self {
            Self::Above(distance) => distance | Self::ABOVE,
            Self::TreeStep(distance) => distance | Self::TREE_STEP,
            Self::WarpsToLanes => Self::WARPS_TO_LANES,
        }) as i16
    }

    #[inline(always)]
    pub fn decode(code: i16) -> Self {
        match code as u32 {
            code if code & Self::ABOVE != 0 => Self::Above(code & Self::DISTANCE),
            code if code & Self::WARPS_TO_LANES != 0 => Self::WarpsToLanes,
            code if code & Self::TREE_STEP != 0 => Self::TreeStep(code & Self::DISTANCE),
            code => Self::Above(code),
        }
    }

    /// # Safety
    /// All the threads on the route call this.
    #[inline(always)]
    pub unsafe fn carry32(self, value: u32) -> u32 {
        match self {
            Self::Above(distance) => arch::read_lane_above(team_lanes(), value, distance),
            Self::TreeStep(distance) => arch::tree_step(team_lanes(), value, distance),
            // SAFETY: the caller's promise, and the value fits a slot.
            Self::WarpsToLanes => unsafe { warps_to_lanes(value) },
        }
    }

    /// # Safety
    /// All the threads on the route call this.
    #[inline(always)]
    pub unsafe fn carry64(self, value: u64) -> u64 {
        match self {
            Self::Above(distance) => arch::read_lane_above64(team_lanes(), value, distance),
            Self::TreeStep(distance) => arch::tree_step64(team_lanes(), value, distance),
            // SAFETY: the caller's promise, and the value fits a slot.
            Self::WarpsToLanes => unsafe { warps_to_lanes(value) },
        }
    }
}

#[inline(always)]
fn team_lanes() -> u64 {
    let team = team::outermost();
    if team == Team::Partial { team::lanes_in_my_warp(team.size()) } else { u64::MAX }
}

/// # Safety
/// The whole team calls this, and a `T` fits in a `u64`.
#[inline(always)]
unsafe fn warps_to_lanes<T: Copy>(mut value: T) -> T {
    let team = if team::outermost() == Team::Partial { Team::Partial } else { Team::WholeBlock };
    let thread = arch::thread_id();
    let slots: *mut u64 =
        if mode::has_few_warps() { FEW_SLOTS.address().cast() } else { ALL_SLOTS.address().cast() };
    let slot = |warp: u32| slots.wrapping_add(warp as usize).cast::<T>();
    if arch::lane_of(thread) == 0 {
        // SAFETY: there is a slot for each warp, and a word fits in it.
        unsafe { slot(arch::warp_of(thread)).write(value) };
    }
    barrier::wait_for_team_state(team);
    if thread * arch::warp_size() < team.size() {
        // SAFETY: that warp wrote its slot before the barrier.
        value = unsafe { slot(thread).read() };
    }
    barrier::wait_for_team_state(team);
    value
}
