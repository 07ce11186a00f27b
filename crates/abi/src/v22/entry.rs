//! The entry points whose calls are taken apart, and the names of others that are looked for.
//!
//! `location` is an `ident_t`, and `thread` what `__kmpc_global_thread_num` returned.

use crate::call::calls;

/// How the names of the entry points start.
pub const PREFIXES: [&str; 2] = [CONSTRUCT_PREFIX, "omp_"];
/// That of those which only the compiler calls.
pub const CONSTRUCT_PREFIX: &str = "__kmpc_";

/// Ours: the `!annotation` of the runtime's instructions, by which a profile knows them once inlined.
pub const RUNTIME_ANNOTATION: &str = "runtime";

/// Ours: how the name starts of a local of the program's that the link stage has moved to shared memory.
pub const TEAM_VARIABLE: &str = "team.variable";
/// Ours: how assembly ends that only waits for memory.
pub const WAIT_NOTE: &str = "devicertl: wait";
/// OpenMPOpt deletes this variable from a module that does not use it.
pub const RPC_CLIENT: &str = "__llvm_rpc_client";

pub const TARGET_DEINIT: &str = "__kmpc_target_deinit";
pub const GLOBAL_THREAD_NUM: &str = "__kmpc_global_thread_num";
pub const HARDWARE_THREAD_ID: &str = "__kmpc_get_hardware_thread_id_in_block";
pub const HARDWARE_NUM_THREADS: &str = "__kmpc_get_hardware_num_threads_in_block";
pub const ORDERED: &str = "__kmpc_ordered";
pub const CRITICAL: &str = "__kmpc_critical";
pub const END_CRITICAL: &str = "__kmpc_end_critical";
pub const FLUSH: &str = "__kmpc_flush";
pub const BARRIER: &str = "__kmpc_barrier";
pub const ALIGNED_BARRIER: &str = "__kmpc_barrier_simple_spmd";
pub const FOR_STATIC_FINI: &str = "__kmpc_for_static_fini";
pub const DISTRIBUTE_STATIC_FINI: &str = "__kmpc_distribute_static_fini";
pub const REDUCTION_BUFFER: &str = "__kmpc_reduction_get_fixed_buffer";
pub const SHUFFLE_32: &str = "__kmpc_shuffle_int32";
pub const SHUFFLE_64: &str = "__kmpc_shuffle_int64";
pub const ACTIVE_LANES: &str = "__kmpc_warp_active_thread_mask";
pub const SYNC_LANES: &str = "__kmpc_syncwarp";
/// Those that OpenMPOpt adds calls of.
pub const CALLED_BY_OPTIMIZER: [&str; 9] = [
    ALIGNED_BARRIER,
    "__kmpc_barrier_simple_generic",
    "__kmpc_kernel_parallel",
    "__kmpc_kernel_end_parallel",
    "__kmpc_get_warp_size",
    HARDWARE_THREAD_ID,
    HARDWARE_NUM_THREADS,
    AllocShared::NAME,
    FreeShared::NAME,
];
/// What a use of a `threadprivate` variable calls. No device runtime has it.
pub const THREADPRIVATE: &str = "__kmpc_threadprivate_cached";
/// What `allocate` calls, without and with an alignment.
pub const ALLOCATE: [&str; 2] = ["__kmpc_alloc", "__kmpc_aligned_alloc"];
pub const GET_SHARED_VARIABLES: &str = "__kmpc_get_shared_variables";
pub const INDIRECT_CALL_LOOKUP: &str = "__llvm_omp_indirect_call_lookup";
/// Ours: `__kmpc_copyprivate` with one more argument, a table of each variable's size.
pub const SIZED_COPYPRIVATE: &str = "__devicertl_copyprivate";
/// Ours: an atomic addition to a float that keeps subnormals.
pub const ADD_FLOAT: &str = "__devicertl_add_float";
/// What [`GLOBAL_THREAD_NUM`] returns outside every region.
pub const SEQUENTIAL_TEAM: &str = "__devicertl_sequential_team";
/// Ours: a weak 32-bit constant. If it is 1, every 32-bit static loop is guarded against overflow.
pub const GUARDS_LOOPS: &str = "__devicertl_guards_loops";

/// Ours, for a team that is a whole block. These read no team state.
pub mod direct {
    /// How all their names start.
    pub const PREFIX: &str = "__devicertl_direct_";
    pub const BARRIER: &str = "__devicertl_direct_barrier";
    /// A barrier that need order only shared memory.
    pub const SLOT_BARRIER: &str = "__devicertl_direct_slot_barrier";
    pub const WARP_BARRIER: &str = "__devicertl_direct_warp_barrier";
    /// The start of a `critical` construct, for one lane of a warp at a time.
    pub const CRITICAL: &str = "__devicertl_direct_critical";
    /// A step of a reduction in a full warp, for 32 and for 64 bits.
    pub const TREE_STEP: [&str; 2] = ["__devicertl_direct_step32", "__devicertl_direct_step64"];
    /// The value of the lane that is so much higher, for 32 and for 64 bits.
    pub const LANE_ABOVE: [&str; 2] = ["__devicertl_direct_above32", "__devicertl_direct_above64"];
}

