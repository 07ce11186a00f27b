//! The settings themselves. Each field's first paragraph is its description in `explain` and in the
//! JSON schema, and its default is in `default.toml`.

use std::{borrow::Cow, fmt, path::PathBuf};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::rewrites::Rewrites;

/// The settings of a devicertl pipeline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Settings {
    /// What the runtime is built from, and its sizes.
    pub runtime: RuntimeSettings,
    /// Sources to one lowered module.
    pub compile: StageSettings,
    /// Optimization of the runtime alone.
    pub optimize: StageSettings,
    /// Internalization, verification and archiving.
    pub export: StageSettings,
    /// LTO of the user's device code with the runtime.
    pub link: LinkSettings,
}

impl Settings {
    pub fn stage(&self, stage: Stage) -> &StageSettings {
        match stage {
            Stage::Compile => &self.compile,
            Stage::Optimize => &self.optimize,
            Stage::Export => &self.export,
            Stage::Link => &self.link.stage,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Compile,
    Optimize,
    Export,
    Link,
}

impl Stage {
    pub const ALL: [Self; 4] = [Self::Compile, Self::Optimize, Self::Export, Self::Link];

    pub fn name(self) -> &'static str {
        match self {
            Self::Compile => "compile",
            Self::Optimize => "optimize",
            Self::Export => "export",
            Self::Link => "link",
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// The flag set that every stage has.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct StageSettings {
    /// The level of LLVM's standard pipeline: 0, 1, 2, 3, "s" or "z".
    pub opt_level: OptLevel,
    /// Run the SLP vectorizer.
    pub slp: bool,
    /// Run the loop vectorizer.
    pub loop_vectorizer: bool,
    /// Split vector operations into scalar ones, after every other pass.
    pub scalarizer: bool,
    /// Run the module Attributor.
    pub attributor: bool,
    /// Run OpenMPOpt.
    pub openmp_opt: bool,
    /// Fail if a wider integer is left at the end of the stage; 0 sets no limit.
    pub max_integer_bits: u32,
    /// More passes to run after the standard pipeline, in the syntax of `opt -passes`.
    pub passes: Vec<String>,
    /// Options for LLVM, as after clang's `-mllvm`.
    pub llvm_args: Vec<String>,
}

/// The flag set of the `link` stage, and the rewrites that only it can do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct LinkSettings {
    #[serde(flatten)]
    pub stage: StageSettings,
    /// Have `cc` leave the optimization of C and C++ device code to the link stage.
    pub defer_optimization: bool,
    /// Optimize each kernel that needs the runtime apart from the others.
    pub separate_kernels: bool,
    /// On AMDGPU, use `global` instructions in a kernel that has no pointer to other memory.
    pub global_pointers: bool,
    /// Keep the optimized IR in the device image.
    pub embed_ir: bool,
    #[serde(flatten)]
    pub rewrites: Rewrites,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct RuntimeSettings {
    /// The size of each team's stack in shared memory, for locals that its threads share.
    #[serde(deserialize_with = "in_range::<_, 0, { 32 << 10 }>")]
    #[schemars(range(max = 32 << 10))]
    pub scratchpad_bytes: u64,
    /// The size of the heap on AMDGPU.
    #[serde(deserialize_with = "in_range::<_, 0, { 2 << 30 }>")]
    #[schemars(range(max = 2_u64 << 30))]
    pub heap_bytes: u64,
    /// Include the Rust runtime; without it, `sources` are the whole runtime.
    pub builtin: bool,
    /// C, C++, .ll and .bc files to add, whose definitions replace the built-in ones.
    pub sources: Vec<PathBuf>,
    /// Macros for the C and C++ sources, as NAME or NAME=VALUE.
    pub defines: Vec<String>,
    /// The names of more symbols to export.
    pub exports: Vec<String>,
    /// Files that list more exports, with their signatures, and imports.
    pub export_lists: Vec<PathBuf>,
}

fn in_range<'de, D: Deserializer<'de>, const MIN: u64, const MAX: u64>(
    deserializer: D,
) -> Result<u64, D::Error> {
    let number = u64::deserialize(deserializer).ok().filter(|number| (MIN..=MAX).contains(number));
    number
        .ok_or_else(|| D::Error::custom(format!("expected a number of bytes from {MIN} to {MAX}")))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OptLevel {
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

impl OptLevel {
    const ALL: [Self; 6] = [Self::O0, Self::O1, Self::O2, Self::O3, Self::Os, Self::Oz];

    /// What follows `-O`.
    pub fn suffix(self) -> &'static str {
        ["0", "1", "2", "3", "s", "z"][self as usize]
    }
}

impl Serialize for OptLevel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.suffix().parse() {
            Ok(number) => serializer.serialize_u8(number),
            Err(_) => serializer.serialize_str(self.suffix()),
        }
    }
}

impl<'de> Deserialize<'de> for OptLevel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spelling = match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => text.to_ascii_lowercase(),
            other => other.to_string(),
        };
        let suffix = spelling.strip_prefix('o').unwrap_or(&spelling);
        let level = Self::ALL.into_iter().find(|level| level.suffix() == suffix);
        level.ok_or_else(|| D::Error::custom(r#"expected 0, 1, 2, 3, "s" or "z""#))
    }
}

impl JsonSchema for OptLevel {
    fn schema_name() -> Cow<'static, str> {
        "OptLevel".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "enum": Self::ALL })
    }
}
