//! Writes files so that a failure leaves the old one whole.

use std::{fs, io::Write, os::unix::fs::PermissionsExt, path::Path};

use crate::{IoContext, Result};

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
