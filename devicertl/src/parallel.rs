//! Parallel regions: forming the team, and handing the region to it.

use crate::fault::{assume, fatal};
use crate::outlined::Outlined;
use crate::team::{self, Team};
use crate::team_state::{TeamCell, team_state};
use crate::workshare::sequence;
use crate::{arch, barrier, icv, mode, scope, shared_stack, task};

/// Fetches a region's captures with `__kmpc_get_shared_variables`, and runs it.
pub type WorkerEntry = unsafe extern "C" fn(parallel_level: u16, team: Team);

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
///
/// # Safety
/// `from` is the caller's team. If that is `Sequential`, all the threads that play it call this.
#[inline(always)]
pub unsafe fn run(region: &Region, from: Team) {
    let is_nested =
        team::nesting_is_possible() && (from != Team::Sequential || scope::in_explicit_task());
    let is_spmd = mode::is_spmd();
    let can_fork = !is_nested && (is_spmd || region.worker_entry.is_some());
    let request = if can_fork { requested_size(region) } else { Some(1) };
    let size = request.map_or(mode::thread_limit(), |request| request.min(mode::thread_limit()));
    if region.num_threads_is_strict && region.if_clause && region.num_threads != Some(size) {
        fatal!("num_threads(strict: N) cannot be met: raise thread_limit, and do not nest it");
    }

    let team = if is_nested {
        team::nest(1);
        Team::Nested
    } else if is_spmd {
        let is_whole = request.is_none_or(|request| request >= arch::block_size());
        let team = if is_whole { Team::WholeBlock } else { Team::Partial };
        // SAFETY: in SPMD mode the whole block meets an outermost region.
        unsafe { switch_block_to(team, size) };
        team
    } else if size == 1 {
        // SAFETY: in generic mode only the main thread meets an outermost region.
        unsafe { team::set_outermost(Team::MainAlone) };
        sequence::reset();
        Team::MainAlone
    } else {
        // SAFETY: in generic mode only the main thread meets an outermost region.
        return unsafe { hand_to_workers(region, size) };
    };

    if team != Team::Partial || arch::thread_id() < size {
        if team != Team::Nested {
            sequence::reset_thread();
        }
        region.body.call(team);
        // SAFETY: the body was the implicit task.
        unsafe { task::end_implicit() };
    }

    match team {
        Team::Nested => team::nest(-1),
        // SAFETY: this is the main thread, and the workers still wait.
        Team::MainAlone => unsafe { team::set_outermost(Team::Sequential) },
        _ => {
            // SAFETY: the whole block entered the region.
            unsafe { switch_block_to(Team::Sequential, 1) };
            if mode::has_sequential_part() {
                arch::see_global_stores();
            }
        }
    }
}

/// The size that the clauses and ICVs ask for, or `None` for as many threads as there are.
#[inline(always)]
fn requested_size(region: &Region) -> Option<u32> {
    let icvs = icv::initial();
    if region.if_clause && icvs.max_active_levels != 0 {
        region.num_threads.or((icvs.num_threads != 0).then_some(icvs.num_threads))
    } else {
        Some(1)
    }
}

/// # Safety
/// The whole block calls this together.
#[inline(always)]
unsafe fn switch_block_to(team: Team, size: u32) {
    arch::aligned_barrier();
    if arch::thread_id() == 0 {
        // SAFETY: the other threads are between two barriers.
        unsafe {
            team::set_outermost(team);
            if team == Team::Partial {
                team::set_partial_size(size);
            }
        }
        if team != Team::Sequential {
            sequence::reset();
        }
    }
    // SAFETY: thread 0 has just stored this value.
    barrier::publish(|| unsafe { assume!(team::outermost() == team) });
}

