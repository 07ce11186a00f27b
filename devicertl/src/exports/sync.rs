//! Barriers, atomics, `critical`, locks, cancellation and the `error` directive.

use crate::{
    arch, barrier, error_directive,
    lock::{CriticalName, Lock},
    task::pending,
    team::Team,
};
use crate::{arch::atomic::Atomic32, reduction::float_sum};
use abi::environment::Location;
use core::ffi::c_char;

exports! {
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __kmpc_barrier(_: Location, team: Team) {
        pending::wait_for_all();
        barrier::wait_as_told(team)
    }
    #[unsafe(link_section = "devicertl.noinline")]
    fn __kmpc_barrier_simple_spmd(_: Location, _thread: i32) {
        arch::guard_barrier();
        arch::see_global_stores()
    }
    #[unsafe(link_section = "devicertl.noinline")]
    fn __kmpc_barrier_simple_generic(_: Location, _thread: i32) { arch::block_barrier() }
    fn __kmpc_flush(_: Location) { arch::atomic::flush() }
    /// What the link stage adds a team's share of a reduction with.
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __devicertl_add_float(total: &Atomic32, term: f32) { float_sum::add(total, term) }
    fn __kmpc_warp_active_thread_mask() -> u64 { arch::active_lanes() }
    fn __kmpc_syncwarp(lanes: u64) { arch::sync_lanes(lanes) }

    // Cancellation is never enabled on a device, as `omp_get_cancellation` says.
    fn __kmpc_cancel(_: Location, _: Team, _construct: i32) -> i32 { 0 }
    fn __kmpc_cancellationpoint(_: Location, _: Team, _construct: i32) -> i32 { 0 }
    fn __kmpc_cancel_barrier(location: Location, team: Team) -> i32 {
        // SAFETY: the same contract.
        unsafe { __kmpc_barrier(location, team) };
        0
    }

    fn __kmpc_critical(_: Location, _: Team, name: &CriticalName) { name.set() }
    fn __kmpc_critical_with_hint(_: Location, _: Team, name: &CriticalName, _hint: u32) { name.set() }
    fn __kmpc_end_critical(_: Location, _: Team, name: &CriticalName) { name.unset() }

    fn omp_init_lock(lock: &Lock) { lock.init() }
    fn omp_init_lock_with_hint(lock: &Lock, _hint: u32) { lock.init() }
    fn omp_destroy_lock(_: &Lock) {}
    fn omp_set_lock(lock: &Lock) { lock.set() }
    fn omp_test_lock(lock: &Lock) -> i32 { lock.test().into() }
    fn omp_unset_lock(lock: &Lock) { lock.unset() }

    fn omp_init_nest_lock(lock: &Lock) { lock.init() }
    fn omp_init_nest_lock_with_hint(lock: &Lock, _hint: u32) { lock.init() }
    fn omp_destroy_nest_lock(_: &Lock) {}
    fn omp_set_nest_lock(lock: &Lock) { lock.set_nested() }
    fn omp_test_nest_lock(lock: &Lock) -> u32 { lock.test_nested() }
    fn omp_unset_nest_lock(lock: &Lock) { lock.unset_nested() }

    fn __kmpc_error(_: Location, severity: i32, message: *const c_char) {
        const WARNING: i32 = 1;
        // SAFETY: the message is null or a C string.
        unsafe { error_directive::report(severity != WARNING, message) }
    }
}
