//! Loads, stores and atomic operations, with their checks.

use super::{
    atomicity::{Atomicity, Ordering},
    memory::{Action, Owner, PRIVATE_WINDOW, SHARED_WINDOW, window},
    operands::{Addresses, Instruction},
    races::{Access, Race},
    turn::Turn,
};
use crate::{
    fault::{Fault, FaultKind, Outcome},
    lanes::{Row, lanes, low_bits},
};

/// The memory that an address has been found to lie in.
#[derive(Clone, Copy)]
enum Space {
    Global(Owner),
    Shared,
    Private,
}

/// One lane's access to up to eight bytes.
#[derive(Clone, Copy)]
struct Target {
    lane: usize,
    address: u64,
    bytes: u64,
    space: Space,
}

impl Turn<'_> {
    #[inline(always)]
    fn target(&mut self, lane: usize, address: u64, bytes: u64, action: Action) -> Outcome<Target> {
        let space = match window(address) {
            SHARED_WINDOW => {
                self.team.memory.check(address as u32, bytes, action).map(|()| Space::Shared)
            }
            PRIVATE_WINDOW => self
                .warp
                .private
                .check(address as u32, bytes, 1 << lane, action)
                .map(|()| Space::Private),
            _ => self.device.memory.find(address, bytes, action).map(Space::Global),
        };
        let space = space.inspect_err(|_| self.blame(1 << lane))?;
        Ok(Target { lane, address, bytes, space })
    }

    #[inline(always)]
    fn read(&mut self, Target { lane, address, bytes, space }: Target) -> u64 {
        match space {
            Space::Global(_) => self.device.memory.arena.read(address, bytes),
            Space::Shared => self.team.memory.read(address as u32, bytes),
            Space::Private => self.warp.private.read(lane, address as u32, bytes),
        }
    }

    /// Returns whether the write changed memory that other threads can see.
    #[inline(always)]
    fn write(&mut self, target: Target, value: u64) -> Outcome<bool> {
        let Target { lane, address, bytes, space } = target;
        let changes = !matches!(space, Space::Private) && self.read(target) != value;
        match space {
            Space::Private => self.warp.private.write(lane, address as u32, bytes, value),
            Space::Shared => self.team.memory.write(address as u32, bytes, value),
            Space::Global(Owner::Constant) => {
                self.blame(1 << lane);
                return Err(Fault::new(FaultKind::ConstantWritten, format!("at {address:#x}")));
            }
            Space::Global(owner) => {
                if owner == Owner::Pinned {
                    self.device.host.forget(address);
                }
                self.device.memory.arena.write(address, bytes, value);
            }
        }
        self.device.changes += u64::from(changes);
        Ok(changes)
    }

    /// Tells the race checker, if there is one.
    #[inline(always)]
    fn record(
        &mut self,
        by: Instruction,
        target: Target,
        atomicity: Atomicity,
        reads: bool,
        write: Option<bool>,
    ) -> Outcome {
        let (Some(races), Some(clocks)) = (&mut self.device.races, &mut self.warp.clocks) else {
            return Ok(());
        };
        let shadow = match target.space {
            Space::Private | Space::Global(Owner::Constant) => return Ok(()),
            Space::Shared => Some(&mut self.team.shadow),
            Space::Global(_) => None,
        };
        let Target { lane, address, bytes, .. } = target;
        let access = Access {
            lane,
            address,
            bytes,
            atomicity,
            reads,
            writes: write.is_some(),
            changes: write == Some(true),
            position: by.position,
            // The host orders some accesses to its memory, unseen.
            is_checked: !matches!(target.space, Space::Global(Owner::Pinned)),
        };
        races.record(shadow, clocks, &access).map_err(|race| self.describe_race(target, &race))
    }

    #[cold]
    fn describe_race(&mut self, target: Target, race: &Race) -> Box<Fault> {
        self.blame(1 << target.lane);
        race.fault(&match target.space {
            Space::Shared => {
                format!("shared memory at {}", self.team.memory.describe(target.address as u32))
            }
            _ => format!("global memory at {}", self.device.memory.describe(target.address)),
        })
    }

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
        if !atomicity.is_atomic() && self.load_in_bulk(by, to, at) {
            return Ok(());
        }
        let mut polled = None;
        for lane in lanes(by.mask) {
            let target = self.target(lane, at.flat(lane), at.bytes(), Action::Read)?;
            let value = match target.space {
                Space::Global(Owner::Pinned) if atomicity.is_atomic() => {
                    polled = Some(target.address);
                    self.device.host.poll(&self.device.memory, target.address, target.bytes)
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
        if self.store_in_bulk(by, from, at) {
            return Ok(());
        }
        for lane in lanes(by.mask) {
            let target = self.target(lane, at.flat(lane), at.bytes(), Action::Write)?;
            let changes = self.write(target, from[lane].get())?;
            self.record(by, target, atomicity, false, Some(changes))?;
        }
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
        for lane in lanes(by.mask) {
            let target = self.target(lane, at.flat(lane), at.bytes(), Action::Update)?;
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
