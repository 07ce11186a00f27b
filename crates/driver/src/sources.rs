//! The runtime's sources: those of the checkout, or the copy that an installed tool carries.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::Result;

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
