//! The start and end of a kernel.

use crate::reduction::{self, Launch};
use crate::team::{self, Team};
use crate::{arch, barrier, fault::assume, icv, mode, parallel, scope, shared_stack};
use crate::{task, workshare};
use abi::environment::KernelEnvironment;

/// What a thread does after `start`, in the numbers that compiled code tests for.
#[repr(i32)]
pub enum Role {
    RunKernel = -1,
    /// Wait for parallel regions in the loop that OpenMPOpt wrote for this kernel.
    Work = Team::Partial as i32,
    Exit = i32::MAX,
}

/// # Safety
/// Every thread of the block calls this once, before anything else, with the kernel's arguments.
#[inline(always)]
pub unsafe fn start(kernel: &KernelEnvironment, launch: *const Launch) -> Role {
    let mode = kernel.configuration.execution_mode;
    let is_spmd = mode.is_spmd();
    let may_nest = kernel.configuration.may_nest != 0 && !arch::user_rules_out_nesting();
    let is_main = arch::thread_id() == mode::main_thread_in(is_spmd);

    // SAFETY: this is the kernel's start.
    unsafe { team::reset_thread(mode::allows_few_warps(&kernel.configuration)) };
    scope::reset_thread();
    if is_main {
        // SAFETY: this is the main thread, and the others read nothing before a barrier.
        unsafe {
            mode::reset(&kernel.configuration, may_nest);
            team::reset();
            icv::reset();
            barrier::reset();
            shared_stack::reset();
            workshare::doacross::reset();
            reduction::reset(&kernel.configuration, launch);
        }
    }

    if is_spmd {
        barrier::publish(|| {
            // SAFETY: the main thread has just stored these values.
            unsafe {
                assume!(mode::current() == mode);
                assume!(mode::may_nest() == may_nest);
                assume!(team::outermost() == Team::Sequential);
            }
        });
        Role::RunKernel
    } else if is_main {
        Role::RunKernel
    } else if arch::thread_id() + arch::warp_size() >= arch::block_size() {
        Role::Exit
    } else if kernel.configuration.needs_worker_loop != 0 {
        // SAFETY: this is a worker of a generic kernel.
        unsafe { parallel::work_until_dismissed() };
        Role::Exit
    } else {
        Role::Work
    }
}

/// # Safety
/// The caller had the role `RunKernel`, and this is the last thing that it does.
pub unsafe fn finish() {
    // SAFETY: the initial task ends here.
    unsafe { task::end_implicit() };
    if !mode::is_spmd() {
        // SAFETY: in generic mode only the main thread has that role.
        unsafe { parallel::dismiss_workers() };
    }
}
