//! Loads, stores and atomic operations, with their checks.

use super::{
    atomicity::{Atomicity, Ordering},
    memory::{Action, Owner, PRIVATE_WINDOW, SHARED_WINDOW, window},
    operands::{Addresses, Instruction},
    target::Space,
    turn::Turn,
};
use crate::{
    fault::Outcome,
    lanes::{Row, lanes, low_bits},
};

impl Turn<'_> {
    /// Counts an instruction for the kind of memory that its first lane uses.
    #[inline]
    pub(super) fn count(&mut self, by: Instruction, at: Addresses, atomicity: Atomicity) {
        let (counted, statistics) = (u64::from(by.is_counted), &mut self.launch.statistics);
        statistics.atomics += counted & u64::from(atomicity.is_atomic());
        *match window(at.flat(by.first_lane())) {
            SHARED_WINDOW => &mut statistics.shared_accesses,
            PRIVATE_WINDOW => &mut statistics.private_accesses,
            _ => &mut statistics.global_accesses,
        } += counted;
        if let (true, Some(profile)) = (by.is_counted && atomicity.is_atomic(), &mut self.profile) {
            profile.count_atomic();
        }
    }

    #[inline]
    pub fn load(
        &mut self,
        by: Instruction,
        to: &Row,
        at: Addresses,
        atomicity: Atomicity,
    ) -> Outcome {
        self.count(by, at, atomicity);
        self.observe(by, at, Action::Read)?;
        if !atomicity.is_atomic() && self.load_in_bulk(by, to, at) {
            return Ok(());
        }
        let mut polled = None;
        for lane in lanes(by.mask) {
            let target = self.target(lane, at.flat(lane), at.bytes(), Action::Read)?;
            let value = match target.space {
                Space::Global(Owner::Pinned) if atomicity.is_atomic() => {
                    polled = Some(target.address);
                    let (value, is_news) =
                        self.device.host.poll(&self.device.memory, target.address, target.bytes);
                    self.device.changes += u64::from(is_news);
                    value
                }
                Space::Host(process) if atomicity.is_atomic() => {
                    self.device.unified.note_poll(process, target.address);
                    self.read(target)
                }
                _ => self.read(target),
            };
            to[lane].set(value & low_bits(at.bits));
            self.record(by, target, atomicity, true, None)?;
        }
        if let Some(address) = polled {
            self.device.host.note_poll(address, &mut self.warp.host_polls);
        }
        Ok(())
    }

    #[inline]
    pub fn store(
        &mut self,
        by: Instruction,
        from: &Row,
        at: Addresses,
        atomicity: Atomicity,
    ) -> Outcome {
        self.count(by, at, atomicity);
        self.observe(by, at, Action::Write)?;
        if !self.store_in_bulk(by, from, at) {
            for lane in lanes(by.mask) {
                let target = self.target(lane, at.flat(lane), at.bytes(), Action::Write)?;
                let changes = self.write(target, from[lane].get())?;
                self.record(by, target, atomicity, false, Some(changes))?;
                if let (Space::Host(process), true) = (target.space, atomicity.is_atomic()) {
                    self.device.unified.note_poll(process, target.address);
                }
            }
        }
        self.observe_written(by, at, |_| at.bytes());
        Ok(())
    }

    /// An atomic update, lane after lane. Where `new_value` gives none, it is a read with `failure`.
    pub fn update(
        &mut self,
        by: Instruction,
        at: Addresses,
        atomicity: Atomicity,
        failure: Ordering,
        new_value: impl Fn(usize, u64) -> Option<u64>,
    ) -> Outcome {
        self.count(by, at, atomicity);
        self.observe(by, at, Action::Update)?;
        for lane in lanes(by.mask) {
            let target = self.target(lane, at.flat(lane), at.bytes(), Action::Update)?;
            if let Space::Host(process) = target.space {
                self.device.unified.note_poll(process, target.address);
            }
            match new_value(lane, self.read(target)) {
                Some(value) => {
                    let changes = self.write(target, value)?;
                    self.record(by, target, atomicity, true, Some(changes))?;
                }
                None => {
                    let atomicity = Atomicity { ordering: failure, ..atomicity };
                    self.record(by, target, atomicity, true, None)?;
                }
            }
        }
        Ok(())
    }

    /// A plain read by one lane.
    pub(super) fn peek(
        &mut self,
        by: Instruction,
        lane: usize,
        address: u64,
        bytes: u64,
    ) -> Outcome<u64> {
        let target = self.target(lane, address, bytes, Action::Read)?;
        self.record(by, target, Atomicity::NOT_ATOMIC, true, None)?;
        Ok(self.read(target))
    }

    pub(super) fn poke(
        &mut self,
        by: Instruction,
        lane: usize,
        address: u64,
        bytes: u64,
        value: u64,
    ) -> Outcome {
        let target = self.target(lane, address, bytes, Action::Write)?;
        let changes = self.write(target, value)?;
        self.record(by, target, Atomicity::NOT_ATOMIC, false, Some(changes))
    }
}
