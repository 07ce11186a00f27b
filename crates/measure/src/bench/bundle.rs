//! A folder of programs, with their libraries and `run.sh`, for another machine.

use std::{
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use driver::{
    Observer,
    package::write_tar,
    process,
    toolchain::{Clang, LLVM_MAJOR},
};
use fs_err::{self as fs, os::unix::fs::symlink};
use walkdir::WalkDir;
use xshell::{Shell, cmd};

use super::gpu::{ABOUT, IDIOMS, SCRIPT};
use crate::{Error, Result};

const MEGABYTE: u64 = 1_000_000;
const MAX_BYTES: u64 = 60 * MEGABYTE;
const CASES: &str = "cases";
const PARTS: [&str; 4] = ["lib", "programs", CASES, IDIOMS];
/// Every Linux has these, and a GPU's driver needs the machine's own.
const SYSTEM_LIBRARIES: &[&str] =
    &["libc", "libm", "libdl", "librt", "libpthread", "libstdc++", "libgcc_s"];

/// Where a bundle goes, and where its offload libraries come from.
pub struct Destination {
    folder: PathBuf,
    offload_library: PathBuf,
}

impl Destination {
    /// Refuses what cannot work before anything is built.
    pub fn new(folder: &Path, offload_libraries: Option<&Path>) -> Result<Self> {
        if fs::read_dir(folder).map_or(folder.exists(), |mut files| files.next().is_some()) {
            return Err(Error::Occupied(folder.into()));
        }
        let libraries = match offload_libraries {
            Some(libraries) => libraries.into(),
            None => Clang::find()?.bin.join("../lib"),
        };
        let offload_library = libraries.join(format!("libomptarget.so.{LLVM_MAJOR}.1"));
        if !offload_library.is_file() {
            return Err(Error::NoOffloadLibrary(offload_library));
        }
        Ok(Self { folder: driver::absolute(folder)?, offload_library })
    }

    /// Takes the programs and the script from `scratch`, and returns the bundle's size.
    pub fn write(self, scratch: &Path, observer: Observer<'_>) -> Result<u64> {
        self.copy_libraries(&scratch.join("lib"), observer)?;
        fs::create_dir_all(scratch.join(CASES))?;
        copy_libraries_of_programs(scratch, observer)?;
        let parent = self.folder.parent().unwrap_or(&self.folder);
        fs::create_dir_all(parent)?;
        let (shell, holder) = (Shell::new()?, tempfile::tempdir_in(parent)?);
        let staged = shell.create_dir(holder.path().join("bundle"))?;
        for name in [SCRIPT, ABOUT] {
            fs::copy(scratch.join(name), staged.join(name))?;
        }
        let parts = PARTS.map(|part| scratch.join(part));
        let plain_bytes = parts.iter().chain([&staged]).map(|part| size(part));
        if plain_bytes.sum::<io::Result<u64>>()? < MAX_BYTES {
            observer.run(cmd!(shell, "cp -R {parts...} {staged}"))?;
        } else {
            observer.status("Packing", "the bundle, which takes minutes when it has libLLVM");
            let archive = staged.join("packed.tar");
            let parts = in_packing_order(scratch)?;
            let parts = Vec::from_iter(parts.iter().map(String::as_str));
            write_tar(scratch, &parts, fs::File::create(&archive)?)?;
            // gzip would leave libLLVM too large for the limit, and a smaller dictionary the cases.
            observer.run(cmd!(shell, "xz --threads=0 --x86 --lzma2=dict=64MiB {archive}"))?;
        }
        let bytes = size(&staged)?;
        if bytes >= MAX_BYTES {
            let [megabytes, limit] = [bytes, MAX_BYTES].map(|bytes| bytes / MEGABYTE);
            return Err(Error::BundleTooLarge { megabytes, limit });
        }
        fs::rename(&staged, &self.folder)?;
        Ok(bytes)
    }

    /// Copies libomptarget and what it loads.
    fn copy_libraries(&self, folder: &Path, observer: Observer<'_>) -> Result<()> {
        let library = &self.offload_library;
        fs::create_dir_all(folder)?;
        fs::copy(library, folder.join(library.file_name().unwrap_or_default()))?;
        for (name, path) in process::libraries(library, observer)? {
            let Some(path) = path else {
                return Err(Error::NoLibrary { user: library.clone(), name });
            };
            match stem(&name) {
                stem if SYSTEM_LIBRARIES.contains(&stem) => {}
                "libomp" => {
                    // Programs ask for it by the name of clang's copy, and libomptarget as
                    // libomp.so. Both have to get this file, or it would be loaded twice.
                    let (file, link) = (host_library_name()?, folder.join("libomp.so"));
                    fs::copy(path, folder.join(&file))?;
                    if !link.exists() {
                        symlink(file, &link)?;
                    }
                }
                _ => _ = fs::copy(path, folder.join(name))?,
            }
        }
        Ok(())
    }
}

/// The parts, with all builds of one case side by side, since those have much in common.
fn in_packing_order(scratch: &Path) -> io::Result<Vec<String>> {
    let folders = WalkDir::new(scratch.join(CASES)).min_depth(3).max_depth(3).into_iter();
    let mut cases = folders.map(|it| Ok(it?.into_path())).collect::<io::Result<Vec<_>>>()?;
    cases.sort_by(|a, b| (a.file_name(), a).cmp(&(b.file_name(), b)));
    let cases = cases.iter().filter_map(|path| path.strip_prefix(scratch).ok()?.to_str());
    Ok(PARTS.into_iter().filter(|part| *part != CASES).chain(cases).map(String::from).collect())
}

fn stem(library: &str) -> &str {
    library.split_once(".so").map_or(library, |(stem, _)| stem)
}

/// Copies what the programs load for themselves, such as libatomic.
fn copy_libraries_of_programs(scratch: &Path, observer: Observer<'_>) -> Result<()> {
    let offloading =
        process::libraries(&Clang::find()?.bin.join("../lib/libomptarget.so"), observer)?;
    let files = ["programs", CASES].into_iter().flat_map(|it| WalkDir::new(scratch.join(it)));
    for entry in files {
        let program = entry.map_err(io::Error::from)?.into_path();
        if !program.is_file() || program.metadata()?.mode() & 0o100 == 0 {
            continue;
        }
        for (name, path) in process::libraries(&program, observer)? {
            let is_there = [scratch.join("lib").join(&name), program.with_file_name(&name)];
            let is_there = is_there.iter().any(|path| path.exists());
            if !is_there
                && !offloading.contains_key(&name)
                && !SYSTEM_LIBRARIES.contains(&stem(&name))
            {
                let missing = || Error::NoLibrary { user: program.clone(), name: name.clone() };
                fs::copy(path.ok_or_else(missing)?, scratch.join("lib").join(&name))?;
            }
        }
    }
    Ok(())
}

fn host_library_name() -> Result<PathBuf> {
    let link = Clang::find()?.bin.join("../lib/libomp.so");
    Ok(fs::canonicalize(&link)?.file_name().unwrap_or_default().into())
}

fn size(folder: &Path) -> io::Result<u64> {
    let entries = WalkDir::new(folder).into_iter();
    entries.map(|entry| Ok(entry?.metadata()?.len())).sum()
}
