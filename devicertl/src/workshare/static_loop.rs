//! Static schedules, for which one call tells a worker all its iterations.

use super::counter::{Counter, Variable};
use super::doacross;
use super::partition::{Chunk, Share, Space, Worker};
use super::workers::{this_team, this_thread};
use crate::{arch, team::Team};
use abi::schedule::Schedule;

/// The compiled loop's variables. The bounds come in as the whole loop's.
pub struct Bounds<'a, V> {
    pub is_last: &'a mut i32,
    pub lower: &'a mut V,
    pub upper: &'a mut V,
    pub stride: &'a mut V,
}

impl<V: Variable> Bounds<'_, V> {
    #[inline(always)]
    fn set(self, share: Share<V>) {
        *self.is_last = share.has_last.into();
        (*self.lower, *self.upper, *self.stride) =
            (share.chunk.start, share.chunk.end, share.stride);
    }
}

/// # Safety
/// A loop with a constant chunk of at most 1024 has room in `V` for one stride past its end.
#[inline(always)]
pub unsafe fn share<V: Variable>(
    team: Team,
    schedule: Schedule,
    bounds: Bounds<V>,
    step: i64,
    size: i64,
) {
    let worker = if schedule.is_distribute() {
        Some(this_team())
    } else {
        doacross::restrict(team, this_thread(team))
    };
    // The guard would be half the code of a small kernel. With the default chunks only a loop of
    // nearly 2^31 iterations needs it, so stock clang's kernels go without: see docs/runtime.md.
    let is_usual = arch::is_constant(size as u32) && size <= arch::MAX_BLOCK_SIZE as i64;
    let is_asked_for = cfg!(devicertl_debug) || size_of::<V>() == 4 && arch::link_guards_loops();
    // SAFETY: the caller's promise.
    unsafe { narrow(worker, schedule, bounds, step, size, !is_usual || is_asked_for) };
}

/// Narrows `bounds` to the first chunk of `worker`, or to nothing.
///
/// # Safety
/// Without `guard_overflow`, `V` has room for one stride past the loop's end.
#[inline(always)]
pub unsafe fn narrow<V: Variable>(
    worker: Option<Worker>,
    schedule: Schedule,
    bounds: Bounds<V>,
    step: i64,
    size: i64,
    guard_overflow: bool,
) {
    let space = Space::new(*bounds.lower, *bounds.upper, step);
    let size = V::Bits::truncate(size.max(1) as u64);
    let share = match worker {
        None => Share::nothing(space.last),
        Some(_) if !schedule.has_chunk() && Space::is_empty(*bounds.lower, *bounds.upper, step) => {
            *bounds.is_last = 0;
            return;
        }
        Some(worker) if !schedule.has_chunk() => Share::block(space.last, worker),
        Some(worker) if !guard_overflow && step == 1 => {
            // SAFETY: no result is more than one stride past the end.
            let advance = |from: V, count, size| unsafe { from.advance(count, size) };
            let origins = [V::from_bits(V::Bits::ZERO), *bounds.lower];
            return bounds.set(Share::cyclic(origins, space.last, size, worker, advance));
        }
        Some(worker) if size == V::Bits::ONE && !schedule.is_distribute() => {
            Share::one_by_one(&space, worker)
        }
        Some(worker) => Share::round_robin(&space, size, worker),
    };
    let value = |iteration| V::from_bits(space.value(iteration));
    bounds.set(Share {
        chunk: Chunk { start: value(share.chunk.start), end: value(share.chunk.end) },
        stride: V::from_bits(share.stride.wrapping_mul(space.step)),
        has_last: share.has_last,
    });
}
