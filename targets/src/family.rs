//! A family of GPUs, which one build of the runtime serves.

use std::{collections::BTreeMap, fmt, sync::LazyLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Amdgpu,
    Nvptx,
}

/// A family of GPUs, as LLVM knows it.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Description {
    /// The version of this format.
    pub version: u32,
    pub name: Family,
    pub triple: String,
    /// LLVM's data layout, which has to be the one that clang uses.
    pub data_layout: String,
    /// The target features that the runtime is optimized with.
    pub features: String,
    /// The processor that rustc is told to compile for.
    pub rustc_cpu: String,
    pub architectures: Vec<ArchGroup>,
    /// Older names of architectures.
    #[serde(default)]
    pub aliases: BTreeMap<String, String>,
}

/// Architectures that share a wave size.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct ArchGroup {
    /// The lanes of a wave (a warp), unless a kernel asks for another number.
    pub wave_size: u32,
    pub names: Vec<String>,
}

impl Family {
    pub const ALL: [Self; 2] = [Self::Amdgpu, Self::Nvptx];

    pub fn description(self) -> &'static Description {
        static DESCRIPTIONS: LazyLock<[Description; 2]> = LazyLock::new(|| {
            [include_str!("../amdgpu.toml"), include_str!("../nvptx.toml")].map(|text| {
                toml::from_str(text).unwrap_or_else(|error| panic!("a file of targets/: {error}"))
            })
        });
        &DESCRIPTIONS[self as usize]
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Amdgpu => "amdgpu",
            Self::Nvptx => "nvptx",
        }
    }

    pub fn triple(self) -> &'static str {
        &self.description().triple
    }

    /// The family whose instruction set a triple starts with.
    pub fn of_triple(triple: &str) -> Option<Self> {
        let instruction_set = triple.split('-').next();
        Self::ALL.into_iter().find(|family| family.triple().split('-').next() == instruction_set)
    }
}

impl fmt::Display for Family {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
