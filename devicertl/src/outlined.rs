//! Calls the function that the compiler outlined for a parallel region.

use crate::{arch, fault::fatal, mode, team::Team};
use core::mem::transmute;

/// A region's body, which takes each captured variable as a parameter of its own.
pub struct Outlined {
    function: *const (),
    // Not a slice: its test against null would stop OpenMPOpt from following the captures.
    captures: *const *mut u8,
    pub capture_count: usize,
}

impl Outlined {
    /// # Safety
    /// `function` takes two `i32` pointers and then the `capture_count` values at `captures`.
    #[inline(always)]
    pub unsafe fn new(function: *const (), captures: *const *mut u8, capture_count: usize) -> Self {
        let function = arch::hide_callees(function, mode::may_nest().into());
        Self { function, captures, capture_count }
    }

    #[inline(always)]
    pub fn capture(&self, index: usize) -> Option<*mut u8> {
        // SAFETY: `new` was promised this many.
        (index < self.capture_count).then(|| unsafe { self.captures.add(index).read() })
    }

    /// The number of captures is a constant wherever this is inlined, so one call remains.
    #[inline(always)]
    pub fn call(&self, team: Team) {
        // The body only reads these. As constants they need no stack where it stays a call. In a
        // generic kernel the team is seldom known, and a local then takes less code.
        let bound_thread = &0;
        let constant = match team {
            Team::WholeBlock => &Team::WholeBlock,
            Team::Partial => &Team::Partial,
            Team::MainAlone => &Team::MainAlone,
            Team::Nested | Team::Sequential => &Team::Nested,
        };
        let team = if mode::is_spmd() { constant } else { &team };
        macro_rules! call_when_all_are_loaded {
            ([$($loaded:ident)*] $($count:literal)?) => {
                $(if self.capture_count != $count {
                    fatal!("a parallel region uses more than 64 variables: gather some in a struct");
                })?
                type Body = unsafe extern "C" fn(&Team, &i32 $(, capture_type!($loaded))*);
                // SAFETY: `new` was promised this signature.
                return unsafe {
                    transmute::<*const (), Body>(self.function)(team, bound_thread $(, $loaded)*)
                };
            };
            ([$($loaded:ident)*] $count:literal $($more:literal)+) => {
                let Some(capture) = self.capture($count) else {
                    call_when_all_are_loaded!([$($loaded)*]);
                };
                call_when_all_are_loaded!([$($loaded)* capture] $($more)+);
            };
        }
        macro_rules! capture_type {
            ($capture:ident) => { *mut u8 };
        }
        call_when_all_are_loaded!([]
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30
            31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58
            59 60 61 62 63 64
        );
    }
}
