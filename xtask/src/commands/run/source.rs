//! Builds a source with stock clang or flang, with the IR that the simulator needs.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::Context;
use driver::{
    Observer, RuntimeDir,
    build::{self, Request},
    flang,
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
    let mut flags = vec!["-O2".to_owned()];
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

    let is_like_an_option = args.input.to_string_lossy().starts_with('-');
    let mut input = Path::new(if is_like_an_option { "." } else { "" }).join(&args.input);
    let (mut shell, mut embed) = (Shell::new()?, &simulator::EMBED_FLAGS[..]);
    if language == Language::Fortran {
        if args.arch.family == Family::Nvptx {
            input = flang::compile_for_lto(&input, args.arch, &flags, folder, observer)?;
        }
        (shell, embed) = (flang::shell()?, simulator::EMBED_LINK_FLAGS);
        flags.extend([
            "-Qunused-arguments".into(),
            "-module-dir".into(),
            folder.display().to_string(),
        ]);
    }
    let (program, arch) = (folder.join("program"), args.arch.name);
    let command = cmd!(shell, "{compiler} -fopenmp --offload-arch={arch} {runtime...} {embed...}");
    observer.run(command.arg(input).args(flags).args(["-lm", "-o"]).arg(&program))?;
    Ok(program)
}

/// Another runtime's folder has no configuration file, and ours may be older than the vendors' tools.
fn runtime_flags(runtime: &RuntimeDir, family: Family, language: Language) -> Vec<OsString> {
    let option = |name: &str, path: &Path| [name.as_ref(), path.as_os_str()].into_iter().collect();
    let (libraries, vendors) = (runtime.family_folder(family), Vendors::find());
    let mut flags = vec!["-Xoffload-linker".into(), option("-L", &libraries)];
    flags.extend(match (family, language) {
        (Family::Nvptx, Language::Fortran) => None,
        (Family::Amdgpu, _) => {
            vendors.rocm_device_libs.map(|path| option("--rocm-device-lib-path=", &path))
        }
        (Family::Nvptx, _) => vendors.cuda.map(|path| option("--cuda-path=", &path)),
    });
    flags
}
