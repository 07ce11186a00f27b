//! Results of earlier builds, each under a hash of everything that went into it. An entry is
//! renamed into place whole and checked when it is read, so a damaged one is only a miss.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use fs_err as fs;

use crate::{Error, Result, files, toolchain};

/// Builds of the runtime are small, but every edit makes one.
const KEPT_FILES: usize = 200;
const CHECKSUM: &str = "checksum";

pub(crate) struct Cache(PathBuf);

impl Cache {
    pub fn open() -> Result<Self> {
        let root = toolchain::cache_folder()?;
        for part in ["files", "folders"] {
            fs::create_dir_all(root.join(part)).map_err(Error::Cache)?;
        }
        Ok(Self(root))
    }

    pub fn get(&self, key: &str) -> Option<Vec<u8>> {
        let entry = fs::read(self.0.join("files").join(key)).ok()?;
        let (checksum, bytes) = entry.split_at_checked(64)?;
        (checksum == checksum_of(key, bytes).as_bytes()).then(|| bytes.to_vec())
    }

    pub fn put(&self, key: &str, bytes: &[u8]) -> Result<()> {
        let folder = self.0.join("files");
        let write = || {
            let mut entry = tempfile::NamedTempFile::new_in(&folder)?;
            entry.write_all(&[checksum_of(key, bytes).as_bytes(), bytes].concat())?;
            entry.persist(folder.join(key))?;
            fs::read_dir(&folder)
        };
        let mut entries: Vec<_> = write().map_err(Error::Cache)?.flatten().collect();
        entries.sort_by_cached_key(|entry| entry.metadata().and_then(|it| it.modified()).ok());
        // Another build may be pruning too.
        entries.iter().rev().skip(KEPT_FILES).for_each(|old| _ = fs::remove_file(old.path()));
        Ok(())
    }

    /// The folder for `key`. If it is missing or damaged, `fill` is given an empty one to make it in,
    /// while other builds that want the same one wait.
    pub fn folder(&self, key: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let entry = self.0.join("folders").join(key);
        files::create_folder(&entry)?;
        let _lock = files::lock(&entry.join("lock"))?;
        let (folder, drafts) = (entry.join("content"), entry.join("drafts"));
        let recorded = fs::read_to_string(entry.join(CHECKSUM)).ok();
        if recorded.is_some() && recorded == folder_checksum(&folder).ok() {
            return Ok(folder);
        }
        // The compiler of a killed build may still be writing to its own draft.
        _ = files::remove(&drafts);
        files::create_folder(&drafts)?;
        let draft = tempfile::tempdir_in(&drafts).map_err(Error::Cache)?;
        fill(draft.path())?;
        files::remove(&folder)?;
        fs::rename(draft.path(), &folder).map_err(Error::Cache)?;
        files::write(&entry.join(CHECKSUM), folder_checksum(&folder)?.as_bytes())?;
        Ok(folder)
    }
}

fn checksum_of(key: &str, bytes: &[u8]) -> String {
    files::sha256(&[key.as_bytes(), bytes].concat())
}

fn folder_checksum(folder: &Path) -> Result<String> {
    let mut checksums = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.map_err(io::Error::from)?;
        if entry.file_type().is_file() {
            let name = entry.file_name().to_string_lossy().into_owned();
            checksums.push((name, files::sha256(&files::read(entry.path())?)));
        }
    }
    Ok(files::sha256_of(&checksums))
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_folder_is_made_again_only_if_it_is_damaged_or_unfinished() {
        let root = tempfile::tempdir().unwrap();
        let (cache, fills) = (Cache(root.path().into()), Cell::new(0));
        let file = || {
            let fill = |draft: &Path| {
                fills.set(fills.get() + 1);
                files::write(&draft.join("lib/core"), b"whole")
            };
            cache.folder("key", fill).unwrap().join("lib/core")
        };
        let unfinished = |draft: &Path| {
            files::write(&draft.join("lib/core"), b"half")?;
            files::read(&draft.join("absent")).map(drop)
        };
        cache.folder("key", unfinished).unwrap_err();
        assert_eq!((file(), fills.get()), (file(), 1));
        fs::write(file(), "wholE").unwrap();
        assert_eq!((fs::read(file()).unwrap(), fills.get()), (b"whole".into(), 2));
        fs::remove_file(file()).unwrap();
        assert_eq!((fs::read(file()).unwrap(), fills.get()), (b"whole".into(), 3));
    }

    #[test]
    fn old_files_make_way_for_new_ones() {
        let root = tempfile::tempdir().unwrap();
        let (cache, folder) = (Cache(root.path().into()), root.path().join("files"));
        files::create_folder(&folder).unwrap();
        (0..=KEPT_FILES).for_each(|key| cache.put(&key.to_string(), b"entry").unwrap());
        assert_eq!(fs::read_dir(folder).unwrap().count(), KEPT_FILES);
        assert_eq!(cache.get(&KEPT_FILES.to_string()).unwrap(), b"entry");
    }
}
