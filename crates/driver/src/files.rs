//! Files and their hashes.

use std::{
    fs::Permissions,
    io::Write,
    os::unix::fs::PermissionsExt,
    path::{self, Path, PathBuf},
};

use fs_err as fs;
use serde::Serialize;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::{Error, Result};

/// Writes a file, and the folders above it.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map_or(Ok(()), create_folder)?;
    Ok(fs::write(path, bytes)?)
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    Ok(fs::read(path)?)
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    Ok(fs::create_dir_all(path)?)
}

/// Removes a file or a folder, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => Ok(fs::remove_dir_all(path)?),
        Ok(_) => Ok(fs::remove_file(path)?),
        Err(_) => Ok(()),
    }
}

/// `path` from the root, whether or not it exists.
pub fn absolute(path: &Path) -> Result<PathBuf> {
    path::absolute(path).map_err(|cause| Error::NoAbsolutePath { path: path.into(), cause })
}

/// A temporary folder, which goes when it is dropped.
pub fn scratch_folder() -> Result<TempDir> {
    Ok(TempDir::with_prefix("devicertl-")?)
}

/// Waits for other processes to let go of `path`, and holds it until the file is dropped.
pub(crate) fn lock(path: &Path) -> Result<fs::File> {
    let file = fs::OpenOptions::new().create(true).append(true).open(path)?;
    file.lock()?;
    Ok(file)
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

pub(crate) fn sha256_of(data: &impl Serialize) -> String {
    sha256(&serde_json::to_vec(data).expect("the data has string keys and UTF-8 paths"))
}

/// Replaces the file at `path` in one step.
pub fn write_whole(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    // Renaming onto a link or a device, such as /dev/stdout, would replace it.
    if fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) {
        return Ok(fs::write(path, content)?);
    }
    let write = || {
        let folder = path.parent().unwrap_or(path);
        let usual = Permissions::from_mode(0o666);
        let mut file = tempfile::Builder::new().permissions(usual).tempfile_in(folder)?;
        file.write_all(content.as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(|cause| Error::Write { path: path.into(), cause })
}