/// # Safety
/// The caller is the main thread of a generic kernel, outside any region.
#[inline(always)]
unsafe fn hand_to_workers(region: &Region, size: u32) {
    leave_aligned_region();
    // SAFETY: the workers wait at a barrier, and `begin_sharing` makes room for every capture.
    unsafe {
        let shared = begin_sharing(region.body.capture_count);
        let mut index = 0;
        while let Some(capture) = region.body.capture(index) {
            shared.add(index).write(capture);
            index += 1;
        }
        NEXT_REGION.set(region.worker_entry);
        team::set_partial_size(size);
        team::set_outermost(Team::Partial);
    }
    sequence::reset();
    // Workaround(generic-hand-off): where OpenMPOpt still takes a worker's load for the whole block's,
    // it keeps only the stores that can lead there. This call could lead anywhere.
    arch::opaque_call();
    // The workers start at the first barrier and are done at the second.
    arch::block_barrier();
    arch::block_barrier();
    // SAFETY: the workers wait again.
    unsafe {
        team::set_outermost(Team::Sequential);
        if region.body.capture_count > MANY {
            end_sharing();
        }
    }
}

/// Makes room for `count` captures where the workers can read them.
///
/// # Safety
/// The caller is the main thread of a generic kernel, outside any region.
#[inline(always)]
pub unsafe fn begin_sharing(count: usize) -> *mut *mut u8 {
    let space = if count <= FEW {
        SPACE_FOR_FEW.address().cast()
    } else if count <= MANY {
        SPACE_FOR_MANY.address().cast()
    } else {
        shared_stack::push(count * size_of::<*mut u8>()).cast()
    };
    // SAFETY: the workers wait at a barrier.
    unsafe { CAPTURES.set(space) };
    space
}

/// # Safety
/// It follows [`begin_sharing`] on the same thread, and the workers are done with the captures.
pub unsafe fn end_sharing() {
    // SAFETY: the caller's promise.
    let space = unsafe { shared_captures() };
    if space != SPACE_FOR_FEW.address().cast() && space != SPACE_FOR_MANY.address().cast() {
        // SAFETY: `begin_sharing` pushed this block.
        unsafe { shared_stack::pop(space.cast()) };
    }
}

/// # Safety
/// The main thread has called [`begin_sharing`].
pub unsafe fn shared_captures() -> *mut *mut u8 {
    // SAFETY: the caller's promise.
    unsafe { CAPTURES.get() }
}

/// What the main thread handed out; `None` means that the kernel is over.
///
/// # Safety
/// The caller is a worker that has just left the barrier at which it waits for work.
pub unsafe fn next_region() -> Option<WorkerEntry> {
    // SAFETY: the main thread sets it before each such barrier.
    unsafe { NEXT_REGION.get() }
}

/// Readies a worker for the region that was handed out, and returns whether it is in the team.
pub fn join() -> bool {
    sequence::reset_thread();
    arch::thread_id() < Team::Partial.size()
}

/// The workers' loop, for kernels in which OpenMPOpt has not written one with direct calls.
///
/// # Safety
/// The caller is a worker of a generic kernel that has just started.
#[inline(always)]
pub unsafe fn work_until_dismissed() {
    loop {
        arch::block_barrier();
        // SAFETY: that was the barrier at which workers wait for work.
        let Some(entry) = (unsafe { next_region() }) else { return };
        if join() {
            // SAFETY: the main thread has shared the entry's captures, and it is an implicit task.
            unsafe {
                entry(0, Team::Partial);
                task::end_implicit();
            }
        }
        arch::block_barrier();
    }
}

/// Workaround(generic-hand-off): OpenMPOpt may take the main thread's code for an aligned region,
/// and decide that the workers never see its stores. A call that it cannot see into prevents that.
#[inline(always)]
fn leave_aligned_region() {
    arch::opaque_call();
}

/// # Safety
/// The caller is the main thread of a generic kernel, outside any region.
pub unsafe fn dismiss_workers() {
    leave_aligned_region();
    // SAFETY: the workers wait at a barrier.
    unsafe { NEXT_REGION.set(None) };
    arch::block_barrier();
}
