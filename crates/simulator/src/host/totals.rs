//! What has run so far.

use std::collections::BTreeMap;

use statistics::{KernelStatistics, Statistics};
use targets::Arch;

use super::requests::Context;
use crate::{device::Device, meter::Meter, options::Options};

pub struct Totals {
    arch: Arch,
    meter: Meter,
    /// These count the launches that have ended.
    kernels: BTreeMap<String, KernelStatistics>,
    launches: u64,
    warp_instructions: u64,
}

impl Totals {
    pub fn new(options: &Options) -> Self {
        let (arch, meter) = (options.arch, options.meter.clone());
        Self { arch, meter, kernels: BTreeMap::new(), launches: 0, warp_instructions: 0 }
    }

    pub fn add(&mut self, launch: KernelStatistics) {
        self.launches += 1;
        self.warp_instructions += launch.warp_instructions;
        self.kernels.entry(launch.name.clone()).or_default().add(launch);
    }

    /// Brings the meter up to date.
    pub fn show(&self, device: &Device) {
        let oldest = device.launches().next();
        let running: u64 = device.launches().map(|it| it.statistics.warp_instructions).sum();
        self.meter.update(|activity| {
            let kernel = oldest.map(|launch| launch.request.kernel.name.as_str());
            if activity.kernel.as_deref() != kernel {
                activity.kernel = kernel.map(Into::into);
            }
            activity.ended_teams = oldest.map_or(0, |it| it.started_teams - it.running_teams);
            activity.teams = oldest.map_or(0, |launch| launch.teams());
            activity.launches = self.launches + device.launches().count() as u64;
            activity.warp_instructions = self.warp_instructions + running;
        });
    }

    pub fn statistics(&self, context: &Context) -> Statistics {
        let mut profiles = context.device.profiles();
        let with_profile = |kernel: &KernelStatistics| KernelStatistics {
            profile: profiles.remove(kernel.name.as_str()),
            ..kernel.clone()
        };
        Statistics {
            version: Statistics::VERSION,
            architecture: self.arch.to_string(),
            warp_size: self.arch.wave_size,
            traffic: context.traffic(),
            kernels: self.kernels.values().map(with_profile).collect(),
        }
    }
}
