//! The kernel's execution mode, and what follows from it.
//!
//! In SPMD mode every thread runs the kernel's code. In generic mode only the main thread does,
//! the first of the last warp, and the other warps wait for it to hand them parallel regions.

use crate::arch;
use crate::team_state::{TeamCell, team_state};
use abi::environment::{Configuration, ExecutionMode};

/// Tables with an entry for each warp come in this size too, for kernels that have no more.
pub const FEW_WARPS: usize = 8;

team_state! {
    static MODE: TeamCell<ExecutionMode>;
    static MAY_NEST: TeamCell<bool>;
    static HAS_FEW_WARPS: TeamCell<bool>;
}

/// # Safety
/// The caller is the main thread, in `kernel::start`.
pub unsafe fn reset(configuration: &Configuration, may_nest: bool) {
    // SAFETY: the other threads read these only after the kernel's first barrier.
    unsafe {
        MODE.set(configuration.execution_mode);
        MAY_NEST.set(may_nest);
        HAS_FEW_WARPS.set(allows_few_warps(configuration));
    }
}

pub fn allows_few_warps(configuration: &Configuration) -> bool {
    (1..=(FEW_WARPS as u32 * arch::warp_size()) as i32).contains(&configuration.max_threads)
}

pub fn current() -> ExecutionMode {
    // SAFETY: the kernel's start has set it.
    unsafe { MODE.get() }
}

pub fn is_spmd() -> bool {
    current().is_spmd()
}

/// Whether user code can run outside the kernel's parallel regions.
pub fn has_sequential_part() -> bool {
    current().is_generic()
}

/// Whether OpenMPOpt saw, or could not rule out, a parallel region inside another.
pub fn may_nest() -> bool {
    // SAFETY: the kernel's start has set it.
    unsafe { MAY_NEST.get() }
}

/// A kernel's launch bound is a constant, so it keeps only one of each pair of tables.
pub fn has_few_warps() -> bool {
    // SAFETY: the kernel's start has set it.
    unsafe { HAS_FEW_WARPS.get() }
}

pub fn is_main_thread() -> bool {
    arch::thread_id() == main_thread_in(is_spmd())
}

pub fn main_thread_in(is_spmd: bool) -> u32 {
    if is_spmd { 0 } else { (arch::block_size() - 1) & !(arch::warp_size() - 1) }
}

/// The largest team that this launch can form.
pub fn thread_limit() -> u32 {
    // Libomptarget adds one warp for the main thread, if the kernel's launch bounds allow it.
    if is_spmd() {
        arch::block_size()
    } else {
        arch::block_size().saturating_sub(arch::warp_size()).max(1)
    }
}
