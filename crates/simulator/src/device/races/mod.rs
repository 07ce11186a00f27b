//! Finds data races by happens-before: two accesses to the same bytes, one of them a write and one
//! of them not atomic for both threads, that no chain of synchronization orders.

mod clock;
mod report;
mod shadow;
mod sync;
mod unmarked;

use std::{collections::BTreeMap, rc::Rc};

use self::shadow::{Record, WORD};

pub use self::{
    report::Race,
    shadow::Shadow,
    sync::{Level, WarpClocks, WaveRules, barrier},
};
use super::{
    atomicity::{Atomicity, Scope},
    kernel::Kernel,
    memory::{SHARED_WINDOW, window},
    source::Position,
};
use crate::lanes::{Mask, lanes, low_bits};

/// One lane's access.
pub struct Access {
    pub lane: usize,
    pub address: u64,
    pub bytes: u64,
    pub atomicity: Atomicity,
    pub reads: bool,
    pub writes: bool,
    /// Whether it wrote a value that was not there already.
    pub changes: bool,
    pub position: Position,
    /// If not, it only synchronizes.
    pub is_checked: bool,
}

pub struct RaceChecker {
    global: Shadow,
    history: History,
    warp_size: usize,
}

/// The launches and the warps since the device was last idle.
#[derive(Default)]
struct History {
    launches: BTreeMap<u64, LaunchRecord>,
    warps: Vec<WarpRecord>,
}

struct LaunchRecord {
    kernel: Rc<Kernel>,
    /// The id of the latest launch when it ended.
    ended_at: Option<u64>,
}

struct WarpRecord {
    launch_id: u64,
    team: u64,
    index: usize,
}

impl RaceChecker {
    pub fn new(warp_size: usize) -> Self {
        Self { global: Shadow::default(), history: History::default(), warp_size }
    }

    pub fn start_launch(&mut self, launch_id: u64, kernel: Rc<Kernel>) {
        let record = LaunchRecord { kernel, ended_at: None };
        self.history.launches.insert(launch_id, record);
    }

    pub fn end_launch(&mut self, launch_id: u64) {
        let launches = &mut self.history.launches;
        let last = launches.keys().next_back().copied();
        launches.entry(launch_id).and_modify(|launch| launch.ended_at = last);
        if launches.values().all(|launch| launch.ended_at.is_some()) {
            *self = Self::new(self.warp_size);
        }
    }

    /// A team's warps must start one after another.
    pub fn start_warp(&mut self, launch_id: u64, team: u64, index: usize) -> WarpClocks {
        let serial = self.history.warps.len() as u32;
        self.history.warps.push(WarpRecord { launch_id, team, index });
        WarpClocks::new(launch_id, serial, serial - index as u32, self.warp_size)
    }

    /// Checks an access to global memory, or to the shared memory that has this shadow.
    pub fn record(
        &mut self,
        shared: Option<&mut Shadow>,
        warp: &mut WarpClocks,
        access: &Access,
    ) -> Result<(), Box<Race>> {
        let shadow = shared.unwrap_or(&mut self.global);
        let atomicity =
            warp.wave.map_or(access.atomicity, |it| unmarked::atomicity(it, shadow, access));
        let access = &Access { atomicity, ..*access };
        let (lane, address) = (warp.thread_of(access.lane), access.address);
        let is_atomic = atomicity.is_atomic();
        if is_atomic
            && access.reads
            && let Some(sequence) = shadow.release_sequences.get(&address)
        {
            warp.read(lane, sequence, atomicity);
        }
        if access.is_checked {
            self.history.check(shadow, warp, access)?;
        }
        if is_atomic && access.writes {
            let sequence = shadow.release_sequences.entry(address).or_default();
            // A store starts afresh, where an update passes on what earlier writes released.
            if !access.reads {
                *sequence = Default::default();
            }
            warp.write(lane, sequence, atomicity);
        }
        Ok(())
    }
}

impl History {
    fn check(
        &self,
        shadow: &mut Shadow,
        warp: &WarpClocks,
        access: &Access,
    ) -> Result<(), Box<Race>> {
        let Access { lane, address, bytes, atomicity, writes, position, .. } = *access;
        let scope = atomicity.is_atomic().then_some(atomicity.scope);
        let mut touched = low_bits(bytes as u32) << (address % WORD);
        for word in address / WORD..(address + bytes).div_ceil(WORD) {
            let bytes = (touched & low_bits(WORD as u32)) as u8;
            touched >>= WORD;
            let (lanes, time) = (1 << lane, warp.time);
            let mut new = Record {
                lanes,
                warp: warp.serial,
                time,
                position,
                bytes,
                writes,
                scope,
                is_repeat: false,
            };
            let records = shadow.word(word);
            for old in records.iter().filter(|old| old.bytes & bytes != 0) {
                let unordered = if self.conflict(old, &new, warp) {
                    self.unordered(old, warp, access)
                } else {
                    0
                };
                if unordered == 0 {
                    continue;
                } else if old.is_plain_write() && new.is_plain_write() && !access.changes {
                    new.is_repeat = true;
                } else if !old.is_repeat || access.changes {
                    return Err(self.report(old, &new, unordered));
                }
            }
            shadow::remember(records, new);
        }
        Ok(())
    }

    fn conflict(&self, old: &Record, new: &Record, warp: &WarpClocks) -> bool {
        let narrower = old.scope.min(new.scope);
        let team = || old.warp - self.warps[old.warp as usize].index as u32;
        (old.writes || new.writes)
            && match narrower {
                None | Some(Scope::Thread) => true,
                Some(Scope::Warp) => old.warp != warp.serial,
                Some(Scope::Team) => team() != warp.team,
                Some(Scope::Device | Scope::System) => false,
            }
    }

    /// The lanes of an earlier access that do not happen before what a lane does now.
    fn unordered(&self, old: &Record, warp: &WarpClocks, access: &Access) -> Mask {
        let lane = warp.thread_of(access.lane);
        let own = if warp.wave.is_some() { Mask::MAX } else { 1 << lane };
        let others = if old.warp == warp.serial { old.lanes & !own } else { old.lanes };
        let launch_id = self.warps[old.warp as usize].launch_id;
        let had_ended =
            || self.launches[&launch_id].ended_at.is_some_and(|last| last < warp.launch_id);
        if others == 0 || (launch_id != warp.launch_id && had_ended()) {
            return 0;
        }
        let known = warp.known(lane).times(old.warp);
        let is_shared = window(access.address) == SHARED_WINDOW;
        let shared = if is_shared { warp.known_for_shared(lane).times(old.warp) } else { known };
        let is_unknown = |thread: usize| known[thread].max(shared[thread]) < old.time;
        lanes(others).fold(0, |all, at| all | Mask::from(is_unknown(warp.thread_of(at))) << at)
    }

    #[cold]
    fn report(&self, old: &Record, new: &Record, lanes: Mask) -> Box<Race> {
        let WarpRecord { launch_id, team, index } = self.warps[old.warp as usize];
        let kernel = self.launches[&launch_id].kernel.clone();
        Box::new(Race { earlier: Record { lanes, ..*old }, later: *new, kernel, team, warp: index })
    }
}
