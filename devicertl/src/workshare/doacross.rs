//! Doacross loops: `ordered(n)` with dependences between iterations, tracked with a bit each.

use super::partition::Worker;
use crate::arch::{self, atomic, atomic::Atomic32};
use crate::team_state::{TeamCell, team_state};
use crate::{barrier, fault::fatal, heap, team::Team};
use abi::doacross::Dimension;
use core::slice;

team_state! {
    static IS_RUNNING: TeamCell<bool>;
    /// On the heap, and followed there by the bits.
    static DIMENSIONS: TeamCell<*mut Dimension>;
    static RANK: TeamCell<usize>;
}

/// # Safety
/// The caller is the main thread, in `kernel::start`.
pub unsafe fn reset() {
    // SAFETY: the other threads read it only after the kernel's first barrier.
    unsafe { IS_RUNNING.set(false) };
}

/// A lane that waits for its neighbour would block it in lockstep. There, a doacross loop is
/// shared among the first lanes of the warps, and the other lanes get `None`.
#[inline(always)]
pub fn restrict(team: Team, thread: Worker) -> Option<Worker> {
    // SAFETY: the kernel's start has set it.
    if !(team.may_have_peers() && unsafe { IS_RUNNING.get() } && arch::lanes_in_lockstep()) {
        return Some(thread);
    }
    let worker =
        Worker { number: arch::warp_of(thread.number), count: arch::warps_for(thread.count) };
    (arch::lane_of(thread.number) == 0).then_some(worker)
}

/// A thread that is alone runs the iterations in order, and so has nothing to track.
///
/// # Safety
/// The whole team calls this.
pub unsafe fn start(team: Team, dimensions: &[Dimension]) {
    if !team.may_have_peers() {
        return;
    }
    barrier::wait(team);
    if team.thread_number() == 0 {
        let iterations = dimensions.iter().fold(1, |all, next| next.count().saturating_mul(all));
        let bytes = size_of_val(dimensions) + iterations.div_ceil(32) as usize * 4;
        // SAFETY: the heap returns a block of the size asked for.
        let block = unsafe { heap::zeroed(bytes, 1, heap::allocate) }.cast::<Dimension>();
        for (index, &dimension) in dimensions.iter().enumerate().filter(|_| !block.is_null()) {
            // SAFETY: the block starts with room for the dimensions.
            unsafe { block.add(index).write(dimension) };
        }
        // SAFETY: the other threads are between two barriers.
        unsafe {
            DIMENSIONS.set(block);
            RANK.set(dimensions.len());
            IS_RUNNING.set(true);
        }
    }
    barrier::wait(team);
    // All threads stop together: AMDGPU runs a lone lane's trap only after its wave has gone on.
    // SAFETY: thread 0 has just set it.
    if unsafe { DIMENSIONS.get() }.is_null() {
        fatal!("the device heap has no room for a doacross loop's bits: enlarge the heap");
    }
}

/// # Safety
/// The whole team calls this, once after each `start`.
pub unsafe fn finish(team: Team) {
    if !team.may_have_peers() {
        return;
    }
    barrier::wait(team);
    if team.thread_number() == 0 {
        // SAFETY: `start` allocated the block, and the other threads are between two barriers.
        unsafe {
            IS_RUNNING.set(false);
            heap::release(DIMENSIONS.get().cast());
        }
    }
    barrier::wait(team);
}

/// # Safety
/// A loop is running, and `iteration` has one number for each of its dimensions.
pub unsafe fn wait(team: Team, iteration: *const i64) {
    // SAFETY: the caller's promise.
    if let Some((word, bit)) = unsafe { bit_of(team, iteration) } {
        while word.load() & bit == 0 {
            arch::pause();
        }
        atomic::acquire_team();
    }
}

/// # Safety
/// As for `wait`.
pub unsafe fn post(team: Team, iteration: *const i64) {
    // clang calls a dynamic loop's iterations independent. For a thread that is alone, nothing else
    // would be left here to keep the vectorizer from believing that.
    arch::opaque_call();
    // SAFETY: the caller's promise.
    if let Some((word, bit)) = unsafe { bit_of(team, iteration) } {
        atomic::release_team();
        word.fetch_or(bit);
    }
}

/// `None` for an iteration outside the loop, which nothing waits for.
///
/// # Safety
/// As for `wait`.
unsafe fn bit_of(team: Team, iteration: *const i64) -> Option<(&'static Atomic32, u32)> {
    if !team.may_have_peers() {
        return None;
    }
    // SAFETY: `start` has set them.
    let (block, rank) = unsafe { (DIMENSIONS.get(), RANK.get()) };
    // SAFETY: `start` stored `rank` dimensions, and the caller has as many numbers.
    let (dimensions, numbers) =
        unsafe { (slice::from_raw_parts(block, rank), slice::from_raw_parts(iteration, rank)) };
    let mut index = 0;
    for (dimension, &number) in dimensions.iter().zip(numbers) {
        let offset = number.wrapping_sub(dimension.lower) as u64;
        if offset >= dimension.count() {
            return None;
        }
        index = index * dimension.count() + offset;
    }
    // SAFETY: the bits follow the dimensions, and `index` is below the product of their counts.
    let word = unsafe { &*block.add(rank).cast::<Atomic32>().add((index / 32) as usize) };
    Some((word, 1 << (index % 32)))
}
