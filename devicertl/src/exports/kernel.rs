//! Kernels, parallel regions, shared locals and reductions.
//!
//! OpenMPOpt looks for some of these calls by name, so they are `noinline` until it has run.

use crate::kernel::{self, Role};
use crate::parallel::{self, WorkerEntry};
use crate::reduction::{self, BufferFunctions, Launch, ReduceList, ShuffleAndReduce};
use crate::reduction::{SlotFunction, exchange::Route};
use crate::{arch, barrier, mode, outlined::Outlined, shared_stack, task, team, team::Team};
use abi::environment::{KernelEnvironment, Location};

exports! {
    fn __kmpc_target_init(kernel: &KernelEnvironment, launch: *const Launch) -> Role {
        // SAFETY: a kernel starts with this call.
        unsafe { kernel::start(kernel, launch) }
    }
    fn __kmpc_target_deinit() {
        // SAFETY: the kernel's own code ends with this call.
        unsafe { kernel::finish() }
    }
    fn __kmpc_is_spmd_exec_mode() -> i8 { mode::is_spmd().into() }
    // Workaround(merged-queries): as for `omp_get_level`.
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __kmpc_global_thread_num(_: Location) -> Team { Team::current() }
    fn __devicertl_sequential_team() -> Team { Team::Sequential }
    fn __kmpc_parallel_level(_: Location, _: i32) -> u16 { team::level() as u16 }
    #[unsafe(link_section = "devicertl.noinline")]
    fn __kmpc_get_hardware_thread_id_in_block() -> u32 {
        barrier::before_guarded_store();
        arch::thread_id()
    }
    #[unsafe(link_section = "devicertl.noinline")]
    fn __kmpc_get_hardware_num_threads_in_block() -> u32 { arch::block_size() }
    fn __kmpc_get_hardware_num_blocks() -> u32 { arch::grid_size() }
    #[unsafe(link_section = "devicertl.noinline")]
    fn __kmpc_get_warp_size() -> u32 { arch::warp_size() }

    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __kmpc_parallel_60(
        _: Location, from: Team, if_clause: i32, num_threads: i32, _proc_bind: i32,
        body: *const (), worker_entry: Option<WorkerEntry>, captures: *const *mut u8,
        capture_count: usize, strict: i32,
    ) {
        let region = parallel::Region {
            // SAFETY: the compiler passes the body with its own list of captures.
            body: unsafe { Outlined::new(body, captures, capture_count) },
            worker_entry,
            if_clause: if_clause != 0,
            num_threads: (num_threads > 0).then_some(num_threads as u32),
            num_threads_is_strict: strict != 0,
        };
        // SAFETY: the compiler passes on the team that it was told.
        unsafe { parallel::run(&region, from) }
    }
    #[unsafe(link_section = "devicertl.noinline")]
    fn __kmpc_kernel_parallel(entry: &mut Option<WorkerEntry>) -> bool {
        // SAFETY: OpenMPOpt's worker loop calls this after its first barrier.
        *entry = unsafe { parallel::next_region() };
        entry.is_some() && parallel::join()
    }
    #[unsafe(link_section = "devicertl.noinline")]
    fn __kmpc_kernel_end_parallel() {
        // SAFETY: OpenMPOpt's worker loop calls this after a region's body.
        unsafe { task::end_implicit() }
    }
    fn __kmpc_begin_sharing_variables(space: &mut *mut *mut u8, count: usize) {
        // SAFETY: the main thread calls this before a region.
        *space = unsafe { parallel::begin_sharing(count) }
    }
    fn __kmpc_end_sharing_variables() {
        // SAFETY: the main thread calls this after the region.
        unsafe { parallel::end_sharing() }
    }
    fn __kmpc_get_shared_variables(space: &mut *mut *mut u8) {
        // SAFETY: a worker calls this in a region that the main thread has handed out.
        *space = unsafe { parallel::shared_captures() }
    }
    // The host sizes the league before the launch, and GPU threads cannot be bound to places.
    fn __kmpc_push_num_teams(_: Location, _: Team, _teams: i32, _thread_limit: i32) {}
    fn __kmpc_push_proc_bind(_: Location, _: Team, _policy: i32) {}

    // OpenMPOpt can often move a variable back to the stack only after everything else is inlined.
    // It recognizes these two only while they have all their parameters.
    #[unsafe(link_section = "devicertl.neverinline")]
    fn __kmpc_alloc_shared(bytes: usize) -> *mut u8 {
        arch::let_escape(__kmpc_alloc_shared as *const ());
        shared_stack::push(bytes)
    }
    #[unsafe(link_section = "devicertl.neverinline")]
    fn __kmpc_free_shared(block: *mut u8, _bytes: usize) {
        arch::let_escape(__kmpc_free_shared as *const ());
        // SAFETY: compiled code frees its locals in reverse order.
        unsafe { shared_stack::pop(block) }
    }
    fn __kmpc_get_dynamic_shared() -> *mut u8 { arch::dynamic_shared() }
    fn llvm_omp_get_dynamic_shared() -> *mut u8 { arch::dynamic_shared() }
    fn llvm_omp_target_dynamic_shared_alloc() -> *mut u8 { arch::dynamic_shared() }

    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __kmpc_nvptx_parallel_reduce_nowait_v2(
        _: Location, bytes: u64, list: ReduceList, shuffle: ShuffleAndReduce, _gather: *const (),
    ) -> i32 {
        // SAFETY: the team ends a reducing construct with this call, and the compiler's helper.
        unsafe { reduction::within_team(list, bytes, shuffle) }.into()
    }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __kmpc_nvptx_teams_reduce_nowait_v2(
        _: Location, base: *mut u8, slots: u32, _bytes: u64, list: ReduceList,
        shuffle: ShuffleAndReduce, _gather: *const (), store: SlotFunction,
        combine_and_store: SlotFunction, load: SlotFunction, load_and_combine: SlotFunction,
    ) -> i32 {
        let buffer = BufferFunctions { base, store, combine_and_store, load, load_and_combine };
        // SAFETY: each team ends a reducing construct with this call, and its helpers.
        unsafe { reduction::across_teams(list, shuffle, &buffer, slots.max(1)) }.into()
    }
    fn __kmpc_reduction_get_fixed_buffer() -> *mut u8 {
        // SAFETY: only a cross-team reduction asks for it.
        unsafe { reduction::launch() }.reduction_buffer
    }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __kmpc_shuffle_int32(value: u32, distance: i16, _width: i16) -> u32 {
        // SAFETY: the compiler's helper calls this on every thread that runs it.
        unsafe { Route::decode(distance).carry32(value) }
    }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __kmpc_shuffle_int64(value: u64, distance: i16, _width: i16) -> u64 {
        // SAFETY: the compiler's helper calls this on every thread that runs it.
        unsafe { Route::decode(distance).carry64(value) }
    }
}
