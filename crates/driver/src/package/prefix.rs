//! The layout in which a clang finds the runtime with no flags:
//!
//! ```text
//! lib/devicertl/       the runtime folder, which is also where CMake looks
//! lib/TRIPLE/*         links into it, from where clang looks
//! bin/clang.cfg ...    where the vendors' files are, if the package knows
//! ```

use std::path::{Path, PathBuf};

use fs_err as fs;
use fs_err::os::unix::fs::symlink;
use targets::Family;

use super::Package;
use crate::{
    Observer, PackageError, Result, RuntimeDir, ToolchainError,
    build::output,
    compiler::{Compiler, Language},
    files,
    toolchain::{Clang, Vendors},
};

const CONFIG_HEADING: &str = "# Written by `devicertl install`, which may write it again.\n";

pub struct Prefix<'a> {
    pub path: &'a Path,
    /// Replace the files of another runtime.
    pub force: bool,
}

impl Prefix<'_> {
    pub fn runtime(&self) -> RuntimeDir {
        RuntimeDir::new(self.path.join("lib/devicertl"))
    }

    pub fn install(&self, package: &Package, observer: Observer<'_>) -> Result<()> {
        if let Some(Err(ToolchainError::WrongClang { path, version })) =
            Clang::at(&self.path.join("bin/clang"))
        {
            return Err(PackageError::WrongClang { path, version }.into());
        }
        let names = Family::ALL.into_iter().flat_map(output::family_files);
        let (wanted, unwanted): (Vec<_>, _) =
            names.partition(|name| package.files.contains_key(name));
        let is_foreign = |name: &&String| self.link(name).exists() && !self.is_linked(name);
        if let Some(name) = wanted.iter().find(is_foreign).filter(|_| !self.force) {
            return Err(PackageError::Occupied(self.link(name)).into());
        }

        package.write(&self.runtime())?;
        for name in unwanted.iter().filter(|name| self.is_linked(name)) {
            files::remove(&self.link(name))?;
        }
        for name in wanted.iter().filter(|name| !self.is_linked(name)) {
            let link = self.link(name);
            link.parent().map_or(Ok(()), files::create_folder)?;
            files::remove(&link)?;
            symlink(link_target(name), &link)?;
        }
        self.point_at(&package.vendors, observer)
    }

    fn link(&self, name: &str) -> PathBuf {
        self.path.join("lib").join(name)
    }

    fn is_linked(&self, name: &str) -> bool {
        fs::read_link(self.link(name)).is_ok_and(|target| target == link_target(name))
    }

    /// Writes the configuration files that each compiler reads by itself, from its own folder.
    fn point_at(&self, vendors: &Vendors, observer: Observer<'_>) -> Result<()> {
        for language in Language::ALL {
            let lines = Compiler::vendors_config(language, vendors)?;
            let path = self.path.join(format!("bin/{}.cfg", language.compiler_name()));
            if lines.is_empty() {
                continue;
            }
            if fs::read(&path).is_ok_and(|text| !text.starts_with(CONFIG_HEADING.as_bytes())) {
                let (path, lines) = (path.display(), lines.trim_end().replace('\n', " "));
                observer.warn(format!("{path} is yours and stays as it is; it may need {lines}"));
            } else {
                files::write(&path, format!("{CONFIG_HEADING}{lines}").as_bytes())?;
            }
        }
        Ok(())
    }
}

/// Relative, so that the prefix can be staged and moved.
fn link_target(name: &str) -> PathBuf {
    Path::new("../devicertl").join(name)
}
