//! Puts the `link` stage in the place of clang's device link.
//!
//! A hook is a folder of links to this tool, named after the programs that clang runs:
//!
//! ```text
//! hook.json                     the runtime and the settings
//! clang-linker-wrapper          checks the host's objects, then runs the real one with `device/`
//! device/ld.lld                 the link stage for AMDGPU
//! device/clang-nvlink-wrapper   the link stage for NVPTX
//! no-runtime.bc                 what clang copies into machine code, in the place of the runtime
//! ```
//!
//! Clang reaches it through `-B`, and only when it links, with its command line already expanded.
//! The device linkers have a folder of their own so that `-fuse-ld=lld` still finds the real lld.

mod device;
mod host;
pub(crate) mod offload;
mod private_runtime;

use std::{
    ffi::OsString,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use fs_err as fs;
use pipeline_config::Plan;
use serde::{Deserialize, Serialize};
use targets::Family;

pub use self::host::HostLink;
use super::LinkError;
use crate::{Error, Result, RuntimeDir, write_whole};

const SETTINGS_FILE: &str = "hook.json";
/// An empty module.
pub(crate) const NO_RUNTIME: &str = "no-runtime.bc";
const VERSION: u32 = 1;
const HOST_LINKER: &str = "clang-linker-wrapper";
const DEVICE_FOLDER: &str = "device";
const DEVICE_LINKERS: [(&str, Family); 2] =
    [("ld.lld", Family::Amdgpu), ("clang-nvlink-wrapper", Family::Nvptx)];
/// The folder in which each device link of a timed host link leaves its times.
const TIMINGS_VARIABLE: &str = "DEVICERTL_LINK_TIMINGS";

/// What a hook links with.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Hook {
    pub runtime: PathBuf,
    /// The folder of the real clang, which the compiler that gets the hook fills in.
    pub llvm_bin: PathBuf,
    pub pipeline: Option<PathBuf>,
    pub overrides: Vec<String>,
    pub timings: bool,
    pub verbose: bool,
    pub json_messages: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    #[serde(flatten)]
    hook: T,
}

/// The program that this process was started in the place of.
#[derive(Debug, Clone)]
pub enum Role {
    HostLinker { folder: PathBuf },
    DeviceLinker { folder: PathBuf, family: Family },
}

impl Role {
    /// `program` is the process's first argument.
    pub fn of(program: &Path) -> Option<Self> {
        let (name, folder) = (program.file_name()?, program.parent()?);
        if name == HOST_LINKER {
            return Some(Self::HostLinker { folder: folder.into() });
        }
        let &(_, family) = DEVICE_LINKERS.iter().find(|(linker, _)| name == *linker)?;
        Some(Self::DeviceLinker { folder: folder.parent()?.into(), family })
    }

    pub fn hook(&self) -> Result<Hook> {
        let (Self::HostLinker { folder } | Self::DeviceLinker { folder, .. }) = self;
        let path = folder.join(SETTINGS_FILE);
        let text = fs::read_to_string(&path)?;
        Ok(Hook::parse(&text).map_err(|cause| LinkError::BadHook { path, cause })?)
    }
}

impl Hook {
    /// One with the default settings.
    pub fn new(runtime: &RuntimeDir) -> Self {
        Self { runtime: runtime.path().into(), ..Self::default() }
    }

    pub fn plan(&self) -> Result<Plan> {
        Ok(Plan::load(self.pipeline.as_deref(), &self.overrides)?)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let stored: Stored<serde_json::Value> =
            serde_json::from_str(text).map_err(|cause| cause.to_string())?;
        if stored.version > VERSION {
            return Err(format!("their version, {}, is newer than this tool", stored.version));
        }
        serde_json::from_value(stored.hook).map_err(|cause| cause.to_string())
    }

    /// Makes `folder` this hook's, with links to `tool`, the `devicertl` executable.
    pub(crate) fn install(&self, folder: &Path, tool: &Path) -> Result<()> {
        let device_folder = folder.join(DEVICE_FOLDER);
        fs::create_dir_all(&device_folder)?;
        let device_links = DEVICE_LINKERS.map(|(name, _)| device_folder.join(name));
        for link in device_links.into_iter().chain([folder.join(HOST_LINKER)]) {
            // Renamed into place, since a build may be using the old link.
            let made = tempfile::Builder::new().make_in(folder, |path| symlink(tool, path));
            let placed = made.and_then(|made| Ok(made.persist(&link)?));
            placed.map_err(|cause| Error::Write { path: link, cause })?;
        }
        let context = llvm::Context::new();
        let (mut empty, family) = (context.empty_module(NO_RUNTIME), Family::Nvptx);
        empty.set_target(family.triple(), &family.description().data_layout);
        write_whole(&folder.join(NO_RUNTIME), empty.bitcode())?;
        let settings = folder.join(SETTINGS_FILE);
        let stored = serde_json::to_string_pretty(&Stored { version: VERSION, hook: self });
        write_whole(
            &settings,
            stored.map_err(|cause| Error::Write { path: settings.clone(), cause: cause.into() })?
                + "\n",
        )
    }
}

/// A linker's command line, with each `@FILE` replaced by the words in it.
pub(crate) fn expand(arguments: &[OsString]) -> Result<Vec<String>> {
    let mut words = Vec::new();
    for argument in arguments.iter().map(|argument| argument.to_string_lossy()) {
        match argument.strip_prefix('@').filter(|path| Path::new(path).is_file()) {
            Some(path) => {
                let text = fs::read_to_string(path)?;
                let unclosed = || super::inputs::damaged(path, "a quotation is not closed");
                words.extend(shlex::split(&text).ok_or_else(unclosed)?);
            }
            None => words.push(argument.into_owned()),
        }
    }
    Ok(words)
}

/// Reads options that may be spelt `-oVALUE` or `-o VALUE`, `--name=VALUE` or `--name VALUE`.
struct Words(std::vec::IntoIter<String>);

impl Words {
    fn value(&mut self, word: &str, names: &[&str]) -> Option<String> {
        if names.contains(&word) {
            return self.0.next();
        }
        let joined = |name: &&str| {
            let rest = word.strip_prefix(name)?;
            if name.len() == 2 { Some(rest) } else { rest.strip_prefix('=') }
        };
        names.iter().find_map(joined).map(String::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_of_version_1_still_open_and_newer_ones_are_refused() {
        let stored = r#"{"version": 1, "runtime": "/r", "llvm-bin": "/l", "pipeline": null,
            "overrides": ["link.slp=false"], "timings": true, "verbose": false, "json-messages": false}"#;
        let hook = Hook::parse(stored).unwrap();
        assert_eq!((hook.overrides, hook.timings), (vec!["link.slp=false".to_owned()], true));
        assert!(Hook::parse(r#"{"version": 2}"#).unwrap_err().contains("newer"));
    }
}
