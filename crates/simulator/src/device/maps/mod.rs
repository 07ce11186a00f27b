//! The program's data on the device: where each part came from, and, for `--check-maps`, which of
//! its bytes are set and which the host has changed since.

mod advice;
mod carried;
mod chunk;
mod mapping;
mod shadow;

use std::collections::BTreeMap;

use self::carried::{Fetch, HostAddress};
pub use self::{
    chunk::{Flags, STALE, UNSET},
    mapping::{Mapping, Origin},
    shadow::Visit,
};
use super::memory::{Arena, FUNCTION_WINDOW, is_in_arena, window};

#[derive(Default)]
pub struct Maps {
    /// In order of address, with a gap where one was freed.
    all: Vec<(u64, Option<Box<Mapping>>)>,
    last: usize,
    unset_fetches: BTreeMap<HostAddress, Fetch>,
}

impl Maps {
    /// `allocation` is where the memory starts that holds it.
    pub fn add(&mut self, allocation: u64, mapping: Mapping) {
        let at = self.all.partition_point(|(start, _)| *start < allocation);
        self.all.insert(at, (allocation, Some(Box::new(mapping))));
    }

    pub fn remove(&mut self, allocation: u64) {
        if let Ok(at) = self.all.binary_search_by_key(&allocation, |(start, _)| *start) {
            self.all[at].1 = None;
        }
    }

    fn index(&self, address: u64) -> Option<usize> {
        let holds = |&at: &usize| self.all[at].1.as_ref().is_some_and(|it| it.holds(address));
        (Some(self.last).filter(|&at| at < self.all.len()).filter(holds)).or_else(|| {
            self.all.partition_point(|(start, _)| *start <= address).checked_sub(1).filter(holds)
        })
    }

    pub fn at(&self, address: u64) -> Option<&Mapping> {
        self.all[self.index(address)?].1.as_deref()
    }

    #[inline]
    pub fn at_mut(&mut self, address: u64) -> Option<&mut Mapping> {
        self.last = self.index(address)?;
        self.all[self.last].1.as_deref_mut()
    }

    fn live(&self) -> impl Iterator<Item = &Mapping> {
        self.all.iter().filter_map(|(_, mapping)| mapping.as_deref())
    }

    /// Whether a byte that the host has changed says something else there than on the device.
    pub fn differs(&self, address: u64, arena: &Arena) -> bool {
        let Some(mapping) = self.at(address) else { return false };
        if mapping.host_value(address, 1).is_none_or(|value| value == arena.read(address, 1)) {
            return false;
        }
        // A pointer is right if it points to the device's copy of what the host's points to.
        let word = address / 8 * 8;
        let Some(on_host) = mapping.host_value(word, 8) else { return true };
        match arena.read(word, 8) {
            pointer if is_in_arena(pointer) => {
                let pointee = self.at(pointer).and_then(|it| it.host_address(pointer));
                pointee.is_some_and(|pointee| pointee != on_host)
            }
            other => window(other) != FUNCTION_WINDOW,
        }
    }
}
