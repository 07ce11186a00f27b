//! Stopping with a message, and facts that the optimizer may rely on.

use crate::console::{self, Stream};
use crate::{arch, kernel, team::Team};
use core::ffi::c_char;

/// Prints the message on the host's standard error and traps.
macro_rules! fatal {
    ($($text:literal),+ $(,)?) => {
        $crate::fault::stop(concat!("devicertl: ", $($text,)+ "\n\0"))
    };
}

/// Tells the optimizer that `$fact` holds. A `--debug` runtime checks it instead.
macro_rules! assume {
    ($fact:expr) => {
        if cfg!(devicertl_debug) {
            if !$fact {
                $crate::fault::stop(concat!(
                    "devicertl: false assumption: ",
                    stringify!($fact),
                    "\n\0"
                ))
            }
        } else {
            core::hint::assert_unchecked($fact)
        }
    };
}

pub(crate) use {assume, fatal};

#[inline(always)]
pub fn stop(message: &'static str) -> ! {
    console::write_error(message);
    arch::trap()
}

/// `#pragma omp error at(execution)`.
///
/// # Safety
/// `message` is null or a C string.
pub unsafe fn error_directive(is_fatal: bool, message: *const c_char) {
    // OpenMPOpt lets every thread of an SPMD block run this when it is in the sequential part.
    let is_repeated = kernel::is_spmd() && Team::current() == Team::Sequential;
    if !is_repeated || arch::thread_id() == 0 {
        let format = if is_fatal { c"OpenMP error: %s\n" } else { c"OpenMP warning: %s\n" };
        let message = if message.is_null() { c"error directive".as_ptr() } else { message };
        // SAFETY: the one argument is a C string.
        unsafe { console::print(Stream::Error, format, &[message.expose_provenance() as u64]) };
        if is_fatal {
            arch::trap();
        }
    }
}
