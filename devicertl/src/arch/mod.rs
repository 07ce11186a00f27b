//! The hardware, in vendor-neutral words: grid, block, warp, lane.
//!
//! Each function here is a few lines of IR in `targets/shims/`, because `core` has neither scoped
//! atomics nor address spaces. A set of lanes is a bit mask.

pub mod atomic;
pub mod driver;
mod shims;

use abi::environment::DeviceEnvironment;

/// The most threads that either family puts in a block.
pub const MAX_BLOCK_SIZE: usize = 1024;

/// Without `-foffload-lto`, clang gives each NVPTX object a private copy of the runtime.
pub const IS_COPIED_INTO_EACH_OBJECT: bool = cfg!(target_arch = "nvptx64");

/// Whether `lanes_in_lockstep` holds for every architecture of the family.
pub const ALWAYS_IN_LOCKSTEP: bool = cfg!(target_arch = "amdgpu");

#[cfg(not(test))]
pub use shims::sqrt;
pub use shims::{Axis, block_id_along, block_size_along, grid_size_along, thread_id_along};
pub use shims::{
    active_lanes, aligned_barrier, block_barrier, clock, dynamic_shared, finish_stores,
    guard_barrier, hide_callees, lane_id, launch_id, let_escape, opaque_call, pause,
    read_first_lane, read_lane, read_lane_above, read_lane_above64, rpc_client, see_global_stores,
    sync_lanes, trap, tree_step, tree_step64, warp_size,
};
pub use shims::{announce_allocation, announce_fatal_error, announce_release};

pub fn thread_id() -> u32 {
    thread_id_along(Axis::X)
}

pub fn block_size() -> u32 {
    block_size_along(Axis::X)
}

pub fn block_id() -> u32 {
    block_id_along(Axis::X)
}

pub fn grid_size() -> u32 {
    grid_size_along(Axis::X)
}

// Workaround(narrowed-division): these two shift and mask, where `/` and `%` would stop AMDGPU's
// back end at -O0.
pub fn warp_of(thread: u32) -> u32 {
    thread >> warp_size().trailing_zeros()
}

pub fn lane_of(thread: u32) -> u32 {
    thread & (warp_size() - 1)
}

/// How many warps the block's first `threads` threads are in.
pub fn warps_for(threads: u32) -> u32 {
    warp_of(threads + warp_size() - 1)
}

/// Whether a lane that waits also stops the other lanes of its warp.
pub fn lanes_in_lockstep() -> bool {
    shims::lanes_in_lockstep() != 0
}

/// Those of `lanes` that vote yes. All of `lanes` must call this.
pub fn ballot(lanes: u64, vote: bool) -> u64 {
    shims::ballot(lanes, vote.into())
}

/// Whether the caller is the lowest of `lanes`.
pub fn is_first_lane(lanes: u64) -> bool {
    lane_id() == lanes.trailing_zeros()
}

/// The `value` of the lane `distance` higher in the caller's group of `width` lanes, or the
/// caller's own if the group ends before it. `width` is a power of two.
pub fn shuffle_down_within(lanes: u64, value: u32, distance: u32, width: u32) -> u32 {
    let (lane, width) = (lane_id(), width.min(warp_size()));
    let fits = distance < width - (lane & (width - 1));
    read_lane(lanes, value, if fits { lane + distance } else { lane })
}

/// Moves a 64-bit value between lanes with an operation that moves 32 bits.
pub fn in_halves(value: u64, exchange: impl Fn(u32) -> u32) -> u64 {
    u64::from(exchange(value as u32)) | u64::from(exchange((value >> 32) as u32)) << 32
}

/// Waits for the block's first `threads` threads, or returns false at once if the hardware cannot.
pub fn try_warps_barrier(threads: u32) -> bool {
    shims::try_warps_barrier(threads) != 0
}

/// Whether `address` is in the caller's own stack, which no other thread can read.
pub fn is_private<T>(address: *const T) -> bool {
    shims::is_private(address.cast()) != 0
}

/// Whether the optimizer has worked `value` out by the end of the user's link.
pub fn is_constant(value: u32) -> bool {
    shims::is_constant(value) != 0
}

/// Whether the user passed `-fopenmp-assume-no-nested-parallelism`.
pub fn user_rules_out_nesting() -> bool {
    shims::assume_no_nesting() != 0
}

/// Whether the link stage asks that no 32-bit loop goes without its guard against overflow.
pub fn link_guards_loops() -> bool {
    shims::link_guards_loops() != 0
}

pub fn device_environment() -> &'static DeviceEnvironment {
    // SAFETY: the shim returns a global of this type, which the host writes before any launch.
    unsafe { &*shims::device_environment() }
}
