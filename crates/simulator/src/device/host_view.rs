//! How kernels see memory that the host changes while they run, as it does to answer an RPC.
//!
//! An atomic load keeps seeing the old value until its warp clearly waits for a new one. Then the
//! whole device waits for the host. So the counts of a run do not depend on how quick the host is.

use std::collections::{BTreeSet, HashMap};

use super::memory::{Action, GlobalMemory, Owner};

/// A warp that loads one address this many times in a row waits for it to change.
const POLLS_BEFORE_WAITING: u32 = 4;
/// However it is polled, an old value is not seen more often than this.
const MAX_STALE_READS: u32 = 4096;

#[derive(Default)]
pub struct HostView {
    seen: HashMap<u64, Seen>,
    awaited: Option<u64>,
    /// Addresses that the host left unchanged for a whole wait, and that are not waited for again.
    unanswered: BTreeSet<u64>,
    has_timed_out: bool,
}

struct Seen {
    value: u64,
    bytes: u64,
    reads: u32,
}

impl Seen {
    fn now(memory: &GlobalMemory, address: u64, bytes: u64) -> Self {
        Self { value: memory.arena.read(address, bytes), bytes, reads: 0 }
    }
}

impl HostView {
    /// Notes the host's flags of an RPC client before a kernel calls. A quick host can answer
    /// before the caller's first look, which would then find no old value to see.
    pub fn note_flags(&mut self, memory: &mut GlobalMemory, client: u64) {
        const FLAG_BYTES: u64 = size_of::<u32>() as u64;
        let ports = memory.arena.read(client + abi::rpc::PORT_COUNT as u64, 4);
        let flags = memory.arena.read(client + abi::rpc::HOST_FLAGS as u64, 8);
        // The client stays zero in an image that the host does not serve.
        if ports != 0
            && matches!(memory.find(flags, ports * FLAG_BYTES, Action::Read), Ok(Owner::Pinned))
        {
            for flag in (0..ports).map(|port| flags + port * FLAG_BYTES) {
                self.seen.entry(flag).or_insert_with(|| Seen::now(memory, flag, FLAG_BYTES));
            }
        }
    }

    /// Returns the value, and whether it is news. A warp that seemed stuck may then go on.
    pub fn poll(&mut self, memory: &GlobalMemory, address: u64, bytes: u64) -> (u64, bool) {
        let current = || Seen::now(memory, address, bytes);
        let seen = self.seen.entry(address).or_insert_with(current);
        seen.reads += 1;
        let is_news = (seen.reads > MAX_STALE_READS || seen.bytes != bytes)
            && std::mem::replace(seen, current()).value != seen.value;
        if is_news {
            self.unanswered.remove(&address);
        }
        (seen.value, is_news)
    }

    /// Takes note of a warp's load, given the address that it polled last and how often.
    pub fn note_poll(&mut self, address: u64, polls: &mut (u64, u32)) {
        *polls = (address, if polls.0 == address { polls.1 + 1 } else { 1 });
        if polls.1 >= POLLS_BEFORE_WAITING && !self.unanswered.contains(&address) {
            self.awaited = Some(address);
            *polls = (0, 0);
        }
    }

    pub fn forget(&mut self, address: u64) {
        if !self.seen.is_empty() {
            self.seen.remove(&address);
        }
    }

    pub fn is_awaited(&self) -> bool {
        self.awaited.is_some()
    }

    pub fn is_unanswered(&self) -> bool {
        !self.unanswered.is_empty()
    }

    /// The host sees one call through before it starts the next. So once it has left a warp
    /// waiting, several are calling, and it may itself be waiting for another of them.
    pub fn may_be_busy_elsewhere(&self) -> bool {
        self.has_timed_out
    }

    /// Whether the host has changed what a warp waits for. If so, the device sees it from now on.
    pub fn take_answer(&mut self, memory: &GlobalMemory) -> bool {
        let has_changed = |&address: &u64| {
            let is_same = |seen: &Seen| memory.arena.read(address, seen.bytes) == seen.value;
            !self.seen.get(&address).is_some_and(is_same)
        };
        let answered = match self.awaited {
            Some(address) => Some(address).filter(has_changed),
            None => self.unanswered.iter().copied().find(has_changed),
        };
        let Some(address) = answered else { return false };
        self.seen.remove(&address);
        self.unanswered.remove(&address);
        self.awaited = None;
        true
    }

    pub fn stop_waiting(&mut self) {
        self.unanswered.extend(self.awaited.take());
        self.has_timed_out = true;
    }
}
