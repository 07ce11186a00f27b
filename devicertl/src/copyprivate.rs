//! `copyprivate`: broadcasts the variables of the thread that ran a `single` region.
//!
//! No thread can read another's stack, so the values are first copied to the heap. The compiler's
//! copy function knows their sizes but the runtime does not, unless the link stage tells it.

use crate::team_state::{TeamCell, team_state};
use crate::{arch, barrier, fault::fatal, heap, team::Team};

/// Assigns the variables of the second list to those of the first.
pub type CopyList = unsafe extern "C" fn(to: *const *mut u8, from: *const *mut u8);

/// The room for a variable of unknown size.
const ASSUMED_BYTES: usize = 4096;
/// Where a larger one overruns to, so that it meets the guard before anything else on the heap.
const SPILL_BYTES: usize = 28 << 10;
/// Follows each staged variable, to show afterwards whether it fitted.
const GUARD: u64 = 0x9e37_79b9_7f4a_7c15;
const ALIGNMENT: usize = 64;

#[derive(Clone, Copy)]
enum Failure {
    HeapIsFull,
    TooLarge,
}

team_state! {
    static STAGED: TeamCell<Result<*mut *mut u8, Failure>>;
}

/// # Safety
/// The whole team calls this, and one thread is the source. `copy` suits the variables, and none is
/// larger than its entry in `sizes`, or than `ASSUMED_BYTES` and `SPILL_BYTES` together.
#[inline(always)]
pub unsafe fn broadcast(
    team: Team,
    variables: &[*mut u8],
    sizes: Option<&[u64]>,
    copy: CopyList,
    is_source: bool,
) {
    if !team.may_have_peers() {
        return;
    }
    if is_source {
        // SAFETY: the caller's promise. The last broadcast ended in a barrier.
        unsafe { STAGED.set(stage(variables, sizes, copy)) };
    }
    barrier::wait(team);
    // All threads stop together: AMDGPU runs a lone lane's trap only after its wave has gone on.
    // SAFETY: the source set it before the barrier.
    let staged = match unsafe { STAGED.get() } {
        Ok(staged) => staged,
        Err(Failure::HeapIsFull) => {
            fatal!("the device heap has no room to stage a copyprivate: enlarge the heap")
        }
        Err(Failure::TooLarge) => {
            fatal!("a copyprivate variable is larger than 4096 bytes: link with `devicertl cc`")
        }
    };
    if !is_source {
        // SAFETY: both lists suit `copy`.
        unsafe { copy(variables.as_ptr(), staged) };
    }
    barrier::wait(team);
    if is_source {
        // SAFETY: `stage` allocated it, and every thread has its copy.
        unsafe { heap::release(staged.cast()) };
    }
}

/// Returns a list like `variables` that any thread can read, followed by the values.
///
/// # Safety
/// The arguments are those of [`broadcast`].
#[inline(always)]
unsafe fn stage(
    variables: &[*mut u8],
    sizes: Option<&[u64]>,
    copy: CopyList,
) -> Result<*mut *mut u8, Failure> {
    // Objects that the others can reach where they are need no copy, which suits C++ classes.
    let must_copy = variables.iter().any(|&variable| arch::is_private(variable));
    let room = |index: usize| {
        let size = sizes.and_then(|sizes| sizes.get(index));
        size.map_or(ASSUMED_BYTES, |&size| (size as usize).next_multiple_of(ALIGNMENT))
    };
    let list_bytes = size_of_val(variables).next_multiple_of(ALIGNMENT);
    let copied = if must_copy { variables.len() } else { 0 };
    let bytes = list_bytes + (0..copied).map(|index| room(index) + ALIGNMENT).sum::<usize>();

    let spill = if must_copy && sizes.is_none() { SPILL_BYTES } else { 0 };
    // SAFETY: the alignment is a power of two.
    let aligned = |bytes| unsafe { heap::allocate_aligned(bytes, ALIGNMENT) };
    let allocate = |bytes| match aligned(bytes + spill) {
        block if block.is_null() => aligned(bytes),
        block => block,
    };
    // SAFETY: the closure returns a block of at least the size asked for.
    let block = unsafe { heap::zeroed(bytes, 1, allocate) };
    if block.is_null() {
        return Err(Failure::HeapIsFull);
    }
    let list = block.cast::<*mut u8>();
    let mut next = block.wrapping_add(list_bytes);
    for (index, &variable) in variables.iter().enumerate() {
        // SAFETY: `bytes` covers the list, and each value with its guard.
        unsafe {
            list.add(index).write(if must_copy { next } else { variable });
            if must_copy {
                next.add(room(index)).cast::<u64>().write(GUARD);
                next = next.add(room(index) + ALIGNMENT);
            }
        }
    }
    if must_copy {
        // SAFETY: the list points to room for each variable.
        unsafe { copy(list, variables.as_ptr()) };
    }
    for index in 0..copied {
        // SAFETY: the loop above wrote this entry and this guard.
        if unsafe { list.add(index).read().add(room(index)).cast::<u64>().read() } != GUARD {
            return Err(Failure::TooLarge);
        }
    }
    Ok(list)
}
