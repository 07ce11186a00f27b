//! Builds a source with stock clang or flang, with the IR that the simulator needs.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::Context;
use driver::{
    Observer, RuntimeDir,
    build::{self, Request},
    toolchain::{Clang, Vendors},
};
use targets::Family;
use xshell::{Shell, cmd};

use super::Args;
use crate::{cli::PipelineArgs, ui::Ui};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
    Fortran,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        Some(match &*extension.to_ascii_lowercase() {
            "c" if extension == "c" => Self::C,
            "c" | "cc" | "cpp" | "cxx" | "c++" => Self::Cxx,
            "f" | "for" | "f90" | "f95" | "f03" | "f08" => Self::Fortran,
            _ => return None,
        })
    }
}

pub fn compile(args: &Args, language: Language, folder: &Path, ui: &Ui) -> anyhow::Result<PathBuf> {
    let mut flags = Vec::new();
    for text in &args.cflags {
        flags.extend(
            shlex::split(text).with_context(|| format!("--cflags `{text}` has an open quote"))?,
        );
    }
    let compiler = Clang::find()?.tool(match language {
        Language::C => "clang",
        Language::Cxx => "clang++",
        Language::Fortran => "flang",
    })?;
    let observer = Observer(&|event| ui.observe(event));
    let runtime = RuntimeDir::or_default(args.runtime.as_deref())?;
    // One that is there stays as it is, since it may have been built with other settings.
    if args.runtime.is_none() && runtime.require(args.arch.family).is_err() {
        let request = Request {
            plan: &PipelineArgs::default().plan()?,
            families: &Family::ALL,
            folder: &runtime,
            debug: false,
            save_temps: false,
            timings: false,
        };
        build::build(&request, observer)?;
    }
    runtime.require(args.arch.family)?;
    let runtime = runtime_flags(&runtime, args.arch.family, language);
    // Flang leaves a file for each module.
    let modules = (language == Language::Fortran).then_some([Path::new("-module-dir"), folder]);
    let modules = modules.iter().flatten();

    let (shell, source, arch) = (Shell::new()?, Path::new(".").join(&args.input), args.arch.name);
    let source = if args.input.to_string_lossy().starts_with('-') { &source } else { &args.input };
    let (program, embed) =
        (folder.join(source.file_stem().unwrap_or_default()), simulator::EMBED_FLAGS);
    observer.run(cmd!(
        shell,
        "{compiler} -O2 -fopenmp --offload-arch={arch} {runtime...} {embed...} {modules...} {source} {flags...} -lm -o {program}"
    ))?;
    Ok(program)
}

/// Another runtime's folder has no configuration file, and ours may be older than the vendors' tools.
fn runtime_flags(runtime: &RuntimeDir, family: Family, language: Language) -> Vec<OsString> {
    let option = |name: &str, path: &Path| [name.as_ref(), path.as_os_str()].into_iter().collect();
    let (libraries, vendors) = (runtime.family_folder(family), Vendors::find());
    let mut flags = vec!["-Xoffload-linker".into(), option("-L", &libraries)];
    match (family, language) {
        (Family::Amdgpu, _) => {
            flags.extend(
                vendors.rocm_device_libs.map(|path| option("--rocm-device-lib-path=", &path)),
            );
        }
        (Family::Nvptx, Language::Fortran) => {
            flags.extend(
                vendors
                    .cuda
                    .iter()
                    .flat_map(|path| ["-Xlinker".into(), option("--cuda-path=", path)]),
            );
        }
        (Family::Nvptx, _) => flags.extend(vendors.cuda.map(|path| option("--cuda-path=", &path))),
    }
    flags
}
