//! A folder of programs, with their libraries and `run.sh`, for another machine.

use std::{
    io,
    path::{Path, PathBuf},
};

use driver::{
    Observer,
    package::write_tar,
    process,
    toolchain::{Clang, LLVM_MAJOR},
};
use fs_err::{self as fs, os::unix::fs::symlink};
use xshell::{Shell, cmd};

use super::gpu::SCRIPT;
use crate::{Error, Result};

const MEGABYTE: u64 = 1_000_000;
const MAX_BYTES: u64 = 60 * MEGABYTE;
const PARTS: [&str; 2] = ["lib", "programs"];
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
        let parent = self.folder.parent().unwrap_or(&self.folder);
        fs::create_dir_all(parent)?;
        let (shell, holder) = (Shell::new()?, tempfile::tempdir_in(parent)?);
        let staged = shell.create_dir(holder.path().join("bundle"))?;
        fs::copy(scratch.join(SCRIPT), staged.join(SCRIPT))?;
        let parts = PARTS.map(|part| scratch.join(part));
        if size(&parts[0])? + size(&parts[1])? < MAX_BYTES {
            observer.run(cmd!(shell, "cp -R {parts...} {staged}"))?;
        } else {
            observer.status("Packing", "the libraries, which takes minutes when libLLVM is one");
            let archive = staged.join("packed.tar");
            write_tar(scratch, &PARTS, fs::File::create(&archive)?)?;
            // gzip would leave libLLVM too large for the limit.
            observer.run(cmd!(shell, "xz --threads=0 {archive}"))?;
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
            match name.split_once(".so").map_or(&*name, |(stem, _)| stem) {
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

fn host_library_name() -> Result<PathBuf> {
    let link = Clang::find()?.bin.join("../lib/libomp.so");
    Ok(fs::canonicalize(&link)?.file_name().unwrap_or_default().into())
}

fn size(folder: &Path) -> io::Result<u64> {
    let entries = walkdir::WalkDir::new(folder).into_iter();
    entries.map(|entry| Ok(entry?.metadata()?.len())).sum()
}
