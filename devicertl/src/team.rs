//! Which team a thread is in, and how deeply it is nested.
//!
//! Only the outermost parallel region has more than one thread, so its kind and size and one
//! depth per thread describe everything.

use crate::team_state::{TeamCell, TeamFlag, team_state};
use crate::{arch, arch::atomic, mode};
use core::hint::select_unpredictable;

/// The innermost team of a thread.
///
/// This is the value that the runtime hands out as the "global thread number", which compiled
/// code passes back to each construct. Inside a parallel region it is a constant, so constructs
/// there read no state. The values are below -1 because OpenMPOpt's worker loop takes -1 for the
/// main thread and dismisses numbers beyond the block.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(i32)]
pub enum Team {
    /// Outside any parallel region. In SPMD mode every thread plays this team's only member.
    Sequential = -2,
    /// All the threads of an SPMD block.
    WholeBlock = -3,
    /// The block's first threads.
    Partial = -4,
    /// The main thread of a generic kernel, alone in an outermost region.
    MainAlone = -5,
    /// One thread, alone in a region inside another region or inside a task.
    Nested = -6,
}

/// Lanes in lockstep enter and leave a nested region together while the rest of their warp stands
/// still, so one depth serves the warp. A warp has at least 32 lanes.
const DEPTHS_PER_WARP: usize = if arch::ALWAYS_IN_LOCKSTEP { 1 } else { 32 };

team_state! {
    static OUTERMOST: TeamCell<Team>;
    /// Raised before the runtime calls user code in which OpenMPOpt does not look for regions.
    pub static HAS_HIDDEN_CALLS: TeamFlag;
    /// Raised when any thread gets a `Scope`, as each explicit task does.
    pub static HAS_SCOPES: TeamFlag;
    static PARTIAL_SIZE: TeamCell<u32>;
    /// Regions entered beyond the outermost. No GPU's stack has room for more than this counts.
    static ALL_DEPTHS: [TeamCell<u16>; arch::MAX_BLOCK_SIZE / 32 * DEPTHS_PER_WARP];
    static FEW_DEPTHS: [TeamCell<u16>; mode::FEW_WARPS * DEPTHS_PER_WARP];
}

impl Team {
    pub fn current() -> Self {
        if nested_depth() == 0 { outermost() } else { Self::Nested }
    }

    /// Whether the team may have several members, which are then the block's first threads.
    pub fn may_have_peers(self) -> bool {
        matches!(self, Self::WholeBlock | Self::Partial)
    }

    pub fn size(self) -> u32 {
        // SAFETY: the kernel's start has set it.
        let partial_size = unsafe { PARTIAL_SIZE.get() };
        // Selects, not branches: those outlive the link's loop passes and hide a loop's stride.
        let members = select_unpredictable(self == Self::Partial, partial_size, 1);
        select_unpredictable(self == Self::WholeBlock, arch::block_size(), members)
    }

    pub fn thread_number(self) -> u32 {
        if self.may_have_peers() { arch::thread_id() } else { 0 }
    }

    /// The team at `level` among those that enclose the caller.
    pub fn at_level(level: i32) -> Option<Self> {
        match u32::try_from(level).ok().filter(|&level| level <= self::level())? {
            0 => Some(Self::Sequential),
            1 => Some(outermost()),
            _ => Some(Self::Nested),
        }
    }
}

/// How many of the block's first `threads` threads are in the caller's warp.
pub fn members_in_my_warp(threads: u32) -> u32 {
    let warp_start = arch::thread_id() & !(arch::warp_size() - 1);
    (threads - warp_start).min(arch::warp_size())
}

/// The lanes of the caller's warp that belong to the block's first `threads` threads.
pub fn lanes_in_my_warp(threads: u32) -> u64 {
    u64::MAX >> (64 - members_in_my_warp(threads))
}

pub fn outermost() -> Team {
    // SAFETY: the kernel's start has set it.
    unsafe { OUTERMOST.get() }
}

/// # Safety
/// The caller is the main thread, and the others wait at a barrier or have ended.
pub unsafe fn set_outermost(team: Team) {
    // SAFETY: the caller's promise.
    unsafe { OUTERMOST.set(team) };
}

/// # Safety
/// As for [`set_outermost`].
pub unsafe fn set_partial_size(size: u32) {
    // SAFETY: the caller's promise.
    unsafe { PARTIAL_SIZE.set(size) };
}

pub fn level() -> u32 {
    u32::from(outermost() != Team::Sequential) + u32::from(nested_depth())
}

pub fn is_active() -> bool {
    outermost().size() > 1
}

/// # Safety
/// The caller is the main thread, in `kernel::start`.
pub unsafe fn reset() {
    // SAFETY: the other threads read these only after the kernel's first barrier.
    unsafe {
        OUTERMOST.set(Team::Sequential);
        PARTIAL_SIZE.set(1);
    }
    HAS_HIDDEN_CALLS.reset();
    HAS_SCOPES.reset();
}

/// # Safety
/// The caller is in `kernel::start`.
pub unsafe fn reset_thread(has_few_warps: bool) {
    if !arch::ALWAYS_IN_LOCKSTEP || arch::lane_of(arch::thread_id()) == 0 {
        // SAFETY: the warp's other lanes read it only after the kernel's first barrier.
        unsafe { depth_in(has_few_warps).set(0) };
    }
}

/// OpenMPOpt's verdict does not cover regions inside tasks, or inside flang's loops.
fn has_hidden_calls() -> bool {
    HAS_HIDDEN_CALLS.is_raised() || HAS_SCOPES.is_raised()
}

pub fn nesting_is_possible() -> bool {
    mode::may_nest() || has_hidden_calls()
}

#[inline(always)]
fn depth_in(has_few_warps: bool) -> &'static TeamCell<u16> {
    let thread = arch::thread_id();
    let owner = if arch::ALWAYS_IN_LOCKSTEP { arch::warp_of(thread) } else { thread } as usize;
    if has_few_warps {
        &FEW_DEPTHS[owner % FEW_DEPTHS.len()]
    } else {
        &ALL_DEPTHS[owner % ALL_DEPTHS.len()]
    }
}

#[inline(always)]
fn my_depth() -> &'static TeamCell<u16> {
    depth_in(mode::has_few_warps())
}

#[inline(always)]
fn nested_depth() -> u16 {
    let in_region = outermost() != Team::Sequential;
    if in_region && mode::may_nest() || has_hidden_calls() {
        // SAFETY: the kernel's start has set it.
        unsafe { my_depth().get() }
    } else {
        0
    }
}

/// Enters a nested region with a `change` of one, and leaves it with minus one.
#[inline(always)]
pub fn nest(change: i16) {
    // SAFETY: the kernel's start has set it.
    let depth = unsafe { my_depth().get() }.wrapping_add_signed(change);
    if !arch::ALWAYS_IN_LOCKSTEP {
        // SAFETY: the cell is this thread's own.
        return unsafe { my_depth().set(depth) };
    }
    let lanes = arch::active_lanes();
    arch::sync_lanes(lanes);
    // SAFETY: the warp's other lanes stand still, and these all store the same.
    unsafe { atomic::store_together(my_depth().address(), depth) };
    arch::sync_lanes(lanes);
}
