//! Time per stage and per pass, as `--timings` writes it and `compare` reads it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Result;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Timings {
    /// Always [`Timings::FORMAT`].
    pub format: String,
    pub version: u32,
    pub stages: Vec<StageTime>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StageTime {
    /// A family, or an architecture for `link`.
    pub target: String,
    pub stage: String,
    /// Wall-clock time.
    pub seconds: f64,
    /// Slowest first.
    pub passes: Vec<PassTime>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PassTime {
    pub name: String,
    pub seconds: f64,
}

impl Timings {
    pub const FORMAT: &str = "devicertl-timings";

    pub fn new(stages: Vec<StageTime>) -> Self {
        Self { format: Self::FORMAT.into(), version: 1, stages }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("timings are plain data") + "\n"
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        crate::write_whole(path, self.to_json())
    }
}
