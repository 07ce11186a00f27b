//! The files of a runtime folder, and how they replace an earlier build's.

use std::{
    collections::BTreeMap,
    env,
    io::{self, Cursor},
    path::{Path, PathBuf},
};

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, ObjectReader};
use fs_err as fs;
use rustix::fs::{CWD, RenameFlags, renameat_with};
use targets::Family;

use super::family::Built;
use crate::{
    Error, Result, RuntimeDir,
    compiler::{Compiler, Language},
    files,
    manifest::Manifest,
    toolchain::Vendors,
};

/// Contents by path in the folder.
pub(crate) type Files = BTreeMap<String, Vec<u8>>;

pub(crate) const LOCK: &str = ".lock";
const MAX_OTHER_FILES: usize = 50;

/// Everything that the manifest lists.
pub(super) fn runtime_files(built: &[Built], vendors: &Vendors) -> Result<Files> {
    let families: Vec<_> = built.iter().map(|built| built.family).collect();
    let mut files = build_system_files(&families, vendors)?;
    for built in built {
        files.extend(
            family_files(built.family).into_iter().zip([archive(built)?, built.bitcode.clone()]),
        );
    }
    Ok(files)
}

/// The files that tell clang, flang and CMake how to use the folder.
pub(crate) fn build_system_files(families: &[Family], vendors: &Vendors) -> Result<Files> {
    let cmake_config = include_str!("../../../../cmake/DeviceRTLConfig.cmake");
    let cmake_version = include_str!("../../../../cmake/DeviceRTLConfigVersion.cmake")
        .replace("@VERSION@", env!("CARGO_PKG_VERSION"));
    Ok(Files::from([
        (
            RuntimeDir::CLANG_CONFIG.into(),
            Compiler::runtime_config(Language::C, families, vendors)?.into(),
        ),
        (
            RuntimeDir::FLANG_CONFIG.into(),
            Compiler::runtime_config(Language::Fortran, families, vendors)?.into(),
        ),
        ("cmake/DeviceRTLConfig.cmake".into(), cmake_config.into()),
        ("cmake/DeviceRTLConfigVersion.cmake".into(), cmake_version.into()),
    ]))
}

/// The archive and the bitcode.
pub(crate) fn family_files(family: Family) -> [String; 2] {
    [RuntimeDir::ARCHIVE.into(), RuntimeDir::bitcode_name(family)]
        .map(|name| format!("{}/{name}", family.triple()))
}

fn archive(built: &Built) -> Result<Vec<u8>> {
    // The writer cannot read bitcode, and its hook for symbols is a plain function, so the index
    // comes from parsing the module again. It is the build's own, verified output.
    static BITCODE: ObjectReader = ObjectReader {
        get_symbols: |bytes, add| {
            let context = llvm::Context::new();
            let symbols = context.parse("the runtime", bytes).map_err(io::Error::other)?.symbols();
            let mut defined = symbols.iter().filter(|symbol| symbol.is_defined);
            defined.try_for_each(|symbol| add(symbol.name.as_bytes())).map(|()| true)
        },
        ..DEFAULT_OBJECT_READER
    };
    let name = RuntimeDir::bitcode_name(built.family);
    let members = [NewArchiveMember::new(built.bitcode.as_slice(), &BITCODE, name)];
    let mut archive = Cursor::new(Vec::new());
    ar_archive_writer::write_archive_to_stream(
        &mut archive,
        &members,
        ArchiveKind::Gnu,
        false,
        None,
    )
    .map_err(|cause| Error::Write { path: RuntimeDir::ARCHIVE.into(), cause })?;
    Ok(archive.into_inner())
}

