//! Layouts and constants that clang 22 and libomptarget 22 share with the runtime.

use crate::{arch::atomic::Atomic32, team::Team};
use core::mem::MaybeUninit;

/// Written by libomptarget when it loads the image.
#[repr(C)]
pub struct DeviceEnvironment {
    pub debug_kind: u32,
    pub device_count: i32,
    pub device_number: i32,
    pub dynamic_shared_bytes: u32,
    pub clock_frequency: u64,
    pub indirect_call_table: u64,
    pub indirect_call_count: u64,
    pub hardware_parallelism: u64,
}

/// The source location that starts most calls. The runtime does not read it.
pub type Location = *const ();

/// A constant beside each kernel, which OpenMPOpt updates with what it finds out.
#[repr(C)]
pub struct KernelEnvironment {
    pub configuration: Configuration,
    pub location: Location,
    pub dynamic_environment: *mut (),
}

#[repr(C)]
pub struct Configuration {
    pub needs_worker_loop: u8,
    pub may_nest: u8,
    pub execution_mode: u8,
    pub min_threads: i32,
    pub max_threads: i32,
    pub min_teams: i32,
    pub max_teams: i32,
    pub reduction_bytes: i32,
    pub reduction_slots: i32,
}

pub struct ExecutionMode;

impl ExecutionMode {
    /// Both are set for a generic kernel that was rewritten to run in SPMD mode.
    pub const GENERIC: u8 = 1;
    pub const SPMD: u8 = 2;
}

/// Made afresh for each launch of a kernel with a cross-team reduction, with both counts zero.
#[repr(C)]
pub struct LaunchEnvironment {
    pub finished: Atomic32,
    pub arrived: Atomic32,
    pub reduction_buffer: *mut u8,
}

/// Fetches a parallel region's captures with `__kmpc_get_shared_variables`, and runs it.
pub type WorkerEntry = extern "C" fn(parallel_level: u16, team: Team);

/// Assigns the variables of the second list to those of the first.
pub type CopyList = extern "C" fn(to: *const *mut u8, from: *const *mut u8);

/// Pointers to a thread's copies of the reduction variables.
pub type ReduceList = *mut ();
/// Fetches the list of the lane `distance` higher; `lane` and `mode` decide whether it is combined.
pub type ShuffleAndReduce = extern "C" fn(ReduceList, lane: i16, distance: i16, mode: i16);
pub type SlotFunction = extern "C" fn(buffer: *mut u8, slot: u32, ReduceList);

/// The buffer of a cross-team reduction, and the helpers that reach a slot of it.
pub struct BufferFunctions {
    pub base: *mut u8,
    pub store: SlotFunction,
    pub combine_and_store: SlotFunction,
    pub load: SlotFunction,
    pub load_and_combine: SlotFunction,
}

/// `omp_sched_t`.
pub struct RunSchedule;

impl RunSchedule {
    pub const STATIC: u32 = 1;
    pub const DYNAMIC: u32 = 2;
    pub const GUIDED: u32 = 3;
    pub const AUTO: u32 = 4;
    pub const MONOTONIC: u32 = 1 << 31;
}

/// A loop's schedule as the compiler encodes it: a kind in the low five bits, 32 for unordered,
/// 64 for ordered, and modifiers above, which every schedule here satisfies.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Schedule(pub u32);

impl Schedule {
    fn kind(self) -> u32 {
        self.0 % 32
    }

    pub fn is_distribute(self) -> bool {
        matches!(self.kind(), 27 | 28)
    }

    pub fn is_ordered(self) -> bool {
        self.0 & 64 != 0
    }

    pub fn has_chunk(self) -> bool {
        !matches!(self.kind(), 2 | 28)
    }

    /// The matching `RunSchedule`, or `None` for `schedule(runtime)`.
    pub fn fixed_kind(self) -> Option<u32> {
        match self.kind() {
            1 | 2 | 13 => Some(RunSchedule::STATIC),
            4 | 14 => Some(RunSchedule::GUIDED),
            5 | 15 => None,
            _ => Some(RunSchedule::DYNAMIC),
        }
    }
}

/// One loop of a doacross nest. Clang normalizes it to steps of one, and `upper` is exclusive.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DoacrossDimension {
    pub lower: i64,
    pub upper: i64,
    pub step: i64,
}

impl DoacrossDimension {
    pub fn count(&self) -> u64 {
        (self.upper - self.lower).max(0) as u64
    }
}

pub type TaskEntry = extern "C" fn(Team, *mut Task) -> i32;
/// Constructs a taskloop task's private variables from the pattern's.
pub type TaskDuplicator = extern "C" fn(task: *mut Task, pattern: *mut Task, is_last: i32);

/// The start of the compiler's task record.
#[repr(C)]
pub struct Task {
    pub shared: *mut u8,
    pub entry: TaskEntry,
    pub part: i32,
    pub destructor: MaybeUninit<TaskEntry>,
}

pub struct TaskFlags;

impl TaskFlags {
    pub const FINAL: u32 = 2;
    pub const HAS_DESTRUCTOR: u32 = 8;
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dependence {
    pub address: usize,
    pub bytes: usize,
    pub kind: u8,
}

impl Dependence {
    const IN: u8 = 1;
    const IN_OUT_SET: u8 = 8;
    const ALL_MEMORY: u8 = 0x80;

    pub fn conflicts_with(&self, other: &Self) -> bool {
        let commute = self.kind == other.kind && matches!(self.kind, Self::IN | Self::IN_OUT_SET);
        (self.kind | other.kind) & Self::ALL_MEMORY != 0
            || self.address == other.address && !commute
    }
}
