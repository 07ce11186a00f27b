//! Simple locks, nestable locks and `critical`, all of which exclude across the whole device.

use crate::arch::{self, atomic, atomic::Atomic64};
use crate::{fault::fatal, feature::Feature, scope, team};

/// Flang's loops let their lanes take turns if the program can block on a lock.
pub static BLOCKING: Feature = Feature::new();

/// Zero when free. Otherwise, from the low bits up: the holder's thread (10 bits), team (22),
/// launch (14) and task depth (6), and how often it has set the lock (12).
#[repr(transparent)]
pub struct Lock<const MAY_BE_PRIVATE: bool = true>(Atomic64);

/// The lock of a `critical` construct, which the compiler makes a global variable.
pub type CriticalName = Lock<false>;

const THREAD_BITS: u64 = (1 << 46) - 1;
/// The last thread of the last of 2²² teams, which no waiter takes for a lane of its own warp.
const NO_THREAD: u64 = THREAD_BITS;
const SET_ONCE: u64 = 1 << 52;

fn this_thread() -> u64 {
    let in_launch = arch::thread_id() | arch::block_id() << 10;
    (u64::from(in_launch) | u64::from(arch::launch_id()) << 32) & THREAD_BITS
}

/// A nestable lock belongs to a task, and the tasks of one thread differ in depth.
fn this_task() -> u64 {
    this_thread() | u64::from((team::level() + scope::task_depth()) % 64) << 46
}

impl<const MAY_BE_PRIVATE: bool> Lock<MAY_BE_PRIVATE> {
    pub fn init(&self) {
        self.store(0);
    }

    pub fn set(&self) {
        // Only lanes in lockstep ask who holds a simple lock.
        self.acquire(if arch::lanes_in_lockstep() { this_thread() } else { 0 });
    }

    /// As [`Self::set`], where no other lane of the caller's warp holds the lock or waits for it.
    pub fn set_alone(&self) {
        arch::opaque_call();
        self.wait_for_turn(NO_THREAD);
        atomic::acquire_device();
    }

    pub fn test(&self) -> bool {
        self.try_acquire(this_thread())
    }

    pub fn unset(&self) {
        arch::opaque_call();
        atomic::release_device();
        self.store(0);
    }

    pub fn set_nested(&self) {
        if self.set_again().is_none() {
            self.acquire(this_task());
        }
    }

    /// Returns the new nesting count, or zero if another task holds the lock.
    pub fn test_nested(&self) -> u32 {
        self.set_again().unwrap_or_else(|| self.try_acquire(this_task()).into())
    }

    pub fn unset_nested(&self) {
        let word = self.load();
        if word / SET_ONCE == 1 { self.unset() } else { self.store(word - SET_ONCE) }
    }

    fn set_again(&self) -> Option<u32> {
        let word = self.load();
        if word == 0 || word % SET_ONCE != this_task() {
            return None;
        }
        let Some(word) = word.checked_add(SET_ONCE) else {
            fatal!("a nestable lock is set more than 4095 times")
        };
        self.store(word);
        Some((word / SET_ONCE) as u32)
    }

    fn try_acquire(&self, holder: u64) -> bool {
        arch::opaque_call();
        let taken = self.take(holder) == 0;
        if taken {
            atomic::acquire_device();
        }
        taken
    }

    #[inline(always)]
    fn acquire(&self, holder: u64) {
        arch::opaque_call();
        if arch::lanes_in_lockstep() {
            BLOCKING.mark_linked();
            self.take_in_lockstep(holder);
        } else {
            self.wait_for_turn(holder);
        }
        atomic::acquire_device();
    }

    #[inline(always)]
    fn wait_for_turn(&self, holder: u64) {
        while self.take(holder) != 0 {
            arch::pause();
        }
    }

    /// The lanes leave together, so they take all their locks or none: two warps that each kept
    /// some could wait for each other for ever.
    #[inline(always)]
    fn take_in_lockstep(&self, holder: u64) {
        let lanes = arch::active_lanes();
        loop {
            let found = self.take(holder);
            if arch::ballot(lanes, found != 0) == 0 {
                return;
            }
            if found == 0 {
                self.store(0);
            } else if (found ^ holder) & THREAD_BITS < u64::from(arch::warp_size()) {
                fatal!(
                    "deadlock: a lane waits for a lock that its own warp holds, and the lanes of ",
                    "this GPU run in lockstep. Use critical in C or C++, or poll omp_test_lock ",
                    "with the guarded code inside the loop. `devicertl cc` makes lanes take ",
                    "turns at most locks, and `cc -v` says why not at the others",
                );
            }
            arch::pause();
        }
    }

    /// Returns the word that it found: zero if the lock is now the caller's.
    fn take(&self, holder: u64) -> u64 {
        if !self.is_private() {
            return self.0.compare_and_swap(0, holder | SET_ONCE);
        }
        let found = self.load();
        if found == 0 {
            self.store(holder | SET_ONCE);
        }
        found
    }

    // A lock that only one thread can reach may be on its stack, where atomics do not work.
    fn is_private(&self) -> bool {
        MAY_BE_PRIVATE && arch::is_private(self)
    }

    fn load(&self) -> u64 {
        // SAFETY: no other thread can touch private memory.
        if self.is_private() { unsafe { self.0.as_ptr().read() } } else { self.0.load() }
    }

    fn store(&self, word: u64) {
        if self.is_private() {
            // SAFETY: no other thread can touch private memory.
            unsafe { self.0.as_ptr().write(word) }
        } else {
            self.0.store(word);
        }
    }
}
