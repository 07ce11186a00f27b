//! A file for each rewrite. Its opening comment is its section of `docs/rewrites.md`.

mod atomic_reductions;
mod copyprivate_sizes;
mod direct_regions;
mod lock_turns;
mod single_pass_distribute;
mod unrolled_reductions;

use crate::pass::Rewrite;

/// Every rewrite, in the order in which they run.
pub const ALL: &[Rewrite] = &[
    single_pass_distribute::REWRITE,
    unrolled_reductions::REWRITE,
    atomic_reductions::REWRITE,
    // It needs a single pass, and both reductions out of the runtime's hands.
    direct_regions::REWRITE,
    lock_turns::REWRITE,
    copyprivate_sizes::REWRITE,
];
