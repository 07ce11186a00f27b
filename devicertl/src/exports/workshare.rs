//! Worksharing constructs. Each loop entry point comes in four integer types.

use super::list;
use crate::workshare::{callback_loop, dispatch, doacross, static_loop, static_loop::Bounds};
use crate::{copyprivate, copyprivate::CopyList, task::pending, team::Team};
use abi::{doacross::Dimension, environment::Location, schedule::Schedule};

macro_rules! loop_exports {
    (
        $variable:ty, $signed:ty, $counter:ty: $for_init:ident $distribute_init:ident
        $dispatch_init:ident $dispatch_next:ident $dispatch_fini:ident
        $for_loop:ident $distribute_loop:ident $distribute_for_loop:ident
    ) => {
        loop_exports!(@static $variable, $signed: $for_init $distribute_init);
        exports! {
            #[unsafe(link_section = "devicertl.alwaysinline")]
            fn $dispatch_init(
                _: Location, team: Team, schedule: Schedule,
                lower: $variable, upper: $variable, step: $signed, size: $signed,
            ) {
                // SAFETY: the whole team meets a worksharing loop.
                unsafe { dispatch::start(team, schedule, lower, upper, step.into(), size.into()) }
            }
            #[unsafe(link_section = "devicertl.alwaysinline")]
            fn $dispatch_next(
                _: Location, team: Team, is_last: &mut i32,
                lower: &mut $variable, upper: &mut $variable, stride: &mut $variable,
            ) -> i32 {
                // SAFETY: the compiled loop asks from its start until it is refused.
                unsafe { dispatch::next(team, Bounds { is_last, lower, upper, stride }) }.into()
            }
            // An ordered loop passes its turn on when it asks for the next chunk.
            fn $dispatch_fini(_: Location, _: Team) {}

            #[unsafe(link_section = "devicertl.alwaysinline")]
            fn $for_loop(
                _: Location, body: unsafe extern "C" fn($counter, *mut ()), captures: *mut (),
                trips: $counter, _threads: $counter, size: $counter, _one_trip_each: u8,
            ) {
                // SAFETY: flang passes the body with its own captures.
                callback_loop::among_threads(trips, size, |at| unsafe { body(at, captures) })
            }
            #[unsafe(link_section = "devicertl.alwaysinline")]
            fn $distribute_loop(
                _: Location, body: unsafe extern "C" fn($counter, *mut ()), captures: *mut (),
                trips: $counter, size: $counter, _one_trip_each: u8,
            ) {
                // SAFETY: flang passes the body with its own captures.
                callback_loop::among_teams(trips, size, |at| unsafe { body(at, captures) })
            }
            #[unsafe(link_section = "devicertl.alwaysinline")]
            fn $distribute_for_loop(
                _: Location, body: unsafe extern "C" fn($counter, *mut ()), captures: *mut (),
                trips: $counter, _threads: $counter, team_size: $counter, thread_size: $counter,
                _one_trip_each: u8,
            ) {
                // SAFETY: flang passes the body with its own captures.
                let body = |at| unsafe { body(at, captures) };
                callback_loop::among_all(trips, team_size, thread_size, body)
            }
        }
    };
    (@static $variable:ty, $signed:ty: $($name:ident)*) => {
        exports! {$(
            #[unsafe(link_section = "devicertl.alwaysinline")]
            fn $name(
                _: Location, team: Team, schedule: Schedule, is_last: &mut i32,
                lower: &mut $variable, upper: &mut $variable, stride: &mut $variable,
                step: $signed, size: $signed,
            ) {
                let bounds = Bounds { is_last, lower, upper, stride };
                // SAFETY: the compiled loop's own additions take one more stride to fit.
                unsafe { static_loop::share(team, schedule, bounds, step.into(), size.into()) }
            }
        )*}
    };
}

