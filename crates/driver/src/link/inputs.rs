//! The files of a link, and the members of archives.

use std::path::{Path, PathBuf};

use fs_err as fs;
use object::{archive, read::archive::ArchiveFile};
use serde::{Deserialize, Serialize};

use super::LinkError;
use crate::Result;

const MAX_INPUT_BYTES: u64 = 2 << 30;

/// Bitcode, IR text, a device object, or an archive of those.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Input {
    pub path: PathBuf,
    /// Whether to link an archive's members even if nothing needs them.
    pub whole_archive: bool,
}

impl From<PathBuf> for Input {
    fn from(path: PathBuf) -> Self {
        Self { path, whole_archive: false }
    }
}

/// A file, or a member of an archive.
pub(super) struct Member {
    /// As messages call it: `a.o` or `libx.a(a.o)`.
    pub name: String,
    pub bytes: Vec<u8>,
    pub is_archived: bool,
}

/// The members of the archive at `path`, or else the file itself.
pub(super) fn members(path: &Path) -> Result<Vec<Member>> {
    let name = path.display().to_string();
    let bytes = read(path)?;
    if ![archive::MAGIC, archive::THIN_MAGIC].iter().any(|magic| bytes.starts_with(magic)) {
        return Ok(vec![Member { name, bytes, is_archived: false }]);
    }
    let damaged = |cause| damaged(&name, cause);
    let archive = ArchiveFile::parse(&*bytes).map_err(damaged)?;
    let members = archive.members().map(|member| {
        let member = member.map_err(damaged)?;
        let file = String::from_utf8_lossy(member.name());
        let bytes = match member.is_thin() {
            true => read(&path.with_file_name(&*file))?,
            false => member.data(&*bytes).map_err(damaged)?.to_vec(),
        };
        Ok(Member { name: format!("{name}({file})"), bytes, is_archived: true })
    });
    members.collect()
}

/// The file that `-lNAME` means to a linker that takes files with these `extensions`.
pub(super) fn find_library(
    name: &str,
    folders: &[PathBuf],
    extensions: &[&str],
) -> Option<PathBuf> {
    let files: Vec<_> = match name.strip_prefix(':') {
        Some(file) => vec![file.to_owned()],
        None => extensions.iter().map(|extension| format!("lib{name}.{extension}")).collect(),
    };
    let mut candidates = folders.iter().flat_map(|folder| files.iter().map(|it| folder.join(it)));
    candidates.find(|path| path.is_file())
}

pub(super) fn damaged(name: &str, cause: impl ToString) -> LinkError {
    LinkError::Damaged { name: name.into(), cause: cause.to_string() }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let about = fs::metadata(path)?;
    if !about.is_file() {
        return Err(LinkError::NotAFile(path.into()).into());
    } else if about.len() > MAX_INPUT_BYTES {
        return Err(LinkError::TooLarge(path.into()).into());
    }
    Ok(fs::read(path)?)
}
