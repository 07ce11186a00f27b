//! Takes a built runtime elsewhere: into a prefix, or into release archives.

mod archive;
mod notices;
mod prefix;
mod tarball;

pub use self::{
    archive::{runtime_archive, tool_archive},
    prefix::Prefix,
    tarball::write_tar,
};
use crate::{
    PackageError, Result, RuntimeDir,
    build::output::{self, Files},
    files,
    manifest::Manifest,
    toolchain::Vendors,
};

const LICENCE: &str = include_str!("../../../../LICENSE");

/// The files of a runtime folder, in memory.
pub struct Package {
    manifest: Manifest,
    files: Files,
    vendors: Vendors,
}

impl Package {
    /// Reads `folder`, and points its configuration files at `vendors`. With `Vendors::default()`,
    /// the package names no path of this machine.
    pub fn read(folder: &RuntimeDir, vendors: Vendors) -> Result<Self> {
        let mut manifest = Manifest::read(folder)?;
        let mut contents = Files::new();
        for (name, hash) in &manifest.files {
            // Each name is written under another folder, which it must not lead out of.
            let is_inside = name.split('/').all(|part| !["", ".."].contains(&part));
            let path = folder.path().join(name);
            let bytes = is_inside.then(|| files::read(&path).ok()).flatten();
            let bytes = bytes.filter(|bytes| files::sha256(bytes) == *hash);
            contents.insert(name.clone(), bytes.ok_or(PackageError::Damaged(path))?);
        }
        let families = Vec::from_iter(manifest.targets.keys().copied());
        for (name, bytes) in output::build_system_files(&families, &vendors)? {
            manifest.record(&name, &bytes);
            contents.insert(name, bytes);
        }
        Ok(Self { manifest, files: contents, vendors })
    }

    fn write(&self, folder: &RuntimeDir) -> Result<()> {
        output::publish(folder, &self.manifest, self.files.clone())?;
        files::remove(&folder.path().join(output::LOCK))?;
        files::write(&folder.path().join("LICENSE"), LICENCE.as_bytes())
    }
}
