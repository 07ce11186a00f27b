//! The runtime's sources: those of the checkout, or the copy that an installed tool carries.

pub(crate) mod complex;
pub(crate) mod heap;
mod tree;

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
};

use serde::Serialize;
use targets::Family;

use crate::{Error, Result, files};

/// A checkout of this project.
#[derive(Debug, Clone)]
pub struct Checkout(PathBuf);

impl Checkout {
    /// The checkout around the working folder, or else the one that the tool was built in, if it is
    /// still in that checkout's `target/PROFILE`.
    pub fn find() -> Option<Self> {
        let (working_folder, tool) = (env::current_dir().ok(), env::current_exe().ok());
        let around = working_folder.iter().flat_map(|folder| folder.ancestors());
        let built_in = tool.iter().filter_map(|tool| tool.ancestors().nth(3));
        let is_checkout = |root: &&Path| {
            ["devicertl/src/lib.rs", "targets/amdgpu.toml"]
                .iter()
                .all(|file| root.join(file).is_file())
        };
        around.chain(built_in).find(is_checkout).map(|root| Self(root.into()))
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    /// Cargo's target folder, wherever it is configured to be.
    pub fn target_folder(&self) -> Result<PathBuf> {
        let metadata =
            cargo_metadata::MetadataCommand::new().current_dir(&self.0).no_deps().exec()?;
        Ok(metadata.target_directory.into())
    }
}

/// A snapshot of the built-in runtime, so that an edit during a build cannot be half in it.
#[derive(Debug, Serialize)]
pub(crate) struct Sources(BTreeMap<String, String>);

impl Sources {
    pub const CRATE_ROOT: &str = "devicertl/src/lib.rs";
    /// The one crate that the runtime depends on.
    pub const ABI_ROOT: &str = "crates/abi/src/lib.rs";
    /// No checkout has this shim: each build writes it, with [`heap::module`].
    pub const HEAP_SHIM: &str = "heap.ll";
    /// The same, with [`complex::module`].
    pub const COMPLEX_SHIM: &str = "complex.ll";
    pub const EXPORT_LIST: &str = "devicertl/exports.txt";
    /// Where a release archive has them. The copy in a debug build of the tool may be older.
    pub const RELEASE_FOLDER: &str = "share/devicertl/sources";

    pub fn find() -> Result<Self> {
        const PACKED: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/sources.rs"));
        let in_release = || {
            let folder = env::current_exe().ok()?.ancestors().nth(2)?.join(Self::RELEASE_FOLDER);
            folder.join(Self::CRATE_ROOT).is_file().then_some(folder)
        };
        Ok(Self(match Checkout::find().map(|checkout| checkout.0).or_else(in_release) {
            Some(root) => tree::read(&root).map_err(|cause| Error::Sources { root, cause })?,
            None => PACKED.iter().map(|&(name, text)| (name.into(), text.into())).collect(),
        }))
    }

    pub fn shims(family: Family) -> [String; 4] {
        let shim = |name| format!("targets/shims/{name}.ll");
        [shim("common"), shim(family.name()), Self::HEAP_SHIM.into(), Self::COMPLEX_SHIM.into()]
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        let text = self.0.get(name).map(String::as_str);
        text.ok_or_else(|| Error::MissingSource(name.into()))
    }

    pub fn write_to(&self, folder: &Path) -> Result<()> {
        self.0.iter().try_for_each(|(name, text)| files::write(&folder.join(name), text.as_bytes()))
    }
}
