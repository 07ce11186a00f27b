//! Tells code whether the program uses a rare feature anywhere, at no cost if it does not.

use crate::arch::{self, atomic, atomic::Atomic32};

pub struct Feature(Atomic32);

impl Feature {
    pub const fn new() -> Self {
        Self(Atomic32::new(0))
    }

    /// Goes in the feature's entry point. While that is linked, the flag's address escapes.
    pub fn mark_linked(&'static self) {
        self.0.store(core::ptr::from_ref(self).addr() as u32);
    }

    /// False only if the optimizer proved that nothing writes the flag, so an unoptimized link
    /// errs on the careful side.
    pub fn may_be_linked(&'static self) -> bool {
        !arch::is_constant(atomic::peek(&self.0))
    }
}
