//! The figures of a run that `compare` knows.

use statistics::{KernelStatistics, Statistics};

use crate::names::kernel_origin;

/// A kernel, or the whole run.
pub(crate) struct Figures {
    /// What stays the same when a kernel moves to another line.
    pub group: String,
    pub name: String,
    pub values: Vec<(&'static str, f64)>,
}

pub(crate) fn of(run: &Statistics) -> Vec<Figures> {
    let architecture = &run.architecture;
    let mut kernels = Vec::from_iter(run.kernels.iter().map(|it| (kernel_origin(&it.name), it)));
    kernels.sort_by(|(a, _), (b, _)| a.cmp(b));
    let kernels = kernels.into_iter().map(|((function, line), kernel)| {
        let group = format!("{architecture} {function}");
        let name = line.map_or(group.clone(), |line| format!("{group}:{line}"));
        Figures { group, name, values: of_kernel(kernel, run.warp_size) }
    });
    let traffic = run.traffic.iter().map(|traffic| {
        let unchanged = traffic.transfers.iter().map(|it| it.unchanged_bytes as f64).sum();
        let name = format!("{architecture} transfers");
        let values = vec![
            ("bytes_to_device", traffic.bytes_to_device as f64),
            ("bytes_from_device", traffic.bytes_from_device as f64),
            ("unchanged_bytes", unchanged),
        ];
        Figures { group: name.clone(), name, values }
    });
    kernels.chain(traffic).collect()
}

fn of_kernel(kernel: &KernelStatistics, warp_size: u32) -> Vec<(&'static str, f64)> {
    let mut counts = vec![
        ("launches", kernel.launches),
        ("warp_instructions", kernel.warp_instructions),
        ("barriers", kernel.barriers),
        ("shuffles", kernel.shuffles),
        ("atomics", kernel.atomics),
        ("fences", kernel.fences),
        ("global_accesses", kernel.global_accesses),
        ("shared_accesses", kernel.shared_accesses),
        ("private_accesses", kernel.private_accesses),
    ];
    counts.extend(kernel.machine.map(|machine| ("spills", machine.spills)));
    let costs = kernel.profile.as_ref().map(|profile| profile.costs);
    counts.extend(costs.into_iter().flat_map(|costs| {
        [
            ("runtime_instructions", costs.runtime_instructions),
            ("float_operations", costs.float_operations),
            ("global_requests", costs.global_requests),
            ("global_sectors", costs.global_sectors),
            ("bank_conflicts", costs.bank_conflicts),
        ]
    }));
    let slots = kernel.warp_instructions as f64 * f64::from(warp_size);
    let lanes = costs.filter(|_| slots > 0.0).map(|costs| costs.lane_instructions as f64 / slots);
    let percent = lanes.map(|share| ("active_lanes", (share * 1000.0).round() / 10.0));
    counts.into_iter().map(|(name, count)| (name, count as f64)).chain(percent).collect()
}