/// Makes `folder` hold `files` and their manifest, and says whether anything had to change.
///
/// The new build is written in full beside the folder, and the two change places in one step, so
/// that whenever the process dies the folder is wholly the old build or wholly the new one.
pub(crate) fn publish(folder: &RuntimeDir, manifest: &Manifest, mut files: Files) -> Result<bool> {
    files::create_folder(folder.path())?;
    let path = fs::canonicalize(folder.path())?;
    let _lock = files::lock(&path.join(LOCK))?;
    let old = Manifest::read(folder).ok();
    // Left alone, the files keep their times, and nothing that depends on them is rebuilt.
    if old.as_ref() == Some(manifest) && manifest.damaged_files(folder).is_empty() {
        return Ok(false);
    }
    files.insert(RuntimeDir::MANIFEST.into(), manifest.to_json().into());

    let parent = path.parent().unwrap_or(&path);
    let prefix = format!(".{}-draft-", path.file_name().unwrap_or_default().display());
    [parent, &path].iter().for_each(|place| remove_drafts(place, &prefix));
    let draft_in = |place: &Path| {
        let draft = tempfile::Builder::new().prefix(&prefix).tempdir_in(place)?;
        files
            .iter()
            .try_for_each(|(name, bytes)| write_durably(&draft.path().join(name), bytes))?;
        Result::<_>::Ok(draft)
    };
    let obsolete = Family::ALL.into_iter().filter(|family| !manifest.targets.contains_key(family));
    let obsolete: Vec<_> = obsolete.flat_map(family_files).collect();
    let is_replaced = |name: &str| files.contains_key(name) || obsolete.iter().any(|it| it == name);
    if let Some(others) = other_files(&path, is_replaced)
        && let Ok(draft) = draft_in(parent)
        && swap(draft.path(), &path, &others).is_ok()
    {
        return Ok(true);
    }

    // Some folders cannot be swapped: a mount point, one on NFS, or one that is used for much else.
    // Their files are renamed in one by one, with no manifest there until all of them are.
    let draft = draft_in(&path)?;
    files::remove(&folder.manifest())?;
    obsolete.iter().try_for_each(|name| files::remove(&path.join(name)))?;
    let listed = manifest.files.keys().map(String::as_str);
    for name in listed.chain([RuntimeDir::MANIFEST]) {
        let target = path.join(name);
        target.parent().map_or(Ok(()), files::create_folder)?;
        fs::rename(draft.path().join(name), &target)?;
    }
    Ok(true)
}

/// The files in `folder` that have to outlive a swap, unless it should not be swapped at all.
fn other_files(folder: &Path, is_replaced: impl Fn(&str) -> bool) -> Option<Vec<PathBuf>> {
    // A shell that is in the folder would be left in the old one.
    if env::current_dir().is_ok_and(|working| working.starts_with(folder)) {
        return None;
    }
    let mut others = Vec::new();
    for entry in walkdir::WalkDir::new(folder).min_depth(1) {
        let entry = entry.ok()?;
        let name = entry.path().strip_prefix(folder).ok()?;
        let is_empty_folder = || fs::read_dir(entry.path()).is_ok_and(|mut it| it.next().is_none());
        if others.len() > MAX_OTHER_FILES || entry.file_type().is_dir() && is_empty_folder() {
            return None;
        } else if !entry.file_type().is_dir() && !name.to_str().is_some_and(&is_replaced) {
            others.push(name.to_owned());
        }
    }
    Some(others)
}

fn swap(draft: &Path, folder: &Path, others: &[PathBuf]) -> io::Result<()> {
    // The lock is among these, and stays the very file that waiting builds have open.
    for name in others {
        let link = draft.join(name);
        link.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::hard_link(folder.join(name), link)?;
    }
    fs::set_permissions(draft, fs::metadata(folder)?.permissions())?;
    Ok(renameat_with(CWD, draft, CWD, folder, RenameFlags::EXCHANGE)?)
}

/// A full disk may not be reported until the data is flushed.
fn write_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    files::write(path, bytes)?;
    Ok(fs::File::open(path)?.sync_data()?)
}

/// Clears away what killed builds left. One that cannot be removed does no harm.
fn remove_drafts(place: &Path, prefix: &str) {
    for entry in fs::read_dir(place).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}
