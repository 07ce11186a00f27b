//! The release archives. Each unpacks to one folder of its own name.

use std::{
    env,
    path::{Path, PathBuf},
};

use xshell::{Shell, cmd};

use super::{Package, Prefix};
use crate::{Observer, PackageError, Result, RuntimeDir, files, sources::Sources, toolchain};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Equal files give an equal archive, whoever packs them and whenever.
const TAR_FLAGS: &[&str] = &[
    "--sort=name",
    "--owner=0",
    "--group=0",
    "--numeric-owner",
    "--mode=u+w,go=rX",
    "--mtime=2000-01-01 00:00Z",
];

/// The runtime folder alone. It is bitcode, so it serves every host.
pub fn runtime_archive(package: &Package, into: &Path, observer: Observer<'_>) -> Result<PathBuf> {
    let name = format!("devicertl-runtime-{VERSION}");
    pack(&name, into, observer, |folder| package.write(&RuntimeDir::new(folder)))
}

/// A prefix with the running tool, its libLLVM, the runtime and its sources, and `extras` by path.
pub fn tool_archive(
    package: &Package,
    extras: &[(&str, String)],
    into: &Path,
    observer: Observer<'_>,
) -> Result<PathBuf> {
    let name = format!("devicertl-{VERSION}-{}-{}", env::consts::ARCH, env::consts::OS);
    pack(&name, into, observer, |folder| {
        Prefix { path: folder, force: false }.install(package, observer)?;
        let (shell, tool) = (Shell::new()?, toolchain::own_path()?);
        shell.copy_file(&tool, shell.create_dir(folder.join("bin"))?.join("devicertl"))?;
        // The tool's rpath starts with ../lib.
        let libraries = observer.run(cmd!(shell, "ldd {tool}"))?;
        let libraries = String::from_utf8_lossy(&libraries);
        let (name, path) = find_llvm(&libraries).ok_or(PackageError::NoLlvm(tool))?;
        shell.copy_file(path, folder.join("lib").join(name))?;
        Sources::find()?.write_to(&folder.join(Sources::RELEASE_FOLDER))?;
        extras.iter().try_for_each(|(name, text)| files::write(&folder.join(name), text.as_bytes()))
    })
}

/// The name and the path of libLLVM in ldd's listing.
fn find_llvm(listing: &str) -> Option<(&str, &str)> {
    let line = listing.lines().map(str::trim).find(|line| line.starts_with("libLLVM"))?;
    line.rsplit_once(" (")?.0.split_once(" => ")
}

fn pack(
    name: &str,
    into: &Path,
    observer: Observer<'_>,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    files::create_folder(into)?;
    let staging = tempfile::tempdir_in(into)?;
    fill(&staging.path().join(name))?;
    let (shell, file) = (Shell::new()?, format!("{name}.tar.gz"));
    shell.change_dir(staging.path());
    observer.run(cmd!(shell, "tar --create --gzip {TAR_FLAGS...} --file {file} {name}"))?;
    let archive = into.join(&file);
    fs_err::rename(staging.path().join(file), &archive)?;
    Ok(archive)
}
