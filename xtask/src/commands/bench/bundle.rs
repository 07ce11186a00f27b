//! Runs on a GPU: a folder of programs with `run.sh`, written for another machine or run here.

use std::{
    os::unix::fs::symlink,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use driver::{
    Observer,
    toolchain::{Clang, LLVM_MAJOR},
};
use fs_err as fs;
use report::bench::{GpuRun, Row, Variant};
use xshell::{Shell, cmd};

use super::{
    Args,
    programs::{Builder, Program},
};
use crate::ui::Ui;

const MAX_BYTES: u64 = 60_000_000;
const SCRIPT: &str = "run.sh";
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
    pub fn new(folder: &Path, args: &Args) -> Result<Self> {
        let vacant =
            fs::read_dir(folder).map_or(!folder.exists(), |mut files| files.next().is_none());
        ensure!(vacant, "{} exists; give --bundle a new or empty folder", folder.display());
        let libraries = match &args.offload_libs {
            Some(libraries) => libraries.clone(),
            None => Clang::find()?.bin.join("../lib"),
        };
        let offload_library = libraries.join(format!("libomptarget.so.{LLVM_MAJOR}.1"));
        ensure!(
            offload_library.is_file(),
            "{} is missing; give --offload-libs the folder that has it",
            offload_library.display()
        );
        Ok(Self { folder: path::absolute(folder)?, offload_library })
    }

    pub fn write(self, builder: &Builder, args: &Args, ui: &Ui) -> Result<()> {
        let (shell, observer) = (Shell::new()?, Observer(&|event| ui.observe(event)));
        let scratch = builder.scratch;
        add_script(builder, args)?;
        self.copy_libraries(&scratch.join("lib"), observer)?;

        let parent = self.folder.parent().unwrap_or(&self.folder);
        fs::create_dir_all(parent)?;
        let holder = tempfile::tempdir_in(parent)?;
        let staged = shell.create_dir(holder.path().join("bundle"))?;
        shell.copy_file(scratch.join(SCRIPT), &staged)?;
        let parts = ["lib", "programs"].map(|part| scratch.join(part));
        if size(&parts[0])? + size(&parts[1])? < MAX_BYTES {
            observer.run(cmd!(shell, "cp -R {parts...} {staged}"))?;
        } else {
            ui.status("Packing", "the libraries, which takes minutes when libLLVM is one");
            let archive = staged.join("packed.tar.xz");
            observer.run(
                cmd!(shell, "tar -cJf {archive} -C {scratch} lib programs").env("XZ_OPT", "-T0"),
            )?;
        }
        let bytes = size(&staged)?;
        ensure!(
            bytes < MAX_BYTES,
            "the bundle would take {} MB, over its limit of 60; choose fewer architectures, or give \
             --offload-libs a libomptarget that needs no libLLVM",
            bytes / 1_000_000
        );
        fs::rename(&staged, &self.folder)?;
        let (folder, megabytes) = (self.folder.display(), bytes as f64 / 1e6);
        ui.status(
            "Wrote",
            format_args!("{folder} ({megabytes:.1} MB); on the GPU machine: sh {SCRIPT}"),
        );
        Ok(())
    }

    /// Copies libomptarget and what it loads.
    fn copy_libraries(&self, folder: &Path, observer: Observer<'_>) -> Result<()> {
        let (shell, library) = (Shell::new()?, &self.offload_library);
        shell.copy_file(library, shell.create_dir(folder)?)?;
        let listing = String::from_utf8(observer.run(cmd!(shell, "ldd {library}"))?)?;
        for (name, place) in listing.lines().filter_map(|line| line.trim().split_once(" => ")) {
            let (path, _address) = place.rsplit_once(" (").with_context(|| {
                format!("{} needs {name}, which this machine lacks", library.display())
            })?;
            match name.split_once(".so").map_or(name, |(stem, _)| stem) {
                stem if SYSTEM_LIBRARIES.contains(&stem) => {}
                "libomp" => {
                    // Programs ask for it by the name of clang's copy, and libomptarget as
                    // libomp.so. Both have to get this file, or it would be loaded twice.
                    let (file, link) = (host_library_name()?, folder.join("libomp.so"));
                    shell.copy_file(path, folder.join(&file))?;
                    if !link.exists() {
                        symlink(file, &link)?;
                    }
                }
                _ => shell.copy_file(path, folder.join(name))?,
            }
        }
        Ok(())
    }
}

fn host_library_name() -> Result<PathBuf> {
    let link = Clang::find()?.bin.join("../lib/libomp.so");
    Ok(fs::canonicalize(&link)?.file_name().unwrap_or_default().into())
}

/// Runs the programs on this machine's GPU, and adds the outcomes to their rows.
pub fn run_here(builder: &Builder, args: &Args, rows: &mut [Row], ui: &Ui) -> Result<()> {
    add_script(builder, args)?;
    ui.status("Running", "the programs on the GPU");
    let (shell, script, size) = (Shell::new()?, builder.scratch.join(SCRIPT), args.gpu_size.get());
    let size_text = size.to_string();
    let done = cmd!(shell, "sh {script} {size_text}").ignore_status().output()?;
    let (table, log) =
        (String::from_utf8_lossy(&done.stdout), String::from_utf8_lossy(&done.stderr));
    ensure!(
        matches!(done.status.code(), Some(0 | 1)),
        "no GPU here fits --arch:\n{}",
        log.trim_end()
    );
    if !log.is_empty() {
        ui.warn(log.trim_end());
    }
    for row in rows {
        let key = format!("{}\t{}\t{}\t", row.kernel, row.architecture, row.variant);
        let Some(outcome) = table.lines().find_map(|line| line.strip_prefix(&key)) else {
            continue;
        };
        match outcome.strip_prefix("PASS\t").and_then(|timing| timing.split_once('\t')) {
            Some((time, rate)) => {
                row.gpu = Some(GpuRun {
                    size,
                    microseconds: time.parse()?,
                    gigabytes_per_second: rate.parse()?,
                });
            }
            None => _ = row.failure.get_or_insert_with(|| "failed on the GPU".to_owned()),
        }
    }
    Ok(())
}

/// Adds the script, and for each architecture the probe by which it tells whether the GPU fits.
fn add_script(builder: &Builder, args: &Args) -> Result<()> {
    let (shell, source) = (Shell::new()?, &builder.scratch.join("probe.c"));
    shell.write_file(builder.scratch.join(SCRIPT), include_str!("run.sh"))?;
    shell.write_file(source, include_str!("probe.c"))?;
    for &arch in &args.architectures {
        let probe = Program { kernel: ".probe", source, arch, variant: Variant::Stock };
        let (built, place) =
            (builder.runnable(&probe)?, builder.scratch.join("programs").join(arch.name));
        fs::rename(&built, place.join("probe"))?;
    }
    Ok(())
}

fn size(folder: &Path) -> Result<u64> {
    let mut bytes = 0;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        bytes += if path.is_dir() { size(&path)? } else { path.metadata()?.len() };
    }
    Ok(bytes)
}
