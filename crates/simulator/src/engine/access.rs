//! Loads, stores and atomic operations, with their checks.

use crate::plain::{Atomicity, Ordering, Scope};

use super::turn::{Outcome, Turn};
use crate::{
    code::{Address, Slot},
    fault::{Fault, FaultKind},
    lanes::{lanes, low_bits},
    memory::{Action, Owner, PRIVATE_WINDOW, SHARED_WINDOW, window},
    races::Access,
};

const PLAIN: Atomicity = Atomicity { ordering: Ordering::NotAtomic, scope: Scope::Thread };

/// The memory that an address has been found to lie in.
#[derive(Clone, Copy)]
enum Place {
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
    place: Place,
}

impl Turn<'_> {
    #[inline(always)]
    fn target(&mut self, lane: usize, address: u64, bytes: u64, action: Action) -> Outcome<Target> {
        let place = match window(address) {
            SHARED_WINDOW => {
                self.team.memory.check(address as u32, bytes, action).map(|()| Place::Shared)
            }
            PRIVATE_WINDOW => self
                .warp
                .private
                .check(address as u32, bytes, 1 << lane, action)
                .map(|()| Place::Private),
            _ => self.device.memory.find(address, bytes, action).map(Place::Global),
        };
        let place = place.inspect_err(|_| self.culprits = Some(1 << lane))?;
        Ok(Target { lane, address, bytes, place })
    }

    #[inline(always)]
    fn read(&mut self, Target { lane, address, bytes, place }: Target) -> u64 {
        match place {
            Place::Global(_) => self.device.memory.arena.read(address, bytes),
            Place::Shared => self.team.memory.read(address as u32, bytes),
            Place::Private => self.warp.private.read(lane, address as u32, bytes),
        }
    }

    /// Returns whether the write changed memory that other threads can see.
    #[inline(always)]
    fn write(&mut self, target: Target, value: u64) -> Outcome<bool> {
        let Target { lane, address, bytes, place } = target;
        let changes = !matches!(place, Place::Private) && self.read(target) != value;
        match place {
            Place::Private => self.warp.private.write(lane, address as u32, bytes, value),
            Place::Shared => self.team.memory.write(address as u32, bytes, value),
            Place::Global(Owner::Constant) => {
                self.culprits = Some(1 << lane);
                return Err(Fault::new(FaultKind::ConstantWritten, format!("at {address:#x}")));
            }
            Place::Global(owner) => {
                if owner == Owner::Pinned {
                    self.device.host.forget(address);
                }
                self.device.memory.arena.write(address, bytes, value);
            }
        }
        self.note_write(changes);
        Ok(changes)
    }

    pub fn note_write(&mut self, changes: bool) {
        self.device.changes += u64::from(changes);
        self.group.spin.progressed |= changes;
    }

    /// Tells the race checker, if there is one.
    #[inline(always)]
    fn record(
        &mut self,
        target: Target,
        atomicity: Atomicity,
        reads: bool,
        write: Option<bool>,
    ) -> Outcome {
        let (Some(races), Some(clocks)) = (&mut self.device.races, &mut self.warp.clocks) else {
            return Ok(());
        };
        let shadow = match target.place {
            Place::Private | Place::Global(Owner::Constant) => return Ok(()),
            Place::Shared => Some(&mut self.team.shadow),
            Place::Global(_) => None,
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
            position: self.group.position,
            // The host orders some accesses to its memory, unseen.
            is_checked: !matches!(target.place, Place::Global(Owner::Pinned)),
        };
        races.record(shadow, clocks, &access).map_err(|race| self.describe_race(target, race))
    }

    #[cold]
    fn describe_race(&mut self, target: Target, mut fault: Box<Fault>) -> Box<Fault> {
        self.culprits = Some(1 << target.lane);
        let place = match target.place {
            Place::Shared => {
                format!("shared memory at {}", self.team.memory.describe(target.address as u32))
            }
            _ => format!("global memory at {}", self.device.memory.describe(target.address)),
        };
        fault.detail = fault.detail.replace("{}", &place);
        fault
    }

    /// Counts an instruction for the kind of memory that its first lane uses.
    #[inline]
    fn count(&mut self, at: Address, atomicity: Atomicity, counted: bool) {
        let (counted, first) = (u64::from(counted), at.flat(self.first(at.pointer)));
        let statistics = &mut self.launch.statistics;
        statistics.atomics += counted & u64::from(atomicity.ordering != Ordering::NotAtomic);
        *match window(first) {
            SHARED_WINDOW => &mut statistics.shared_accesses,
            PRIVATE_WINDOW => &mut statistics.private_accesses,
            _ => &mut statistics.global_accesses,
        } += counted;
    }

    pub fn load(&mut self, to: Slot, at: Address, atomicity: Atomicity, counted: bool) -> Outcome {
        self.count(at, atomicity, counted);
        let (to, pointers, mask, bits) =
            (self.row(to), self.row(at.pointer), self.group.mask, low_bits(at.bits));
        let is_atomic = atomicity.ordering != Ordering::NotAtomic;
        if !is_atomic && self.load_in_bulk(to, at) {
            return Ok(());
        }
        self.group.spin.polled |= is_atomic;
        let mut polled = None;
        for lane in lanes(mask) {
            let target =
                self.target(lane, at.flat(pointers[lane].get()), at.bytes(), Action::Read)?;
            let value = match target.place {
                Place::Global(Owner::Pinned) if is_atomic => {
                    polled = Some(target.address);
                    self.device.host.poll(&self.device.memory, target.address, target.bytes)
                }
                _ => self.read(target),
            };
            to[lane].set(value & bits);
            self.record(target, atomicity, true, None)?;
        }
        if let Some(address) = polled {
            self.device.host.note_poll(address, &mut self.warp.host_polls);
        }
        Ok(())
    }

    pub fn store(
        &mut self,
        from: Slot,
        at: Address,
        atomicity: Atomicity,
        counted: bool,
    ) -> Outcome {
        self.count(at, atomicity, counted);
        let (from, pointers, mask) = (self.row(from), self.row(at.pointer), self.group.mask);
        if self.store_in_bulk(from, at) {
            return Ok(());
        }
        for lane in lanes(mask) {
            let target =
                self.target(lane, at.flat(pointers[lane].get()), at.bytes(), Action::Write)?;
            let changes = self.write(target, from[lane].get())?;
            self.record(target, atomicity, false, Some(changes))?;
        }
        Ok(())
    }

    /// An atomic update, lane after lane. Where `new_value` gives none, it is a read with `failure`.
    pub fn update(
        &mut self,
        at: Address,
        atomicity: Atomicity,
        failure: Ordering,
        counted: bool,
        new_value: impl Fn(usize, u64) -> Option<u64>,
    ) -> Outcome {
        self.count(at, atomicity, counted);
        self.group.spin.polled = true;
        let pointers = self.row(at.pointer);
        for lane in lanes(self.group.mask) {
            let target =
                self.target(lane, at.flat(pointers[lane].get()), at.bytes(), Action::Update)?;
            match new_value(lane, self.read(target)) {
                Some(value) => {
                    let changes = self.write(target, value)?;
                    self.record(target, atomicity, true, Some(changes))?;
                }
                None => {
                    self.record(target, Atomicity { ordering: failure, ..atomicity }, true, None)?
                }
            }
        }
        Ok(())
    }

    /// A plain read by one lane.
    pub fn peek(&mut self, lane: usize, address: u64, bytes: u64) -> Outcome<u64> {
        let target = self.target(lane, address, bytes, Action::Read)?;
        self.record(target, PLAIN, true, None)?;
        Ok(self.read(target))
    }

    fn poke(&mut self, lane: usize, address: u64, bytes: u64, value: u64) -> Outcome {
        let target = self.target(lane, address, bytes, Action::Write)?;
        let changes = self.write(target, value)?;
        self.record(target, PLAIN, false, Some(changes))
    }

    pub fn copy_memory(
        &mut self,
        to: Address,
        from: Address,
        bytes: Slot,
        counted: bool,
    ) -> Outcome {
        self.count(from, PLAIN, counted);
        self.count(to, PLAIN, counted);
        let mut words = Vec::new();
        for lane in lanes(self.group.mask) {
            let [to, from] = [to, from].map(|at| at.flat(self.row(at.pointer)[lane].get()));
            let bytes = self.row(bytes)[lane].get();
            // All is read before any is written, as the ranges may overlap.
            for (offset, size) in pieces(bytes) {
                words.push(self.peek(lane, from.wrapping_add(offset), size)?);
            }
            for ((offset, size), word) in pieces(bytes).zip(words.drain(..)) {
                self.poke(lane, to.wrapping_add(offset), size, word)?;
            }
        }
        Ok(())
    }

    pub fn fill_memory(&mut self, to: Address, value: Slot, bytes: Slot, counted: bool) -> Outcome {
        self.count(to, PLAIN, counted);
        for lane in lanes(self.group.mask) {
            let start = to.flat(self.row(to.pointer)[lane].get());
            let word = u64::from_le_bytes([self.row(value)[lane].get() as u8; 8]);
            for (offset, size) in pieces(self.row(bytes)[lane].get()) {
                self.poke(
                    lane,
                    start.wrapping_add(offset),
                    size,
                    word & low_bits(size as u32 * 8),
                )?;
            }
        }
        Ok(())
    }
}

/// The offset and the size of each word of a range.
fn pieces(bytes: u64) -> impl Iterator<Item = (u64, u64)> {
    (0..bytes).step_by(8).map(move |offset| (offset, (bytes - offset).min(8)))
}
