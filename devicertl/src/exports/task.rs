//! Tasks.

use super::list;
use crate::task::taskloop::{self, Split, TaskDuplicator};
use crate::task::{self, pending, record};
use crate::task_handle::{Handle, TaskEntry};
use crate::{arch::atomic::Atomic32, team::Team};
use abi::{environment::Location, task::Dependence};

exports! {
    fn __kmpc_omp_task_alloc(
        _: Location, _: Team, flags: u32, task_bytes: usize, shared_bytes: usize, entry: TaskEntry,
    ) -> Handle {
        // SAFETY: the size is that of the compiler's record.
        unsafe { record::allocate(flags, task_bytes, shared_bytes, entry) }
    }
    fn __kmpc_omp_task(_: Location, team: Team, task: Handle) -> i32 {
        // SAFETY: the compiler fills a task in, submits it, and forgets it.
        unsafe { task::submit(task, team, [&[], &[]]) };
        0
    }
    fn __kmpc_omp_task_with_deps(
        _: Location, team: Team, task: Handle, count: u32, items: *const Dependence,
        more_count: u32, more: *const Dependence,
    ) -> i32 {
        // SAFETY: as above, and the compiler passes each list with its length.
        unsafe {
            task::submit(task, team, [list(items, count as usize), list(more, more_count as usize)])
        };
        0
    }
    fn __kmpc_omp_task_begin_if0(_: Location, _: Team, task: Handle) { record::begin(task) }
    fn __kmpc_omp_task_complete_if0(_: Location, team: Team, task: Handle) {
        // SAFETY: the compiler began the task, and forgets it here.
        unsafe { task::complete(task, team) }
    }

    fn __kmpc_omp_wait_deps(
        _: Location, _: Team, count: u32, items: *const Dependence,
        more_count: u32, more: *const Dependence,
    ) {
        // SAFETY: the compiler passes each list with its length.
        pending::wait_for(unsafe { [list(items, count as usize), list(more, more_count as usize)] })
    }
    fn __kmpc_omp_taskwait_deps_51(
        location: Location, team: Team, count: u32, items: *const Dependence,
        more_count: u32, more: *const Dependence, _nowait: i32,
    ) {
        // SAFETY: the same contract.
        unsafe { __kmpc_omp_wait_deps(location, team, count, items, more_count, more) }
    }
    fn __kmpc_omp_taskwait(_: Location, _: Team) -> i32 {
        pending::wait_for_children();
        0
    }
    fn __kmpc_omp_taskyield(_: Location, _: Team, _end_part: i32) -> i32 { 0 }
    fn __kmpc_taskgroup(_: Location, _: Team) { pending::begin_group() }
    fn __kmpc_end_taskgroup(_: Location, _: Team) { pending::end_group() }

    fn __kmpc_task_allow_completion_event(_: Location, _: Team, task: Handle) -> &'static Atomic32 {
        task::event(task)
    }
    fn omp_fulfill_event(event: usize) {
        // SAFETY: an event is the address that the function above returned, and is fulfilled once.
        task::fulfill(unsafe { &*core::ptr::with_exposed_provenance(event) })
    }
    // Affinity is a hint, and a task has only one thread to run on.
    fn __kmpc_omp_reg_task_with_affinity(_: Location, _: Team, _: Handle, _: i32, _: *const ()) -> i32 {
        0
    }

    // A group's tasks run one after another on one thread, so each can update the original.
    fn __kmpc_taskred_init(_: Team, _count: i32, items: *mut ()) -> *mut () { items }
    fn __kmpc_taskred_modifier_init(
        _: Location, _: Team, _is_worksharing: i32, _count: i32, items: *mut (),
    ) -> *mut () {
        items
    }
    fn __kmpc_task_reduction_get_th_data(_: Team, _group: *mut (), item: *mut ()) -> *mut () { item }
    fn __kmpc_task_reduction_modifier_fini(_: Location, _: Team, _is_worksharing: i32) {
        pending::wait_for_all()
    }

    fn __kmpc_taskloop(
        location: Location, team: Team, pattern: Handle, if_clause: i32, lower: *mut i64,
        upper: *mut i64, step: i64, nogroup: i32, clause: i32, value: u64,
        duplicate: Option<TaskDuplicator>,
    ) {
        // SAFETY: the same contract, without the strict modifier.
        unsafe {
            __kmpc_taskloop_5(
                location, team, pattern, if_clause, lower, upper, step, nogroup, clause, value, 0,
                duplicate,
            )
        }
    }
    fn __kmpc_taskloop_5(
        _: Location, team: Team, pattern: Handle, _if_clause: i32, lower: *mut i64,
        upper: *mut i64, step: i64, nogroup: i32, clause: i32, value: u64, strict: i32,
        duplicate: Option<TaskDuplicator>,
    ) {
        let split = match clause {
            1 => Split::Grainsize { size: value, is_strict: strict != 0 },
            2 => Split::NumTasks(value),
            _ => Split::Default,
        };
        if nogroup == 0 {
            pending::begin_group();
        }
        // SAFETY: the compiler has filled the pattern in, and passes its own bounds.
        unsafe { taskloop::run(team, pattern, [lower, upper], step, split, duplicate) };
        if nogroup == 0 {
            pending::end_group();
        }
    }
}
