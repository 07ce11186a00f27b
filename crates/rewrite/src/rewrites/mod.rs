//! A file for each rewrite. Its opening comment is its section of `docs/rewrites.md`.

mod allocated_locals;
mod array_bases;
mod array_reductions;
mod atomic_alignment;
mod atomic_reductions;
mod bare_kernels;
mod complex_atomics;
mod conditional_lastprivate;
mod copyprivate_objects;
mod copyprivate_sizes;
mod debug_aliasing;
mod debug_sections;
mod dependent_iterations;
mod descriptor_alignment;
mod direct_regions;
mod early_exits;
mod empty_objects;
mod flat_addresses;
mod fortran_kernels;
mod fortran_locals;
mod fortran_loops;
mod guarded_copies;
mod indirect_calls;
mod lock_turns;
mod long_chains;
mod loop_limits;
mod narrow_divisions;
mod opaque_shared;
mod pointer_captures;
mod private_locals;
mod recursive_regions;
mod reduction_helpers;
mod refuse_scans;
mod refuse_team_copies;
mod repeated_reductions;
mod sequential_teams;
mod shared_locals;
mod single_pass_distribute;
mod spmd_teams;
mod static_guards;
mod stray_locations;
mod team_sizes;
mod team_variables;
mod teams_loops;
mod thread_teams;
mod unmapped_lastprivate;
mod unrolled_reductions;
mod vendor_math;
mod warp_reductions;
mod warp_teams;
mod wrapping_indices;

use llvm::ir::Editor;

use crate::{openmp::kernel::KernelEnvironment, pass::Rewrite};

/// Every rewrite, in the order in which they run.
pub const ALL: &[Rewrite] = &[
    stray_locations::REWRITE,
    refuse_team_copies::REWRITE,
    repeated_reductions::REWRITE,
    array_reductions::REWRITE,
    complex_atomics::REWRITE,
    descriptor_alignment::REWRITE,
    fortran_loops::REWRITE,
    // Only with the loops inlined is a region's struct in the function that starts it.
    flat_addresses::REWRITE,
    fortran_kernels::REWRITE,
    fortran_locals::REWRITE,
    refuse_scans::REWRITE,
    unmapped_lastprivate::REWRITE,
    conditional_lastprivate::REWRITE,
    teams_loops::REWRITE,
    atomic_alignment::REWRITE,
    dependent_iterations::REWRITE,
    debug_aliasing::REWRITE,
    debug_sections::REWRITE,
    recursive_regions::REWRITE,
    static_guards::REWRITE,
    empty_objects::REWRITE,
    allocated_locals::REWRITE,
    private_locals::REWRITE,
    // It aligns the variables that are now on the stack, before the next moves them.
    reduction_helpers::REWRITE,
    team_variables::REWRITE,
    shared_locals::REWRITE,
    copyprivate_objects::REWRITE,
    wrapping_indices::REWRITE,
    thread_teams::REWRITE,
    spmd_teams::REWRITE,
    // After that has taken the variables that it can, whose uses this would hide.
    opaque_shared::REWRITE,
    single_pass_distribute::REWRITE,
    // Before the reductions, which have a slot for each warp.
    team_sizes::REWRITE,
    unrolled_reductions::REWRITE,
    // It needs the reductions within a team out of the runtime's hands.
    direct_regions::REWRITE,
    warp_teams::REWRITE,
    // After those that write loops out.
    narrow_divisions::REWRITE,
    vendor_math::REWRITE,
    array_bases::REWRITE,
    long_chains::REWRITE,
    warp_reductions::REWRITE,
    atomic_reductions::REWRITE,
    // After those that take loops out of the runtime's hands.
    loop_limits::REWRITE,
    lock_turns::REWRITE,
    copyprivate_sizes::REWRITE,
    // After those that ask where a call goes, since its calls of the runtime would stand in their way.
    indirect_calls::REWRITE,
    guarded_copies::REWRITE,
    bare_kernels::REWRITE,
    sequential_teams::REWRITE,
    // After all that look for the region itself.
    pointer_captures::REWRITE,
    early_exits::REWRITE,
];

/// What the rewrites have left to do once LTO is done.
pub fn finish(ir: Editor<'_>) {
    long_chains::release(ir);
    KernelEnvironment::restore_team_sizes(ir);
}
