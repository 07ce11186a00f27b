//! Finds data races by happens-before: two accesses to the same bytes, one of them a write and one
//! of them not atomic for both threads, that no chain of synchronization orders.

mod clock;
mod shadow;
mod sync;

use std::{collections::BTreeMap, rc::Rc};

use crate::plain::{Atomicity, Ordering, Scope};

use self::shadow::{Record, WORD};
pub use self::{
    shadow::Shadow,
    sync::{Level, WarpClocks, meet},
};
use crate::{
    code::Position,
    fault::{Fault, FaultKind, Site},
    image::Module,
    lanes::{Mask, lanes, low_bits},
    memory::{SHARED_WINDOW, window},
};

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
    module: Rc<Module>,
    kernel: String,
    /// The last ticket that had been given out when it ended.
    ended_at: Option<u64>,
}

struct WarpRecord {
    ticket: u64,
    team: u64,
    index: usize,
}

impl RaceChecker {
    pub fn new(warp_size: usize) -> Self {
        Self { global: Shadow::default(), history: History::default(), warp_size }
    }

    pub fn start_launch(&mut self, ticket: u64, module: Rc<Module>, kernel: &str) {
        let record = LaunchRecord { module, kernel: kernel.to_owned(), ended_at: None };
        self.history.launches.insert(ticket, record);
    }

    pub fn end_launch(&mut self, ticket: u64) {
        let launches = &mut self.history.launches;
        let last = launches.keys().next_back().copied();
        launches.entry(ticket).and_modify(|launch| launch.ended_at = last);
        if launches.values().all(|launch| launch.ended_at.is_some()) {
            *self = Self::new(self.warp_size);
        }
    }

    /// A team's warps must start one after another.
    pub fn start_warp(&mut self, ticket: u64, team: u64, index: usize) -> WarpClocks {
        let serial = self.history.warps.len() as u32;
        self.history.warps.push(WarpRecord { ticket, team, index });
        WarpClocks::new(ticket, serial, serial - index as u32, self.warp_size)
    }

    /// Checks an access to global memory, or to the shared memory that has this shadow. The fault's
    /// text has `{}` where the caller should name the memory.
    pub fn record(
        &mut self,
        shared: Option<&mut Shadow>,
        warp: &mut WarpClocks,
        access: &Access,
    ) -> Result<(), Box<Fault>> {
        let shadow = shared.unwrap_or(&mut self.global);
        let Access { lane, address, atomicity, .. } = *access;
        let is_atomic = atomicity.ordering != Ordering::NotAtomic;
        if is_atomic
            && access.reads
            && let Some(mailbox) = shadow.mailboxes.get(&address)
        {
            warp.read(lane, mailbox, atomicity);
        }
        if access.is_checked {
            self.history.check(shadow, warp, access)?;
        }
        if is_atomic && access.writes {
            let mailbox = shadow.mailboxes.entry(address).or_default();
            // A store starts afresh, where an update passes on what earlier writes released.
            if !access.reads {
                *mailbox = Default::default();
            }
            warp.write(lane, mailbox, atomicity);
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
    ) -> Result<(), Box<Fault>> {
        let Access { lane, address, bytes, atomicity, writes, position, .. } = *access;
        let scope = (atomicity.ordering != Ordering::NotAtomic).then_some(atomicity.scope);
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
        let lane = access.lane;
        let others = if old.warp == warp.serial { old.lanes & !(1 << lane) } else { old.lanes };
        let ticket = self.warps[old.warp as usize].ticket;
        let had_ended = || self.launches[&ticket].ended_at.is_some_and(|last| last < warp.ticket);
        if others == 0 || (ticket != warp.ticket && had_ended()) {
            return 0;
        }
        let known = warp.known(lane).times(old.warp);
        let is_shared = window(access.address) == SHARED_WINDOW;
        let met = if is_shared { warp.met(lane).times(old.warp) } else { known };
        lanes(others).fold(0, |all, at| all | Mask::from(known[at].max(met[at]) < old.time) << at)
    }

    #[cold]
    fn report(&self, old: &Record, new: &Record, lanes: Mask) -> Box<Fault> {
        let WarpRecord { ticket, team, index } = self.warps[old.warp as usize];
        let LaunchRecord { module, kernel, .. } = &self.launches[&ticket];
        let (earlier, later) = (name(old), name(new));
        let detail =
            format!("nothing orders this {later} of {{}} after another thread's {earlier}");
        let mut fault = Fault::new(FaultKind::DataRace, detail);
        let (kernel, trace) = (kernel.clone(), module.code.describe(old.position));
        let activity = format!("the earlier {earlier}");
        fault.sites.push(Site { kernel, team, warp: index, lanes, activity, trace });
        fault
    }
}

fn name(record: &Record) -> String {
    let kind = match record.scope {
        None => "",
        Some(Scope::Thread) => "thread-scope atomic ",
        Some(Scope::Warp) => "warp-scope atomic ",
        Some(Scope::Team) => "team-scope atomic ",
        Some(Scope::Device | Scope::System) => "atomic ",
    };
    format!("{kind}{}", if record.writes { "write" } else { "read" })
}
