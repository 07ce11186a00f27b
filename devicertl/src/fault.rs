//! Stopping with a message, and facts that the optimizer may rely on.

use crate::arch;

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
    crate::console::write_error(message);
    arch::trap()
}
