//! What the program has registered with libomptarget, and which host memory has a device copy.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Mutex, MutexGuard},
};

use crate::protocol::Variable;

pub struct Registry {
    /// Whether the program's calls come through this library at all.
    pub is_preloaded: bool,
    pub is_unified: bool,
    /// Kernels and `declare target` variables, by their addresses on the host.
    pub kernels: BTreeMap<u64, String>,
    pub variables: BTreeMap<u64, Variable>,
    /// By device and start: the end of each mapped range, and the address of its allocation.
    mapped: BTreeMap<(u32, u64), (u64, u64)>,
    allocations: BTreeMap<u64, (u32, u64)>,
}

pub fn lock() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
        is_preloaded: false,
        is_unified: false,
        kernels: BTreeMap::new(),
        variables: BTreeMap::new(),
        mapped: BTreeMap::new(),
        allocations: BTreeMap::new(),
    });
    REGISTRY.lock().unwrap()
}

impl Registry {
    pub fn variables(&self) -> Option<Vec<Variable>> {
        self.is_preloaded.then(|| self.variables.values().cloned().collect())
    }

    pub fn add_mapping(&mut self, device: u32, host: Range<u64>, allocation: u64) {
        self.associate(device, host.clone(), allocation);
        self.allocations.insert(allocation, (device, host.start));
    }

    pub fn remove_mapping(&mut self, allocation: u64) {
        if let Some(key) = self.allocations.remove(&allocation)
            && self.mapped.get(&key).is_some_and(|&(_, its)| its == allocation)
        {
            self.mapped.remove(&key);
        }
    }

    /// Takes note of a device copy that lasts until [`Self::disassociate`].
    pub fn associate(&mut self, device: u32, host: Range<u64>, address: u64) {
        self.mapped.insert((device, host.start), (host.end, address));
    }

    pub fn disassociate(&mut self, device: u32, host: u64) {
        self.mapped.remove(&(device, host));
    }

    /// Whether any part of a range has a copy on a device, so that a clause allocates none.
    pub fn is_present(&self, device: u32, host: Range<u64>) -> bool {
        let mapping = self.mapped.range((device, 0)..(device, host.end)).next_back();
        let variable = self.variables.range(..host.end).next_back();
        mapping.is_some_and(|(_, &(end, _))| end > host.start)
            || variable.is_some_and(|(start, it)| start + it.bytes > host.start)
    }
}
