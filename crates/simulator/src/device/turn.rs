//! A warp's turn: the device as an executor sees it. `access`, `ranges`, `services` and
//! `special` hold the rest of its methods.

use std::{ops::Range, rc::Rc};

use super::{
    atomicity::Atomicity,
    launch::Launch,
    profile::KernelProfile,
    races::{self, Level},
    source::Position,
    state::{DeviceState, TeamContext, WarpContext},
    status::{Arrival, Place},
};
use crate::{
    fault::{Fault, FaultKind, Outcome},
    lanes::Mask,
};

/// How far a sleep moves the clock, which otherwise ticks once for each instruction.
const SLEEP_TICKS: u64 = 64;

pub struct Turn<'a> {
    pub(super) device: &'a mut DeviceState,
    pub(super) launch: &'a mut Launch,
    pub(super) team: &'a mut TeamContext,
    pub(super) warp: &'a mut WarpContext,
    pub(super) profile: Option<&'a mut KernelProfile>,
    /// The launch's count of instructions at which the turn ends.
    pub(super) end: u64,
    /// The lanes to blame for a fault, if not all the active ones.
    pub(super) culprits: Option<Mask>,
}

impl Turn<'_> {
    /// Counts an instruction that is about to run, or returns false if the turn is over.
    #[inline]
    pub fn issue(&mut self, position: Position, mask: Mask) -> bool {
        if self.launch.statistics.warp_instructions >= self.end {
            return false;
        }
        self.launch.statistics.warp_instructions += 1;
        self.device.clock += 1;
        if let Some(profile) = &mut self.profile {
            profile.issue(position, mask);
        }
        true
    }

    /// Takes the last instruction out of the count, since it will be issued again.
    pub fn replay(&mut self) {
        self.launch.statistics.warp_instructions -= 1;
        self.profile.iter_mut().for_each(|profile| profile.replay());
    }

    pub fn count_shuffle(&mut self) {
        self.launch.statistics.shuffles += 1;
    }

    pub fn sleep(&mut self) {
        self.device.clock += SLEEP_TICKS;
    }

    /// Takes note that some lanes have exited, which others may be waiting for.
    pub fn exit(&mut self) {
        self.device.changes += 1;
    }

    pub fn fence(&mut self, mask: Mask, atomicity: Atomicity) {
        self.launch.statistics.fences += 1;
        self.warp.clocks.iter_mut().for_each(|clocks| clocks.fence(mask, atomicity));
    }

    /// Checks and counts a team barrier. The lanes then wait until the device opens it.
    pub fn arrive(&mut self, Arrival { name, threads, .. }: Arrival) -> Outcome {
        let invalid = |detail| Err(Fault::new(FaultKind::InvalidBarrier, detail));
        let last = self.device.capabilities.barriers - 1;
        let is_ragged =
            |&count: &u32| count == 0 || !(count as usize).is_multiple_of(self.device.warp_size);
        if name > last {
            return invalid(format!("barriers are numbered 0 to {last}, not {name}"));
        } else if let Some(count) = threads.filter(is_ragged) {
            return invalid(format!("a barrier waits for whole warps, not for {count} threads"));
        }
        self.launch.statistics.barriers += 1;
        self.profile.iter_mut().for_each(|profile| profile.count_barrier());
        Ok(())
    }

    /// Some of the warp's `live` lanes have all come to a warp barrier.
    pub fn warp_barrier(&mut self, members: Mask, live: Mask) {
        let Some(clocks) = &mut self.warp.clocks else { return };
        let orders_memory = self.device.capabilities.barriers_order_memory;
        if !orders_memory && live != members {
            clocks.include_inactive(members, live & !members);
        }
        races::barrier(&mut [(clocks, members)], Level::Warp, orders_memory);
    }

    /// Makes a range of the lanes' stacks usable, with undefined contents.
    #[inline]
    pub fn allocate_stack(&mut self, range: Range<u64>, mask: Mask) -> Outcome {
        self.warp.private.allocate(range, mask)
    }

    /// Tells what faults should call an object on the stack.
    pub fn name_stack(&mut self, range: Range<u64>, mask: Mask, name: Rc<str>) {
        self.warp.private.name(range, mask, name);
    }

    #[inline]
    pub fn release_stack(&mut self, range: Range<u32>, mask: Mask) {
        self.warp.private.release(range, mask);
    }

    /// A number that goes up with each write that changes what other threads can see.
    #[inline]
    pub fn changes(&self) -> u64 {
        self.device.changes
    }

    /// Whether the warp should stop at its next back edge, so that the host can answer it.
    #[inline]
    pub fn awaits_host(&self) -> bool {
        self.device.host.is_awaited()
    }

    /// For each back edge: whether these lanes are known to go round in circles. `state` gives all
    /// that the executor keeps for the warp, and is called only while a livelock is suspected.
    #[inline]
    pub fn is_repeating<I: Iterator<Item = u64>>(
        &mut self,
        mask: Mask,
        state: impl FnOnce() -> I,
    ) -> bool {
        let Some(period) = self.device.watch else { return false };
        let WarpContext { watch, private, .. } = &mut *self.warp;
        watch.repeats(period, mask, || state().chain(private.words().iter().copied()))
    }

    /// Lays the fault that follows on only some of the active lanes.
    pub fn blame(&mut self, lanes: Mask) {
        self.culprits = Some(lanes);
    }

    /// Adds to a fault the place where it happened.
    #[cold]
    pub fn locate(&self, mut fault: Box<Fault>, place: Place) -> Box<Fault> {
        let place = Place { lanes: self.culprits.unwrap_or(place.lanes), ..place };
        fault.sites.insert(0, self.launch.site(self.team.index, self.warp.index, place, ""));
        fault
    }
}
