//! Files and their hashes.

use std::{fs, io::Write, os::unix::fs::PermissionsExt, path::Path};

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::{IoContext, Result};

/// Writes a file, and the folders above it.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map_or(Ok(()), create_folder)?;
    fs::write(path, bytes).cannot("write", path)
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).cannot("read", path)
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).cannot("create the folder", path)
}

/// Removes a file or a folder, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).cannot("remove", path),
        Ok(_) => fs::remove_file(path).cannot("remove", path),
        Err(_) => Ok(()),
    }
}

/// Waits for other processes to let go of `path`, and holds it until the file is dropped.
pub(crate) fn lock(path: &Path) -> Result<fs::File> {
    let file = fs::File::options().create(true).append(true).open(path).cannot("create", path)?;
    file.lock().cannot("lock", path)?;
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
        return fs::write(path, content).cannot("write", path);
    }
    let write = || {
        let folder = path.parent().unwrap_or(path);
        let usual = fs::Permissions::from_mode(0o666);
        let mut file = tempfile::Builder::new().permissions(usual).tempfile_in(folder)?;
        file.write_all(content.as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    write().cannot("write", path)
}
