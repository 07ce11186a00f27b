//! The symbols that clang, flang and libomptarget expect, with their types.
//!
//! Each turns its C arguments into a call of a lower layer. A routine that is only an expression
//! over those layers, such as `strrchr` or `omp_set_schedule`, is written out here. None keeps state.
//!
//! # Safety
//! These are the only way into the crate, and all are unsafe. Beside the contract that C, OpenMP or
//! the compiler gives each, one that reads team state needs `__kmpc_target_init` to have run.
//!
//! `exports.txt` lists the same symbols with their linkage, and the build checks one against the
//! other. A pointer that the ABI guarantees to be valid is declared as a reference.

/// Defines C entry points under their own names, except in host tests, where those would clash.
macro_rules! exports {
    ($($(#[$attribute:meta])* fn $name:ident($($parameters:tt)*) $(-> $result:ty)? $body:block)*) => {$(
        $(#[$attribute])*
        #[cfg_attr(not(test), unsafe(no_mangle))]
        #[allow(clippy::missing_safety_doc, reason = "the contract is that of the C interface")]
        pub unsafe extern "C" fn $name($($parameters)*) $(-> $result)? $body
    )*};
}

pub mod affinity;
pub mod allocator;
pub mod complex;
pub mod cxx;
pub mod direct;
pub mod flang;
pub mod fortify;
pub mod fortran;
pub mod host;
pub mod kernel;
pub mod libc;
pub mod ompx;
pub mod query;
pub mod sync;
pub mod task;
pub mod workshare;

/// A list that C passes as a pointer and a length; the pointer of an empty one may be null.
///
/// # Safety
/// `items` points at `count` values that outlive the call.
#[inline(always)]
unsafe fn list<'a, T>(items: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { core::slice::from_raw_parts(items, count) } }
}
