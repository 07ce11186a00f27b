//! `#pragma omp error at(execution)`.

use crate::console::{self, Stream};
use crate::{arch, mode, team::Team};
use core::ffi::c_char;

/// # Safety
/// `message` is null or a C string.
pub unsafe fn report(is_fatal: bool, message: *const c_char) {
    // OpenMPOpt lets every thread of an SPMD block run this when it is in the sequential part.
    let is_repeated = mode::is_spmd() && Team::current() == Team::Sequential;
    if !is_repeated || arch::thread_id() == 0 {
        let format = if is_fatal { c"OpenMP error: %s\n" } else { c"OpenMP warning: %s\n" };
        let message = if message.is_null() { c"error directive".as_ptr() } else { message };
        // SAFETY: the one argument is a C string.
        unsafe {
            console::print(Stream::Error, format.as_ptr(), &[message.expose_provenance() as u64])
        };
        if is_fatal {
            arch::trap();
        }
    }
}
