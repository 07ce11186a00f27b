//! The routines of `omp.h` that read and set the execution environment.

use crate::icv::{self, SUPPORTED_ACTIVE_LEVELS};
use crate::scope::{self, TaskKind};
use crate::{arch, fault::fatal, mode, team, team::Team};
use abi::schedule::RunSchedule;
use core::ffi::c_char;

exports! {
    fn omp_get_thread_num() -> u32 { Team::current().thread_number() }
    // Workaround(merged-queries): these are inlined before a region that asks them can be.
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn omp_get_num_threads() -> u32 { Team::current().size() }
    fn omp_get_thread_limit() -> u32 { mode::thread_limit() }
    fn omp_get_num_procs() -> u32 { arch::block_size() }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn omp_get_level() -> u32 { team::level() }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn omp_get_active_level() -> u32 { team::is_active().into() }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn omp_in_parallel() -> i32 { team::is_active().into() }
    fn omp_get_team_size(level: i32) -> i32 {
        Team::at_level(level).map_or(-1, |team| team.size() as i32)
    }
    fn omp_get_ancestor_thread_num(level: i32) -> i32 {
        Team::at_level(level).map_or(-1, |team| team.thread_number() as i32)
    }
    fn omp_get_team_num() -> u32 { arch::block_id() }
    fn omp_get_num_teams() -> u32 { arch::grid_size() }
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn omp_in_final() -> i32 { (scope::task_kind() == TaskKind::Final).into() }
    fn omp_in_explicit_task() -> i32 { scope::in_explicit_task().into() }
    fn omp_get_max_task_priority() -> i32 { 0 }
    fn omp_get_cancellation() -> i32 { 0 }

    fn omp_set_num_threads(threads: i32) { scope::update_icvs(|icvs| icvs.num_threads = threads.max(1) as u32) }
    fn omp_get_max_threads() -> u32 {
        match scope::icvs().num_threads {
            0 => mode::thread_limit(),
            threads => threads,
        }
    }
    fn omp_set_dynamic(dynamic: i32) { scope::update_icvs(|icvs| icvs.dynamic = dynamic != 0) }
    fn omp_get_dynamic() -> i32 { scope::icvs().dynamic.into() }
    fn omp_get_supported_active_levels() -> i32 { SUPPORTED_ACTIVE_LEVELS.into() }
    fn omp_set_max_active_levels(levels: i32) {
        if levels >= 0 {
            let levels = levels.min(SUPPORTED_ACTIVE_LEVELS.into()) as u8;
            scope::update_icvs(|icvs| icvs.max_active_levels = levels)
        }
    }
    fn omp_get_max_active_levels() -> i32 { scope::icvs().max_active_levels.into() }
    fn omp_set_nested(nested: i32) {
        if nested != 0 {
            scope::update_icvs(|icvs| icvs.max_active_levels = SUPPORTED_ACTIVE_LEVELS)
        }
    }
    fn omp_get_nested() -> i32 { (scope::icvs().max_active_levels > 1).into() }
    fn omp_set_schedule(schedule: u32, chunk: i32) {
        let default_chunk = match schedule & !RunSchedule::MONOTONIC {
            RunSchedule::STATIC => 0,
            RunSchedule::DYNAMIC..=RunSchedule::AUTO => 1,
            _ => fatal!("omp_set_schedule: the kind is not static, dynamic, guided or auto"),
        };
        let chunk = if chunk > 0 { chunk as u32 } else { default_chunk };
        scope::update_icvs(|icvs| (icvs.schedule, icvs.schedule_chunk) = (schedule, chunk))
    }
    fn omp_get_schedule(schedule: &mut u32, chunk: &mut u32) {
        (*schedule, *chunk) = (scope::icvs().schedule, scope::icvs().schedule_chunk)
    }
    fn omp_set_num_teams(teams: i32) { icv::NUM_TEAMS.store(teams.max(1) as u32) }
    fn omp_get_max_teams() -> u32 { icv::NUM_TEAMS.load() }
    fn omp_set_teams_thread_limit(limit: i32) { icv::TEAMS_THREAD_LIMIT.store(limit.max(1) as u32) }
    fn omp_get_teams_thread_limit() -> u32 { icv::TEAMS_THREAD_LIMIT.load() }

    // A GPU has no place list, and its threads are not bound.
    fn omp_get_proc_bind() -> i32 { 0 }
    fn omp_get_num_places() -> i32 { 0 }
    fn omp_get_place_num() -> i32 { -1 }
    fn omp_get_place_num_procs(_place: i32) -> i32 { 0 }
    fn omp_get_place_proc_ids(_place: i32, _ids: *mut i32) {}
    fn omp_get_partition_num_places() -> i32 { 0 }
    fn omp_get_partition_place_nums(_places: *mut i32) {}

    fn omp_is_initial_device() -> i32 { 0 }
    fn omp_get_device_num() -> i32 { arch::device_environment().device_number }
    fn omp_get_num_devices() -> i32 { arch::device_environment().device_count }
    fn omp_get_initial_device() -> i32 { arch::device_environment().device_count }
    fn omp_set_default_device(device: i32) { scope::update_icvs(|icvs| icvs.default_device = device.into()) }
    fn omp_get_default_device() -> i32 { scope::icvs().default_device() }
    // Only the host knows the identifiers, so these give the answers for an unknown device.
    fn omp_get_uid_from_device(_device: i32) -> *const c_char { core::ptr::null() }
    fn omp_get_device_from_uid(_uid: *const c_char) -> i32 {
        const INVALID_DEVICE: i32 = -2;
        INVALID_DEVICE
    }

    fn omp_get_wtick() -> f64 { 1.0 / arch::device_environment().clock_frequency as f64 }
    fn omp_get_wtime() -> f64 {
        arch::clock() as f64 / arch::device_environment().clock_frequency as f64
    }
}
