//! Installs the tools that link users' programs. Building the runtime needs none of them.

mod conda;
mod debian;
mod installer;
mod parts;

use std::path::PathBuf;

use xshell::Shell;

pub use self::parts::{Kit, Part};
use crate::{Observer, Result, toolchain};

/// What this machine lacks.
pub struct Missing {
    pub debian_packages: Vec<&'static str>,
    pub kits: Vec<&'static Kit>,
    home: PathBuf,
}

impl Missing {
    pub fn of(parts: &[Part], observer: Observer<'_>) -> Result<Self> {
        let home = toolchain::home()?;
        let mut kits = parts::kits(parts);
        kits.retain(|kit| !kit.is_whole(&home));
        let mut packages = parts::debian_packages(parts);
        if !kits.is_empty() {
            packages.extend(conda::DEBIAN_PACKAGES);
        }
        let debian_packages = debian::missing(&Shell::new()?, packages, observer);
        Ok(Self { debian_packages, kits, home })
    }

    pub fn is_empty(&self) -> bool {
        self.debian_packages.is_empty() && self.kits.is_empty()
    }

    pub fn install(&self, observer: Observer<'_>) -> Result<()> {
        let shell = Shell::new()?;
        debian::install(&shell, &self.debian_packages, observer)?;
        conda::install(&shell, &self.kits, &self.home, observer)
    }
}
