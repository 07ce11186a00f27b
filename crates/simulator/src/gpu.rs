//! The size of the simulated GPU, from which libomptarget chooses a launch's shape.

use targets::{Arch, Family};

#[derive(Clone, Copy)]
pub struct Gpu {
    pub compute_units: u64,
    pub threads_per_unit: u64,
}

impl Gpu {
    /// An H100, an MI210 or a Radeon RX 7900 XTX.
    pub fn like(arch: Arch) -> Self {
        match (arch.family, arch.wave_size) {
            (Family::Nvptx, _) => Self { compute_units: 132, threads_per_unit: 2048 },
            (Family::Amdgpu, 64) => Self { compute_units: 104, threads_per_unit: 2048 },
            (Family::Amdgpu, _) => Self { compute_units: 96, threads_per_unit: 1024 },
        }
    }

    /// The most teams that it can run at once.
    pub fn resident_teams(self, threads: u32) -> u64 {
        self.compute_units * (self.threads_per_unit / u64::from(threads)).min(32)
    }
}
