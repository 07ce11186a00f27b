//! `manifest.json`: what a runtime folder holds and how it was built. It names no folder and no time,
//! so equal builds have equal manifests.

use std::{collections::BTreeMap, fs};

use serde::{Deserialize, Serialize};
use targets::Family;

use crate::{Error, Result, RuntimeDir, files};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Manifest {
    /// Always [`Manifest::FORMAT`].
    pub format: String,
    pub version: u32,
    /// The version of each tool that took part.
    pub tools: BTreeMap<String, String>,
    pub debug: bool,
    /// The pipeline by section and key, untyped so that another release's keys do no harm.
    pub settings: serde_json::Value,
    pub targets: BTreeMap<Family, Target>,
    /// The SHA-256 of each file, by its path in the folder.
    pub files: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Target {
    pub triple: String,
    /// The SHA-256 of all the sources, the user's too.
    pub sources: String,
    pub exports: Vec<String>,
    pub imports: Vec<String>,
}

impl Manifest {
    pub const FORMAT: &str = "devicertl-manifest";
    pub const VERSION: u32 = 1;

    pub fn read(folder: &RuntimeDir) -> Result<Self> {
        let path = folder.manifest();
        if !path.exists() {
            return Err(Error::NoRuntime(path));
        }
        let bad = |cause: String| Error::Manifest { path: path.clone(), cause };
        let json: serde_json::Value =
            serde_json::from_slice(&files::read(&path)?).map_err(|cause| bad(cause.to_string()))?;
        if json["format"] != Self::FORMAT || json["version"] != Self::VERSION {
            return Err(bad(format!("it is not version {} of `{}`", Self::VERSION, Self::FORMAT)));
        }
        serde_json::from_value(json).map_err(|cause| bad(cause.to_string()))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a manifest is plain data") + "\n"
    }

    /// Records that the file `name` holds `bytes`.
    pub fn record(&mut self, name: &str, bytes: &[u8]) {
        self.files.insert(name.into(), files::sha256(bytes));
    }

    /// The listed files that are missing from `folder`, or have changed.
    pub fn damaged_files(&self, folder: &RuntimeDir) -> Vec<&str> {
        let is_whole = |name: &str, hash: &str| {
            fs::read(folder.path().join(name)).is_ok_and(|bytes| files::sha256(&bytes) == hash)
        };
        let damaged = self.files.iter().filter(|(name, hash)| !is_whole(name, hash));
        damaged.map(|(name, _)| name.as_str()).collect()
    }
}
