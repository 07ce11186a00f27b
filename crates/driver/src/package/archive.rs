//! The release archives. Each unpacks to one folder of its own name.

use std::{
    env,
    path::{Path, PathBuf},
};

use flate2::{Compression, write::GzEncoder};
use fs_err as fs;

use super::{Package, notices, prefix::Prefix, tarball::write_tar};
use crate::{
    Error, Observer, PackageError, Result, RuntimeDir, files, process, sources::Sources, toolchain,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The runtime folder alone. It is bitcode, so it serves every host.
pub fn runtime_archive(package: &Package, into: &Path) -> Result<PathBuf> {
    let name = format!("devicertl-runtime-{VERSION}");
    pack(&name, into, |folder| package.write(&RuntimeDir::new(folder)))
}

/// A prefix with the running tool, its libLLVM, the runtime and its sources, the licences of what
/// is in them, and `extras` by path.
pub fn tool_archive(
    package: &Package,
    extras: &[(&str, String)],
    into: &Path,
    observer: Observer<'_>,
) -> Result<PathBuf> {
    let name = format!("devicertl-{VERSION}-{}-{}", env::consts::ARCH, env::consts::OS);
    pack(&name, into, |folder| {
        Prefix { path: folder, force: false }.install(package, observer)?;
        let tool = toolchain::own_path()?;
        notices::write(&tool, folder)?;
        files::create_folder(&folder.join("bin"))?;
        fs::copy(&tool, folder.join("bin/devicertl"))?;
        // The tool's rpath starts with ../lib.
        let mut libraries = process::libraries(&tool, observer)?.into_iter();
        let Some((name, Some(path))) = libraries.find(|(name, _)| name.starts_with("libLLVM"))
        else {
            return Err(PackageError::NoLlvm(tool).into());
        };
        fs::copy(path, folder.join("lib").join(name))?;
        Sources::find()?.write_to(&folder.join(Sources::RELEASE_FOLDER))?;
        extras.iter().try_for_each(|(name, text)| files::write(&folder.join(name), text.as_bytes()))
    })
}

fn pack(name: &str, into: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    files::create_folder(into)?;
    let staging = tempfile::tempdir_in(into)?;
    fill(&staging.path().join(name))?;
    let (draft, archive) = (staging.path().join("draft"), into.join(format!("{name}.tar.gz")));
    let compressed = GzEncoder::new(fs::File::create(&draft)?, Compression::default());
    let written = write_tar(staging.path(), &[name], compressed).and_then(GzEncoder::finish);
    written.map_err(|cause| Error::Write { path: archive.clone(), cause })?;
    fs::rename(draft, &archive)?;
    Ok(archive)
}
