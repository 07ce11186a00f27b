//! Fortran's external spellings of the OpenMP routines, for code that does not use `omp_lib`: a
//! trailing underscore, and every argument by reference.

use super::{allocator::*, host::*, query::*, sync::*, task::*};
use crate::{allocator::Handle, lock::Lock};
use abi::allocator::AllocatorTrait;

macro_rules! spellings {
    ($($spelling:ident($($name:ident: $type:ty),*) $(-> $result:ty)? = $call:expr;)*) => {
        exports! {$(
            fn $spelling($($name: $type),*) $(-> $result)? {
                // SAFETY: the same contract as the C routine's.
                unsafe { $call as _ }
            }
        )*}
    };
}

spellings! {
    omp_get_thread_num_() -> i32 = omp_get_thread_num();
    omp_get_num_threads_() -> i32 = omp_get_num_threads();
    omp_get_thread_limit_() -> i32 = omp_get_thread_limit();
    omp_get_num_procs_() -> i32 = omp_get_num_procs();
    omp_get_level_() -> i32 = omp_get_level();
    omp_get_active_level_() -> i32 = omp_get_active_level();
    omp_in_parallel_() -> i32 = omp_in_parallel();
    omp_get_team_num_() -> i32 = omp_get_team_num();
    omp_get_num_teams_() -> i32 = omp_get_num_teams();
    omp_in_final_() -> i32 = omp_in_final();
    omp_in_explicit_task_() -> i32 = omp_in_explicit_task();
    omp_get_max_task_priority_() -> i32 = omp_get_max_task_priority();
    omp_get_cancellation_() -> i32 = omp_get_cancellation();
    omp_get_max_threads_() -> i32 = omp_get_max_threads();
    omp_get_dynamic_() -> i32 = omp_get_dynamic();
    omp_get_supported_active_levels_() -> i32 = omp_get_supported_active_levels();
    omp_get_max_active_levels_() -> i32 = omp_get_max_active_levels();
    omp_get_nested_() -> i32 = omp_get_nested();
    omp_get_max_teams_() -> i32 = omp_get_max_teams();
    omp_get_teams_thread_limit_() -> i32 = omp_get_teams_thread_limit();
    omp_get_proc_bind_() -> i32 = omp_get_proc_bind();
    omp_get_num_places_() -> i32 = omp_get_num_places();
    omp_get_place_num_() -> i32 = omp_get_place_num();
    omp_get_partition_num_places_() -> i32 = omp_get_partition_num_places();
    omp_is_initial_device_() -> i32 = omp_is_initial_device();
    omp_get_device_num_() -> i32 = omp_get_device_num();
    omp_get_num_devices_() -> i32 = omp_get_num_devices();
    omp_get_initial_device_() -> i32 = omp_get_initial_device();
    omp_get_default_device_() -> i32 = omp_get_default_device();
    omp_get_wtime_() -> f64 = omp_get_wtime();
    omp_get_wtick_() -> f64 = omp_get_wtick();
    omp_get_team_size_(level: &i32) -> i32 = omp_get_team_size(*level);
    omp_get_ancestor_thread_num_(level: &i32) -> i32 = omp_get_ancestor_thread_num(*level);
    omp_get_place_num_procs_(place: &i32) -> i32 = omp_get_place_num_procs(*place);
    omp_get_place_proc_ids_(place: &i32, ids: *mut i32) = omp_get_place_proc_ids(*place, ids);
    omp_get_partition_place_nums_(places: *mut i32) = omp_get_partition_place_nums(places);
    omp_get_schedule_(kind: &mut u32, chunk: &mut u32) = omp_get_schedule(kind, chunk);
    omp_set_schedule_(kind: &u32, chunk: &i32) = omp_set_schedule(*kind, *chunk);
    omp_set_num_threads_(value: &i32) = omp_set_num_threads(*value);
    omp_set_dynamic_(value: &i32) = omp_set_dynamic(*value);
    omp_set_nested_(value: &i32) = omp_set_nested(*value);
    omp_set_max_active_levels_(value: &i32) = omp_set_max_active_levels(*value);
    omp_set_num_teams_(value: &i32) = omp_set_num_teams(*value);
    omp_set_teams_thread_limit_(value: &i32) = omp_set_teams_thread_limit(*value);
    omp_set_default_device_(value: &i32) = omp_set_default_device(*value);

    omp_init_lock_(lock: &Lock) = omp_init_lock(lock);
    omp_destroy_lock_(lock: &Lock) = omp_destroy_lock(lock);
    omp_set_lock_(lock: &Lock) = omp_set_lock(lock);
    omp_unset_lock_(lock: &Lock) = omp_unset_lock(lock);
    omp_test_lock_(lock: &Lock) -> i32 = omp_test_lock(lock);
    omp_init_lock_with_hint_(lock: &Lock, hint: &u32) = omp_init_lock_with_hint(lock, *hint);
    omp_init_nest_lock_(lock: &Lock) = omp_init_nest_lock(lock);
    omp_destroy_nest_lock_(lock: &Lock) = omp_destroy_nest_lock(lock);
    omp_set_nest_lock_(lock: &Lock) = omp_set_nest_lock(lock);
    omp_unset_nest_lock_(lock: &Lock) = omp_unset_nest_lock(lock);
    omp_test_nest_lock_(lock: &Lock) -> i32 = omp_test_nest_lock(lock);
    omp_init_nest_lock_with_hint_(lock: &Lock, hint: &u32) = omp_init_nest_lock_with_hint(lock, *hint);
    omp_fulfill_event_(event: &usize) = omp_fulfill_event(*event);

    omp_init_allocator_(space: &usize, count: &i32, traits: *const AllocatorTrait) -> Handle =
        omp_init_allocator(*space, *count, traits);
    omp_destroy_allocator_(handle: &Handle) = omp_destroy_allocator(*handle);
    omp_get_default_allocator_() -> Handle = omp_get_default_allocator();
    omp_set_default_allocator_(handle: &Handle) = omp_set_default_allocator(*handle);
    omp_get_memspace_num_resources_(space: &usize) -> i32 = omp_get_memspace_num_resources(*space);
    omp_get_submemspace_(space: &usize, count: &i32, resources: *const i32) -> usize =
        omp_get_submemspace(*space, *count, resources);
    omp_control_tool_(command: &i32, modifier: &i32) -> i32 =
        omp_control_tool(*command, *modifier, core::ptr::null_mut());
}