/// What [`Parallel::num_threads`] is without a `num_threads` clause.
pub const DEFAULT_NUM_THREADS: i64 = -1;

calls! {
    /// The start of a kernel.
    TargetInit = ["__kmpc_target_init"] { environment, launch_environment }

    /// A `parallel` construct.
    Parallel = ["__kmpc_parallel_60"] {
        location,
        thread,
        if_clause,
        num_threads,
        proc_bind,
        /// The outlined body. Two pointers to thread numbers precede its captures.
        region,
        /// What the workers of a generic kernel call in its place.
        wrapper,
        captures,
        capture_count,
        strict,
    }

    /// The start of a `for` with a static schedule. `last` to `stride` point to its results.
    ForStaticInit = [
        "__kmpc_for_static_init_4",
        "__kmpc_for_static_init_4u",
        "__kmpc_for_static_init_8",
        "__kmpc_for_static_init_8u",
    ] { location, thread, schedule, last, lower, upper, stride, increment, chunk }

    /// As [`ForStaticInit`], for `distribute`.
    DistributeStaticInit = [
        "__kmpc_distribute_static_init_4",
        "__kmpc_distribute_static_init_4u",
        "__kmpc_distribute_static_init_8",
        "__kmpc_distribute_static_init_8u",
    ] { location, thread, schedule, last, lower, upper, stride, increment, chunk }

    /// The next chunk of a loop with any other schedule.
    DispatchNext = [
        "__kmpc_dispatch_next_4",
        "__kmpc_dispatch_next_4u",
        "__kmpc_dispatch_next_8",
        "__kmpc_dispatch_next_8u",
    ] { location, thread, last, lower, upper, stride }

    /// flang's `do`. The runtime calls `body` with each iteration's number and `captures`.
    ForLoop = [
        "__kmpc_for_static_loop_4",
        "__kmpc_for_static_loop_4u",
        "__kmpc_for_static_loop_8",
        "__kmpc_for_static_loop_8u",
    ] { location, body, captures, trips, threads, chunk, one_trip_each }

    /// As [`ForLoop`], for `distribute`.
    DistributeLoop = [
        "__kmpc_distribute_static_loop_4",
        "__kmpc_distribute_static_loop_4u",
        "__kmpc_distribute_static_loop_8",
        "__kmpc_distribute_static_loop_8u",
    ] { location, body, captures, trips, chunk, one_trip_each }

    /// As [`ForLoop`], for `distribute parallel do`.
    DistributeForLoop = [
        "__kmpc_distribute_for_static_loop_4",
        "__kmpc_distribute_for_static_loop_4u",
        "__kmpc_distribute_for_static_loop_8",
        "__kmpc_distribute_for_static_loop_8u",
    ] { location, body, captures, trips, threads, team_chunk, thread_chunk, one_trip_each }

    /// A reduction among the threads of a team. It returns 1 in the thread that holds the result.
    ParallelReduce = ["__kmpc_nvptx_parallel_reduce_nowait_v2"] {
        location,
        bytes,
        /// An array of pointers to the thread's copies.
        list,
        shuffle_and_reduce,
        copy_between_warps,
    }

    /// Ours: as [`ParallelReduce`], among all the threads of a block outside any region.
    BlockReduce = ["__devicertl_reduce_block"] { bytes, list, shuffle_and_reduce }

    /// As [`ParallelReduce`], among teams, through the slots of a buffer.
    TeamsReduce = ["__kmpc_nvptx_teams_reduce_nowait_v2"] {
        location,
        buffer,
        slots,
        bytes,
        list,
        shuffle_and_reduce,
        copy_between_warps,
        copy_to_slot,
        reduce_to_slot,
        copy_from_slot,
        reduce_from_slot,
    }

    /// A `copyprivate` clause. `list` is an array of pointers to the variables.
    Copyprivate = ["__kmpc_copyprivate"] { location, thread, list_bytes, list, copy, is_source }

    /// Room for a local variable that other threads may reach.
    AllocShared = ["__kmpc_alloc_shared"] { bytes }
    FreeShared = ["__kmpc_free_shared"] { block, bytes }
}

/// Whether a loop's entry point, such as `__kmpc_for_static_init_4u`, takes a signed counter.
pub fn has_signed_counter(name: &str) -> bool {
    !name.ends_with('u')
}
