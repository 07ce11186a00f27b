//! What the device keeps for all warps, for each team and for each warp.

use std::io;

use targets::Capabilities;

use super::{
    heap_use::WarpHeap,
    host_view::HostView,
    livelock::{Period, Watch},
    maps::Maps,
    memory::{GlobalMemory, PrivateMemory, SharedMemory, UnifiedMemory},
    races::{RaceChecker, Shadow, WarpClocks},
};
use crate::options::Options;

pub struct DeviceState {
    pub memory: GlobalMemory,
    pub unified: UnifiedMemory,
    pub maps: Maps,
    pub checks_maps: bool,
    pub host: HostView,
    pub capabilities: &'static Capabilities,
    pub warp_size: usize,
    /// Whether a warp's lanes cannot run while others of it wait or spin.
    pub lockstep: bool,
    pub clock: u64,
    /// The real time, in nanoseconds, that warps have spent waiting for a host that does not answer.
    pub waited: u64,
    /// Goes up whenever something happens that could end a spin.
    pub changes: u64,
    pub watch: Option<Period>,
    pub races: Option<RaceChecker>,
}

impl DeviceState {
    pub fn new(options: &Options) -> io::Result<Self> {
        let Options { arch, check_races, check_maps, .. } = *options;
        let warp_size = arch.wave_size as usize;
        Ok(Self {
            memory: GlobalMemory::new()?,
            unified: UnifiedMemory::default(),
            maps: Maps::default(),
            checks_maps: check_maps,
            host: HostView::default(),
            capabilities: arch.capabilities(),
            warp_size,
            lockstep: arch.runs_in_lockstep(),
            clock: 0,
            waited: 0,
            changes: 0,
            watch: None,
            races: check_races.then(|| RaceChecker::new(warp_size)),
        })
    }
}

pub struct TeamContext {
    /// Its number in its launch.
    pub index: u64,
    pub memory: SharedMemory,
    pub shadow: Shadow,
}

pub struct WarpContext {
    /// Its number in its team.
    pub index: usize,
    pub private: PrivateMemory,
    /// The address in host memory that it polled last, and how many times in a row.
    pub host_polls: (u64, u32),
    pub watch: Watch,
    pub heap: WarpHeap,
    pub clocks: Option<WarpClocks>,
    pub has_copied_unset: bool,
}
