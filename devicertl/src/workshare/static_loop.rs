//! Static schedules, for which one call tells a worker all its iterations.

use super::counter::{Counter, Variable};
use super::partition::{Share, Space, Worker};
use super::{doacross, this_team, this_thread};
use crate::{abi::types::Schedule, arch, team::Team};

/// The compiled loop's variables. The bounds come in as the whole loop's.
pub struct Bounds<'a, V> {
    pub is_last: &'a mut i32,
    pub lower: &'a mut V,
    pub upper: &'a mut V,
    pub stride: &'a mut V,
}

#[inline(always)]
pub fn share<V: Variable>(team: Team, schedule: Schedule, bounds: Bounds<V>, step: i64, size: i64) {
    let worker = if schedule.is_distribute() {
        Some(this_team())
    } else {
        doacross::restrict(team, this_thread(team))
    };
    // The guard would be half the code of a small kernel. With the default chunks only a loop of
    // nearly 2^31 iterations needs it, so optimized kernels go without: see docs/runtime.md.
    let is_usual = arch::is_constant(size as u32) && size <= arch::MAX_BLOCK_SIZE as i64;
    narrow(worker, schedule, bounds, step, size, !is_usual || cfg!(devicertl_debug));
}

/// Narrows `bounds` to the first chunk of `worker`, or to nothing.
#[inline(always)]
pub fn narrow<V: Variable>(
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
            *bounds.is_last = Share::unguarded(space.last, size, worker).has_last.into();
            // SAFETY: these are at most one stride past the end, which the compiled loop's own
            // additions already take to fit.
            unsafe {
                *bounds.lower = bounds.lower.advance(worker.number.into(), size);
                *bounds.upper = bounds.lower.advance(V::Bits::ONE, size - V::Bits::ONE);
                *bounds.stride = V::from_bits(V::Bits::ZERO).advance(worker.count.into(), size);
            }
            return;
        }
        Some(worker) if size == V::Bits::ONE && !schedule.is_distribute() => {
            Share::one_by_one(&space, worker)
        }
        Some(worker) => Share::round_robin(&space, size, worker),
    };
    *bounds.is_last = share.has_last.into();
    *bounds.lower = V::from_bits(space.value(share.chunk.start));
    *bounds.upper = V::from_bits(space.value(share.chunk.end));
    *bounds.stride = V::from_bits(share.stride.wrapping_mul(space.step));
}
