//! The functions that `targets/shims/*.ll` define.

use abi::environment::DeviceEnvironment;

/// One of the three directions of a launch. OpenMP kernels use only `X`.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Axis {
    X,
    Y,
    Z,
}

// SAFETY: the signatures match the shims, and those marked `safe` read or write no caller memory.
unsafe extern "C" {
    #[link_name = "__devicertl_thread_id"]
    pub safe fn thread_id_along(axis: Axis) -> u32;
    #[link_name = "__devicertl_block_size"]
    pub safe fn block_size_along(axis: Axis) -> u32;
    #[link_name = "__devicertl_block_id"]
    pub safe fn block_id_along(axis: Axis) -> u32;
    #[link_name = "__devicertl_grid_size"]
    pub safe fn grid_size_along(axis: Axis) -> u32;
    /// A number whose low bits differ between launches that overlap in time.
    #[link_name = "__devicertl_launch_id"]
    pub safe fn launch_id() -> u32;

    #[link_name = "__devicertl_warp_size"]
    pub safe fn warp_size() -> u32;
    #[link_name = "__devicertl_lane_id"]
    pub safe fn lane_id() -> u32;
    #[link_name = "__devicertl_lanes_in_lockstep"]
    pub safe fn lanes_in_lockstep() -> u32;
    /// The lanes that are executing this call together.
    #[link_name = "__devicertl_active_lanes"]
    pub safe fn active_lanes() -> u64;
    #[link_name = "__devicertl_ballot"]
    pub safe fn ballot(lanes: u64, vote: u32) -> u64;
    /// The `value` of the lowest of `lanes`, which must be exactly the calling lanes.
    #[link_name = "__devicertl_read_first_lane"]
    pub safe fn read_first_lane(lanes: u64, value: u32) -> u32;
    /// The `value` of `lane`. All of `lanes` must call this.
    #[link_name = "__devicertl_read_lane"]
    pub safe fn read_lane(lanes: u64, value: u32, lane: u32) -> u32;
    /// The `value` of the lane `distance` higher in a one-dimensional block, or anything if there
    /// is none. All of `lanes` must call this.
    #[link_name = "__devicertl_read_lane_above"]
    pub safe fn read_lane_above(lanes: u64, value: u32, distance: u32) -> u32;
    #[link_name = "__devicertl_read_lane_above64"]
    pub safe fn read_lane_above64(lanes: u64, value: u64, distance: u32) -> u64;
    /// A faster `read_lane_above` for a constant power of two. Only lanes whose number is a
    /// multiple of twice the distance get the right value.
    #[link_name = "__devicertl_tree_step32"]
    pub safe fn tree_step(lanes: u64, value: u32, distance: u32) -> u32;
    #[link_name = "__devicertl_tree_step64"]
    pub safe fn tree_step64(lanes: u64, value: u64, distance: u32) -> u64;
    /// Waits for `lanes`, and orders memory among them.
    #[link_name = "__devicertl_sync_lanes"]
    pub safe fn sync_lanes(lanes: u64);

    /// A barrier that every thread of the block reaches at this very call. It orders shared memory.
    #[link_name = "__kmpc_aligned_barrier"]
    pub safe fn aligned_barrier();
    /// The aligned barrier after code that OpenMPOpt has given to thread 0. Threads may have ended.
    #[link_name = "__kmpc_guard_barrier"]
    pub safe fn guard_barrier();
    /// Waits until the team can see the warp's stores, which AMDGPU's back end may forget to.
    #[link_name = "__devicertl_finish_stores"]
    pub safe fn finish_stores();
    /// Makes the aligned barrier just before it order global memory too, and keeps later fences.
    #[link_name = "__devicertl_see_global_stores"]
    pub safe fn see_global_stores();
    /// A barrier that the block's threads may reach at different calls.
    #[link_name = "__devicertl_block_barrier"]
    pub safe fn block_barrier();
    #[link_name = "__devicertl_try_warps_barrier"]
    pub safe fn try_warps_barrier(threads: u32) -> u32;
    /// Lets other warps run; belongs in every polling loop.
    #[link_name = "__devicertl_pause"]
    pub safe fn pause();

    #[link_name = "__devicertl_is_private"]
    pub safe fn is_private(address: *const u8) -> u32;
    /// The shared memory that the launch asked for with `ompx_dyn_cgroup_mem`.
    #[link_name = "__devicertl_dynamic_shared"]
    pub safe fn dynamic_shared() -> *mut u8;
    #[link_name = "__devicertl_device_environment"]
    pub safe fn device_environment() -> *const DeviceEnvironment;
    #[link_name = "__devicertl_rpc_client"]
    pub safe fn rpc_client() -> *mut u8;
    #[link_name = "__devicertl_assume_no_nesting"]
    pub safe fn assume_no_nesting() -> u32;
    #[link_name = "__devicertl_link_guards_loops"]
    pub safe fn link_guards_loops() -> u32;

    /// These two tell the simulator where the heap's live blocks are.
    #[link_name = "__devicertl_announce_allocation"]
    pub safe fn announce_allocation(block: *mut u8, size: usize);
    #[link_name = "__devicertl_announce_release"]
    pub safe fn announce_release(block: *mut u8);

    /// Leaves the address of a C string in a register, for the simulator or a debugger.
    #[link_name = "__devicertl_announce_fatal_error"]
    pub safe fn announce_fatal_error(message: *const u8);

    #[link_name = "__devicertl_sqrt"]
    #[cfg_attr(test, allow(dead_code))]
    pub safe fn sqrt(value: f64) -> f64;
    #[link_name = "__devicertl_clock"]
    pub safe fn clock() -> u64;
    #[link_name = "__devicertl_trap"]
    pub safe fn trap() -> !;
    #[link_name = "__devicertl_is_constant"]
    pub safe fn is_constant(value: u32) -> u32;
    /// Returns `function`, but keeps OpenMPOpt from listing the functions that it may be.
    #[link_name = "__devicertl_hide_callees"]
    pub safe fn hide_callees(function: *const (), is_needed: u64) -> *const ();
    /// Makes the optimizer assume that anyone may call `function`, so it keeps its parameters too.
    #[link_name = "__devicertl_let_escape"]
    pub safe fn let_escape(function: *const ());
    /// A call that OpenMPOpt cannot see into. It costs no instruction, ends an aligned region, and
    /// keeps a kernel that reaches it outside a parallel region in generic mode. A routine that
    /// asks which thread or lane it runs on needs that: OpenMPOpt would run it on every thread, with
    /// only its stores guarded.
    #[link_name = "__devicertl_opaque_call"]
    pub safe fn opaque_call();
}
