//! Parallel regions: forming the team, and handing the region to it.

use crate::abi::types::WorkerEntry;
use crate::fault::{assume, fatal};
use crate::outlined::Outlined;
use crate::team::{self, Team};
use crate::team_state::{TeamCell, team_state};
use crate::{arch, barrier, icv, kernel, scope, shared_stack};

/// A kernel keeps only the spaces that its regions need. Longer lists go on the shared stack.
const FEW: usize = 4;
const MANY: usize = 32;

team_state! {
    static NEXT_REGION: TeamCell<Option<WorkerEntry>>;
    static CAPTURES: TeamCell<*mut *mut u8>;
    static SPACE_FOR_FEW: TeamCell<[*mut u8; FEW]>;
    static SPACE_FOR_MANY: TeamCell<[*mut u8; MANY]>;
}

pub struct Region {
    pub body: Outlined,
    /// The same body for the workers of a generic kernel. Flang provides none.
    pub worker_entry: Option<WorkerEntry>,
    pub if_clause: bool,
    pub num_threads: Option<u32>,
    pub num_threads_is_strict: bool,
}

/// Runs `region` for a thread that met it in the team `from`.
///
/// The body is called from one place, so that it is inlined once.
#[inline(always)]
pub fn run(region: &Region, from: Team) {
    let is_nested =
        team::nesting_is_possible() && (from != Team::Sequential || scope::in_explicit_task());
    let is_spmd = kernel::is_spmd();
    let can_fork = !is_nested && (is_spmd || region.worker_entry.is_some());
    let wish = if can_fork { wished_size(region) } else { Some(1) };
    let size = wish.map_or(kernel::thread_limit(), |wish| wish.min(kernel::thread_limit()));
    if region.num_threads_is_strict && region.if_clause && region.num_threads != Some(size) {
        fatal!("num_threads(strict: N) cannot be met: raise thread_limit, and do not nest it");
    }

    let team = if is_nested {
        team::nest(1);
        Team::Nested
    } else if is_spmd {
        let is_whole = wish.is_none_or(|wish| wish >= arch::block_size());
        let team = if is_whole { Team::WholeBlock } else { Team::Partial };
        switch_block_to(team, size);
        team
    } else if size == 1 {
        team::set_outermost(Team::MainAlone);
        Team::MainAlone
    } else {
        return hand_to_workers(region, size);
    };

    if team != Team::Partial || arch::thread_id() < size {
        region.body.call(team);
        scope::end_implicit_task();
    }

    match team {
        Team::Nested => team::nest(-1),
        Team::MainAlone => team::set_outermost(Team::Sequential),
        _ => {
            switch_block_to(Team::Sequential, 1);
            if kernel::has_sequential_part() {
                arch::see_global_stores();
            }
        }
    }
}

/// The size that the clauses and ICVs ask for, or `None` for as many threads as there are.
#[inline(always)]
fn wished_size(region: &Region) -> Option<u32> {
    let icvs = icv::initial();
    if region.if_clause && icvs.max_active_levels != 0 {
        region.num_threads.or((icvs.num_threads != 0).then_some(icvs.num_threads))
    } else {
        Some(1)
    }
}

#[inline(always)]
fn switch_block_to(team: Team, size: u32) {
    arch::aligned_barrier();
    if arch::thread_id() == 0 {
        team::set_outermost(team);
        if team == Team::Partial {
            team::set_partial_size(size);
        }
    }
    // SAFETY: thread 0 has just stored this value.
    barrier::publish(|| unsafe { assume!(team::outermost() == team) });
}

#[inline(always)]
fn hand_to_workers(region: &Region, size: u32) {
    leave_aligned_region();
    let shared = begin_sharing(region.body.capture_count);
    let mut index = 0;
    while let Some(capture) = region.body.capture(index) {
        // SAFETY: `begin_sharing` made room for this many.
        unsafe { shared.add(index).write(capture) };
        index += 1;
    }
    NEXT_REGION.set(region.worker_entry);
    team::set_partial_size(size);
    team::set_outermost(Team::Partial);
    // The workers start at the first barrier and are done at the second.
    arch::block_barrier();
    arch::block_barrier();
    team::set_outermost(Team::Sequential);
    if region.body.capture_count > MANY {
        end_sharing();
    }
}

/// Makes room for `count` captures where the workers can read them.
#[inline(always)]
pub fn begin_sharing(count: usize) -> *mut *mut u8 {
    let space = if count <= FEW {
        SPACE_FOR_FEW.address().cast()
    } else if count <= MANY {
        SPACE_FOR_MANY.address().cast()
    } else {
        shared_stack::push(count * size_of::<*mut u8>()).cast()
    };
    CAPTURES.set(space);
    space
}

pub fn end_sharing() {
    let space = shared_captures();
    if space != SPACE_FOR_FEW.address().cast() && space != SPACE_FOR_MANY.address().cast() {
        // SAFETY: `begin_sharing` pushed this block, and the workers are done with it.
        unsafe { shared_stack::pop(space.cast()) };
    }
}

pub fn shared_captures() -> *mut *mut u8 {
    CAPTURES.get()
}

/// What the main thread handed out at the last barrier; `None` means that the kernel is over.
pub fn next_region() -> Option<WorkerEntry> {
    NEXT_REGION.get()
}

pub fn is_member() -> bool {
    arch::thread_id() < Team::Partial.size()
}

/// The workers' loop, for kernels in which OpenMPOpt has not written one with direct calls.
#[inline(always)]
pub fn work_until_dismissed() {
    loop {
        arch::block_barrier();
        let Some(entry) = next_region() else { return };
        if is_member() {
            entry(0, Team::Partial);
            scope::end_implicit_task();
        }
        arch::block_barrier();
    }
}

/// OpenMPOpt may take the main thread's code for code that the whole block runs in step, and then
/// decide that the workers never see its stores. Any call that it cannot see into prevents that.
#[inline(always)]
fn leave_aligned_region() {
    arch::forbid_spmd_rewrite();
}

pub fn dismiss_workers() {
    leave_aligned_region();
    NEXT_REGION.set(None);
    arch::block_barrier();
}
