//! What the link stage builds a kernel's constructs from when its team is the whole block. Only the
//! reduction reads team state, so a kernel that calls the others need not start the runtime.

use crate::reduction::{self, ReduceList, ShuffleAndReduce};
use crate::{arch, barrier, lock::CriticalName, team::Team};

/// Lanes that a block lacks take no part in a shuffle, whatever its mask says.
const ALL_LANES: u64 = u64::MAX;

exports! {
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __devicertl_direct_barrier() { barrier::wait(Team::WholeBlock) }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __devicertl_direct_slot_barrier() { barrier::wait_for_team_state(Team::WholeBlock) }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __devicertl_direct_warp_barrier() { arch::sync_lanes(ALL_LANES) }
    fn __devicertl_direct_critical(name: &CriticalName) { name.set_alone() }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __devicertl_direct_step32(value: u32, distance: u32) -> u32 {
        arch::tree_step(ALL_LANES, value, distance)
    }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __devicertl_direct_step64(value: u64, distance: u32) -> u64 {
        arch::tree_step64(ALL_LANES, value, distance)
    }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __devicertl_direct_above32(value: u32, distance: u32) -> u32 {
        arch::read_lane_above(ALL_LANES, value, distance)
    }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __devicertl_direct_above64(value: u64, distance: u32) -> u64 {
        arch::read_lane_above64(ALL_LANES, value, distance)
    }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __devicertl_reduce_block(bytes: u64, list: ReduceList, shuffle: ShuffleAndReduce) {
        // SAFETY: the whole block calls this, with the compiler's helper for the list.
        unsafe { reduction::among(Team::WholeBlock, list, bytes, shuffle) };
    }
}
