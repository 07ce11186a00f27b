//! The internal control variables that a program can set.
//!
//! The initial task's values are team state, which folds to the defaults unless a setter is
//! linked. Any other task gets a copy of its own, in its `Scope`, when it first sets one.

use crate::arch::{self, atomic::Atomic32};
use crate::team_state::{TeamCell, team_state};
use abi::schedule::RunSchedule;

pub const SUPPORTED_ACTIVE_LEVELS: u8 = 1;

/// These two belong to the device, not to a task. Zero means that the runtime chooses.
pub static NUM_TEAMS: Atomic32 = Atomic32::new(0);
pub static TEAMS_THREAD_LIMIT: Atomic32 = Atomic32::new(0);

macro_rules! icvs {
    ($($(#[$attribute:meta])* $field:ident in $cell:ident: $type:ty = $default:expr;)*) => {
        #[derive(Clone, Copy)]
        pub struct Icvs {
            $($(#[$attribute])* pub $field: $type,)*
        }

        team_state! {
            $(static $cell: TeamCell<$type>;)*
        }

        /// The values of the kernel's initial task.
        #[inline(always)]
        pub fn initial() -> Icvs {
            // SAFETY: the kernel's start has set them.
            unsafe { Icvs { $($field: $cell.get(),)* } }
        }

        /// # Safety
        /// The caller is the main thread, in `kernel::start`.
        pub unsafe fn reset() {
            // SAFETY: the other threads read these only after the kernel's first barrier.
            unsafe { $($cell.set($default);)* }
        }

        /// Stores only what changed, so that the other cells stay constants.
        ///
        /// # Safety
        /// The caller is the main thread of a generic kernel, outside any parallel region.
        #[inline(always)]
        pub unsafe fn update_initial(change: impl FnOnce(&mut Icvs)) {
            let old = initial();
            let mut new = old;
            change(&mut new);
            $(if new.$field != old.$field {
                // SAFETY: the workers wait at a barrier.
                unsafe { $cell.set(new.$field) };
            })*
        }
    };
}

icvs! {
    /// Zero until it is set: as many threads as the launch has.
    num_threads in NUM_THREADS: u32 = 0;
    dynamic in DYNAMIC: bool = false;
    max_active_levels in MAX_ACTIVE_LEVELS: u8 = SUPPORTED_ACTIVE_LEVELS;
    /// An `omp_sched_t`, with its modifier.
    schedule in SCHEDULE: u32 = RunSchedule::STATIC;
    /// Zero for the schedule's default.
    schedule_chunk in SCHEDULE_CHUNK: u32 = 1;
    /// `NO_DEVICE` until it is set: the device that the code runs on.
    default_device in DEFAULT_DEVICE: i64 = NO_DEVICE;
    /// An `omp_allocator_handle_t`, at first `omp_default_mem_alloc`.
    default_allocator in DEFAULT_ALLOCATOR: u64 = 1;
}

/// Outside the range of an `int`.
const NO_DEVICE: i64 = i64::MIN;

impl Icvs {
    pub fn default_device(&self) -> i32 {
        self.default_device.try_into().unwrap_or(arch::device_environment().device_number)
    }
}
