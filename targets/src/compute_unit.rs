//! The capacity of each architecture's compute unit, from `occupancy.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

/// What one AMD CU or WGP, or one NVIDIA SM, holds. `occupancy.toml` explains the fields.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct ComputeUnit {
    pub architectures: Vec<String>,
    pub warp_size: u64,
    pub simds: u64,
    pub warps: u64,
    pub registers: u64,
    pub register_step: u64,
    pub scalar_registers: Option<u64>,
    pub shared_bytes: u64,
    pub shared_step: u64,
    #[serde(default)]
    pub reserved_bytes: u64,
    #[serde(default)]
    pub reserved_in_image: bool,
    pub teams: u64,
    pub barriers: Option<u64>,
}

impl ComputeUnit {
    pub fn all() -> &'static [Self] {
        #[derive(Deserialize)]
        struct File {
            unit: Vec<ComputeUnit>,
        }
        static FILE: LazyLock<File> = LazyLock::new(|| {
            toml::from_str(include_str!("../occupancy.toml")).expect("occupancy.toml is valid")
        });
        &FILE.unit
    }

    pub fn of(architecture: &str) -> Option<&'static Self> {
        Self::all().iter().find(|unit| unit.architectures.iter().any(|name| name == architecture))
    }
}
