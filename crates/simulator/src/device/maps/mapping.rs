//! One piece of the program's data on a device.

use std::ops::Range;

use super::{
    chunk::{Flags, UNSET},
    shadow::{Shadow, Visit},
};
use crate::{
    device::{
        Addresses, Instruction,
        memory::{Action, Arena, Tenant},
    },
    fault::Outcome,
    protocol::{Clause, Construct, GARBAGE},
};

pub enum Origin {
    Clause(Clause),
    /// A `declare target` variable, with its address on the host.
    Variable(u64),
    /// `omp_target_alloc` and its like.
    Explicit,
    Private,
}

pub struct Mapping {
    pub range: Range<u64>,
    pub tenant: Tenant,
    pub name: Option<String>,
    pub origin: Origin,
    /// The directive that last copied any of it to or from the host.
    pub last_copy: Option<Construct>,
    /// The advice for unset bytes that a copy of the host's has brought.
    pub(super) unset_source: Option<String>,
    shadow: Option<Shadow>,
}

impl Mapping {
    pub fn new(
        range: Range<u64>,
        tenant: Tenant,
        name: Option<String>,
        origin: Origin,
        is_checked: bool,
    ) -> Self {
        let shadow = match origin {
            _ if !is_checked => None,
            Origin::Private => None,
            Origin::Explicit => Some(Shadow::unset(range.clone(), None, 0)),
            Origin::Clause(Clause { host, ref construct, .. }) => {
                Some(Shadow::unset(range.clone(), Some((tenant.process, host)), construct.number))
            }
            Origin::Variable(host) => Some(Shadow::sent(range.clone(), (tenant.process, host))),
        };
        Self { range, tenant, name, origin, last_copy: None, unset_source: None, shadow }
    }

    /// A variable need not start with the same value on both sides.
    pub fn set_host_start(&mut self, bytes: &[u8]) {
        self.shadow.iter_mut().for_each(|shadow| shadow.set_host_bytes(bytes));
    }

    #[inline]
    pub fn holds(&self, address: u64) -> bool {
        self.range.contains(&address)
    }

    /// Where the original of a byte lies.
    pub fn host_address(&self, address: u64) -> Option<u64> {
        let (Origin::Clause(Clause { host, .. }) | Origin::Variable(host)) = self.origin else {
            return None;
        };
        Some(host + (address - self.range.start))
    }

    /// What the host had there when it was last looked at, if that was not what the device had.
    pub fn host_value(&self, address: u64, bytes: u64) -> Option<u64> {
        self.shadow.as_ref()?.host_value(address, bytes)
    }

    /// The flags that any byte of a range has, and those that all have.
    #[inline]
    pub fn flags(&mut self, range: Range<u64>, visit: Visit) -> Outcome<(Flags, Flags)> {
        self.shadow.as_mut().map_or(Ok((0, 0)), |shadow| shadow.flags(range, visit))
    }

    /// Returns whether all lanes access it, and there is nothing more to say.
    #[inline]
    pub fn try_lanes(
        &mut self,
        by: Instruction,
        at: Addresses,
        action: Action,
        visit: Visit,
    ) -> bool {
        self.shadow.as_mut().is_some_and(|shadow| {
            (action == Action::Write || shadow.try_lanes(by, at, false, visit))
                && (action == Action::Read || shadow.try_lanes(by, at, true, visit))
        })
    }

    /// Whether nothing is set in a range, or as near to it as padding can be to its structure.
    pub fn is_unset_around(&mut self, range: Range<u64>, visit: Visit) -> Outcome<bool> {
        const MAX_ALIGNMENT: u64 = 64;
        let around = range.start - MAX_ALIGNMENT..range.end.saturating_add(MAX_ALIGNMENT);
        Ok(self.flags(around, visit)?.1 & UNSET != 0)
    }

    /// A range is about to get values that are not the host's copy.
    #[inline]
    pub fn set(&mut self, range: Range<u64>, visit: Visit) -> Outcome {
        self.shadow.as_mut().map_or(Ok(()), |shadow| shadow.set(range, visit))
    }

    /// Takes back [`Self::set`] for the words of a range that got the fill of fresh memory.
    pub fn unset_garbage(&mut self, range: Range<u64>, arena: &Arena) {
        if self.shadow.is_none() {
            return;
        }
        let end = range.end.min(self.range.end);
        for word in (range.start.next_multiple_of(4)..end.saturating_sub(3)).step_by(4) {
            self.unset_if_garbage(word, arena.read(word, 4) as u32);
        }
    }

    /// Returns whether `value` is that fill.
    pub(super) fn unset_if_garbage(&mut self, word: u64, value: u32) -> bool {
        let is_garbage = value == u32::from_le_bytes([GARBAGE; 4]);
        self.shadow.iter_mut().filter(|_| is_garbage).for_each(|shadow| shadow.unset_word(word));
        is_garbage
    }

    pub(super) fn has_unset(&self, range: Range<u64>) -> bool {
        self.shadow.as_ref().is_some_and(|shadow| shadow.has_unset(range))
    }

    /// A range is about to be copied from or to its original.
    pub fn transfer(&mut self, range: Range<u64>, is_to_device: bool, arena: &Arena) -> Outcome {
        self.shadow.as_mut().map_or(Ok(()), |shadow| shadow.transfer(range, is_to_device, arena))
    }
}
