//! What the host may ask of the device, besides a launch.

use std::{collections::BTreeMap, mem, time::Duration};

use statistics::Profile;

use super::{Device, Ending};
use crate::device::{
    heap_use::HeapShortfall,
    host_view::HostView,
    launch::Launch,
    maps::Maps,
    memory::GlobalMemory,
    profile::{KernelProfile, summarize},
};

impl Device {
    pub fn is_idle(&self) -> bool {
        self.launches.is_empty()
    }

    /// Those under way, the oldest first.
    pub fn launches(&self) -> impl Iterator<Item = &Launch> {
        self.launches.values().map(|(launch, _)| launch)
    }

    pub fn memory(&mut self) -> &mut GlobalMemory {
        &mut self.state.memory
    }

    pub fn maps(&mut self) -> (&mut Maps, &mut GlobalMemory) {
        (&mut self.state.maps, &mut self.state.memory)
    }

    pub fn host(&mut self) -> &mut HostView {
        &mut self.state.host
    }

    /// The launch that has just begun may call the host through the RPC client at this address.
    pub fn expect_calls(&mut self, client: u64) {
        self.state.host.note_flags(&mut self.state.memory, client);
    }

    pub fn heap_shortfalls(&self) -> Vec<HeapShortfall> {
        self.heap_shortfalls.values().cloned().collect()
    }

    /// By the kernels' names.
    pub fn profiles(&self) -> BTreeMap<&str, Profile> {
        let mut parts = BTreeMap::<&str, Vec<&KernelProfile>>::new();
        for profile in self.profiles.iter().flatten() {
            parts.entry(&profile.kernel.name).or_default().push(profile);
        }
        parts.into_iter().map(|(name, parts)| (name, summarize(&parts))).collect()
    }

    /// Moves the clock that kernels read.
    pub fn pass_time(&mut self, time: Duration) {
        self.state.waited += time.as_nanos() as u64;
    }

    /// Gives up the launches that are under way, and completes the profiles.
    pub fn abandon(&mut self) -> Vec<Ending> {
        self.profiles.iter_mut().flatten().for_each(|profile| profile.close(&self.state.memory));
        mem::take(&mut self.launches).into_values().map(|(launch, _)| launch.into()).collect()
    }

    /// Whether a kernel may be waiting for the host to change its own memory.
    pub fn polls_unified_memory(&self) -> bool {
        self.state.unified.is_polled()
    }

    /// Whether the host has changed what a warp waits for.
    pub fn take_host_answer(&mut self) -> bool {
        // An exchange that fails does so again at the next access, which reports it.
        let has_answered = self.state.host.take_answer(&self.state.memory)
            | self.state.unified.exchange().unwrap_or(true);
        self.state.changes += u64::from(has_answered);
        has_answered
    }
}
