//! The start and end of a kernel.
//!
//! In SPMD mode every thread runs the kernel's code. In generic mode only the main thread does,
//! the first of the last warp, and the other warps wait for it to hand them parallel regions.

use crate::abi::types::{ExecutionMode, KernelEnvironment, LaunchEnvironment};
use crate::team::{self, Team};
use crate::team_state::{TeamCell, team_state};
use crate::{
    arch, barrier, fault::assume, icv, parallel, reduction, scope, shared_stack, workshare,
};

team_state! {
    static MODE: TeamCell<u8>;
    static MAY_NEST: TeamCell<bool>;
}

/// What a thread does after `start`, in the numbers that compiled code tests for.
#[repr(i32)]
pub enum Role {
    RunKernel = -1,
    /// Wait for parallel regions in the loop that OpenMPOpt wrote for this kernel.
    Work = Team::Partial as i32,
    Exit = i32::MAX,
}

#[inline(always)]
pub fn start(kernel: &KernelEnvironment, launch: *const LaunchEnvironment) -> Role {
    let mode = kernel.configuration.execution_mode;
    let is_spmd = mode & ExecutionMode::SPMD != 0;
    let may_nest = kernel.configuration.may_nest != 0 && !arch::user_rules_out_nesting();
    let is_main = arch::thread_id() == main_thread_in(is_spmd);

    if may_nest {
        arch::inline_bodies_first();
    }
    team::reset_thread();
    scope::reset_thread();
    if is_main {
        MODE.set(mode);
        MAY_NEST.set(may_nest);
        team::reset();
        icv::reset();
        scope::reset();
        barrier::reset();
        shared_stack::reset();
        workshare::doacross::reset();
        reduction::reset(&kernel.configuration, launch);
    }

    if is_spmd {
        barrier::publish(|| {
            // SAFETY: the main thread has just stored these values.
            unsafe {
                assume!(MODE.get() == mode);
                assume!(MAY_NEST.get() == may_nest);
                assume!(team::outermost() == Team::Sequential);
            }
        });
        Role::RunKernel
    } else if is_main {
        Role::RunKernel
    } else if arch::thread_id() + arch::warp_size() >= arch::block_size() {
        Role::Exit
    } else if kernel.configuration.needs_worker_loop != 0 {
        parallel::work_until_dismissed();
        Role::Exit
    } else {
        Role::Work
    }
}

pub fn finish() {
    scope::end_implicit_task();
    if !is_spmd() {
        parallel::dismiss_workers();
    }
}

pub fn is_spmd() -> bool {
    MODE.get() & ExecutionMode::SPMD != 0
}

/// Whether user code can run outside the kernel's parallel regions.
pub fn has_sequential_part() -> bool {
    MODE.get() & ExecutionMode::GENERIC != 0
}

/// Whether OpenMPOpt saw, or could not rule out, a parallel region inside another.
pub fn may_nest() -> bool {
    MAY_NEST.get()
}

pub fn is_main_thread() -> bool {
    arch::thread_id() == main_thread_in(is_spmd())
}

fn main_thread_in(is_spmd: bool) -> u32 {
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
