//! Stopping with a message, and facts that the optimizer may rely on.

use crate::arch::{self, driver};
use crate::rpc_client::{self, Client};

/// Traps, with a message wherever one can be seen: see `write`.
macro_rules! fatal {
    ($($text:expr),+ $(,)?) => {
        $crate::fault::stop(const {
            $crate::fault::Message::new(concat!("devicertl: ", $($text,)+ "\n\0"))
        })
    };
}

/// Tells the optimizer that `$fact` holds. A `--debug` runtime checks it instead.
macro_rules! assume {
    ($fact:expr) => {
        if cfg!(devicertl_debug) {
            if !$fact {
                $crate::fault::fatal!("false assumption: ", stringify!($fact))
            }
        } else {
            core::hint::assert_unchecked($fact)
        }
    };
}

pub(crate) use {assume, fatal};

/// Text that can serve as a `printf` format with no arguments: it has no `%`, and ends in a NUL.
#[derive(Clone, Copy)]
pub struct Message(&'static [u8]);

impl Message {
    pub const fn new(text: &'static str) -> Self {
        let mut rest = text.as_bytes();
        assert!(matches!(rest, [.., 0]));
        while let [byte, others @ ..] = rest {
            assert!(*byte != b'%');
            rest = others;
        }
        Self(text.as_bytes())
    }
}

#[inline(always)]
pub fn stop(message: Message) -> ! {
    write(message);
    arch::trap()
}

fn write(Message(text): Message) {
    if !driver::HAS_VPRINTF {
        let line = &text[..text.len().saturating_sub(1)];
        return match Client::for_fatal_error() {
            Some(client) => rpc_client::write_fatal_error(client, line),
            None => arch::announce_fatal_error(text.as_ptr()),
        };
    }
    let lanes = arch::active_lanes();
    if arch::is_first_lane(lanes) {
        // SAFETY: a message is a format that takes no arguments.
        unsafe { driver::vprintf(text.as_ptr(), core::ptr::null()) };
    }
    arch::sync_lanes(lanes);
}
