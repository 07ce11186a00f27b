//! What an access or a fence promises to other threads.

#[derive(Clone, Copy, Debug)]
pub struct Atomicity {
    pub ordering: Ordering,
    pub scope: Scope,
}

impl Atomicity {
    pub const NOT_ATOMIC: Self = Self { ordering: Ordering::NotAtomic, scope: Scope::Thread };

    #[inline]
    pub fn is_atomic(self) -> bool {
        self.ordering != Ordering::NotAtomic
    }
}

/// A volatile access counts as relaxed at system scope, which is how both back ends emit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    NotAtomic,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
}

/// The threads that an atomic operation or a fence synchronizes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Thread,
    Warp,
    Team,
    Device,
    System,
}
