//! The layout of a built runtime.

use std::path::{self, Path, PathBuf};

use targets::Family;

use crate::{Checkout, Error, Result};

/// A folder that holds a runtime, ours or another in the same layout. It can be moved.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RuntimeDir(PathBuf);

impl RuntimeDir {
    pub const ARCHIVE: &str = "libompdevice.a";
    pub const CLANG_CONFIG: &str = "clang.cfg";
    pub const FLANG_CONFIG: &str = "flang.cfg";
    pub const MANIFEST: &str = "manifest.json";

    pub fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self(path::absolute(path).unwrap_or_else(|_| path.into()))
    }

    /// `chosen`, or else `devicertl` in the checkout's target folder, or in `./target`.
    pub fn or_default(chosen: Option<&Path>) -> Result<Self> {
        Ok(match (chosen, Checkout::find()) {
            (Some(chosen), _) => Self::new(chosen),
            (None, Some(checkout)) => Self::new(checkout.target_folder()?.join("devicertl")),
            (None, None) => Self::new("target/devicertl"),
        })
    }

    /// An absolute path.
    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn family_folder(&self, family: Family) -> PathBuf {
        self.0.join(family.triple())
    }

    pub fn archive(&self, family: Family) -> PathBuf {
        self.family_folder(family).join(Self::ARCHIVE)
    }

    pub fn bitcode_name(family: Family) -> String {
        format!("libomptarget-{family}.bc")
    }

    pub fn bitcode(&self, family: Family) -> PathBuf {
        self.family_folder(family).join(Self::bitcode_name(family))
    }

    pub fn clang_config(&self) -> PathBuf {
        self.0.join(Self::CLANG_CONFIG)
    }

    pub fn flang_config(&self) -> PathBuf {
        self.0.join(Self::FLANG_CONFIG)
    }

    pub fn manifest(&self) -> PathBuf {
        self.0.join(Self::MANIFEST)
    }

    /// What `--save-temps` leaves. The manifest does not list it.
    pub fn temps(&self) -> PathBuf {
        self.0.join("temps")
    }

    /// What `--timings` leaves. The manifest does not list it.
    pub fn timings(&self) -> PathBuf {
        self.0.join("timings.json")
    }

    /// Fails unless the runtime has been built for `family`.
    pub fn require(&self, family: Family) -> Result<()> {
        let archive = self.archive(family);
        if archive.is_file() { Ok(()) } else { Err(Error::NoRuntime(archive)) }
    }
}