loop_exports! {
    i32, i32, u32: __kmpc_for_static_init_4 __kmpc_distribute_static_init_4
    __kmpc_dispatch_init_4 __kmpc_dispatch_next_4 __kmpc_dispatch_fini_4
    __kmpc_for_static_loop_4 __kmpc_distribute_static_loop_4 __kmpc_distribute_for_static_loop_4
}
loop_exports! {
    u32, i32, u32: __kmpc_for_static_init_4u __kmpc_distribute_static_init_4u
    __kmpc_dispatch_init_4u __kmpc_dispatch_next_4u __kmpc_dispatch_fini_4u
    __kmpc_for_static_loop_4u __kmpc_distribute_static_loop_4u __kmpc_distribute_for_static_loop_4u
}
loop_exports! {
    i64, i64, u64: __kmpc_for_static_init_8 __kmpc_distribute_static_init_8
    __kmpc_dispatch_init_8 __kmpc_dispatch_next_8 __kmpc_dispatch_fini_8
    __kmpc_for_static_loop_8 __kmpc_distribute_static_loop_8 __kmpc_distribute_for_static_loop_8
}
loop_exports! {
    u64, i64, u64: __kmpc_for_static_init_8u __kmpc_distribute_static_init_8u
    __kmpc_dispatch_init_8u __kmpc_dispatch_next_8u __kmpc_dispatch_fini_8u
    __kmpc_for_static_loop_8u __kmpc_distribute_static_loop_8u __kmpc_distribute_for_static_loop_8u
}

exports! {
    // These loops hold nothing that needs releasing.
    fn __kmpc_for_static_fini(_: Location, _: Team) {}
    fn __kmpc_distribute_static_fini(_: Location, _: Team) {}
    fn __kmpc_dispatch_deinit(_: Location, _: Team) {}

    // The loop around an ordered region already runs its chunks in order.
    fn __kmpc_ordered(_: Location, _: Team) { callback_loop::ORDERED.mark_linked() }
    fn __kmpc_end_ordered(_: Location, _: Team) {}

    fn __kmpc_doacross_init(_: Location, team: Team, rank: u32, loops: *const Dimension) {
        // SAFETY: the whole team meets a loop, and the compiler passes `rank` dimensions.
        unsafe { doacross::start(team, list(loops, rank as usize)) }
    }
    fn __kmpc_doacross_wait(_: Location, team: Team, iteration: *const i64) {
        // SAFETY: the compiler passes one number per dimension.
        unsafe { doacross::wait(team, iteration) }
    }
    fn __kmpc_doacross_post(_: Location, team: Team, iteration: *const i64) {
        // SAFETY: the compiler passes one number per dimension.
        unsafe { doacross::post(team, iteration) }
    }
    fn __kmpc_doacross_fini(_: Location, team: Team) {
        // SAFETY: the whole team ends each loop that it started.
        unsafe { doacross::finish(team) }
    }

    fn __kmpc_single(_: Location, team: Team) -> i32 { (team.thread_number() == 0).into() }
    fn __kmpc_end_single(_: Location, _: Team) {}
    fn __kmpc_master(_: Location, team: Team) -> i32 { (team.thread_number() == 0).into() }
    fn __kmpc_end_master(_: Location, _: Team) {}
    fn __kmpc_masked(_: Location, team: Team, filter: u32) -> i32 {
        (team.thread_number() == filter).into()
    }
    fn __kmpc_end_masked(_: Location, _: Team) {}

    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __kmpc_copyprivate(
        location: Location, team: Team, list_bytes: usize, variables: *const *mut u8,
        copy: CopyList, is_source: i32,
    ) {
        // SAFETY: the same contract, with no sizes.
        unsafe {
            let sizes = core::ptr::null();
            __devicertl_copyprivate(location, team, list_bytes, variables, copy, is_source, sizes)
        }
    }
    /// `__kmpc_copyprivate` with each variable's size, which the link stage can work out.
    #[unsafe(link_section = "devicertl.alwaysinline")]
    fn __devicertl_copyprivate(
        _: Location, team: Team, list_bytes: usize, variables: *const *mut u8,
        copy: CopyList, is_source: i32, sizes: *const u64,
    ) {
        pending::wait_for_all();
        let count = list_bytes / size_of::<*mut u8>();
        // SAFETY: the whole team is here, and both lists have an entry for each variable.
        unsafe {
            let sizes = (!sizes.is_null()).then(|| list(sizes, count));
            copyprivate::broadcast(team, list(variables, count), sizes, copy, is_source != 0)
        }
    }
}
