//! What libomptarget and a kernel tell each other.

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

/// One row of the table at `indirect_call_table`, which is sorted by `host`.
#[repr(C)]
pub struct IndirectCall {
    pub host: usize,
    pub device: usize,
}

/// Made afresh for each launch of a kernel with a cross-team reduction, with both counts zero.
/// A `Counter` is a 32-bit integer.
#[repr(C)]
pub struct LaunchEnvironment<Counter> {
    pub finished: Counter,
    pub arrived: Counter,
    pub reduction_buffer: *mut u8,
}

/// An `ident_t`: the source location that starts most calls.
pub type Location = *const ();

/// The field of an `ident_t` that points to `;file;function;line;column;;`.
pub const LOCATION_TEXT_FIELD: usize = 4;

/// What follows a kernel's name in that of its [`KernelEnvironment`].
pub const SUFFIX: &str = "_kernel_environment";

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
    pub execution_mode: ExecutionMode,
    pub min_threads: i32,
    pub max_threads: i32,
    pub min_teams: i32,
    pub max_teams: i32,
    pub reduction_bytes: i32,
    pub reduction_slots: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct ExecutionMode(pub u8);

impl ExecutionMode {
    /// `ompx_bare`: the kernel does not use the runtime.
    pub const BARE: Self = Self(0);
    pub const GENERIC: Self = Self(1);
    pub const SPMD: Self = Self(2);
    /// A generic kernel that OpenMPOpt has rewritten to run in SPMD mode.
    pub const GENERIC_SPMD: Self = Self(3);

    /// Whether every thread runs the kernel from its start.
    pub fn is_spmd(self) -> bool {
        self.0 & Self::SPMD.0 != 0
    }

    /// Whether it was compiled for a main thread with workers.
    pub fn is_generic(self) -> bool {
        self.0 & Self::GENERIC.0 != 0
    }
}
