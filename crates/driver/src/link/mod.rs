//! The `link` stage: a program's device code and the runtime, optimized together.

mod crash;
pub mod hook;
mod image;
mod inputs;
mod job;
mod launches;
mod resolve;
mod rewrites;
mod vendor_math;

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use fs_err as fs;
use pipeline_config::{Plan, Stage};
use rewrite::Verdict;
use serde::{Deserialize, Serialize};
use targets::{Arch, Limit};

pub use self::rewrites::prepare_for;
pub(crate) use self::{crash::Extract, job::LinkJob};
pub use self::{image::Linkers, inputs::Input};
pub use crate::error::LinkError;
pub use crate::ir::fortran::adopt as adopt_fortran;
use crate::{
    Error, Observer, Result, error::readable, scratch_folder, settings, timings::StageTime,
    worker::Worker,
};

/// The form of the stage's output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Emit {
    IrText,
    Bitcode,
    /// AMDGPU assembly, or PTX.
    Assembly,
    /// A code object or a cubin, ready to be loaded.
    Image,
}

/// One link for one architecture.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Link {
    pub arch: Arch,
    /// Target features, such as `+xnack` or `+ptx88`.
    pub features: Vec<String>,
    pub inputs: Vec<Input>,
    /// The runtime's archive.
    pub runtime: PathBuf,
    /// Symbols to link in and keep although nothing refers to them.
    pub roots: Vec<String>,
    /// Options for LLVM from clang's command line, after those of `link.llvm-args`.
    pub llvm_args: Vec<String>,
    /// Options that this stage does not know, for the linker that makes the image.
    #[serde(skip)]
    pub linker_args: Vec<OsString>,
    pub emit: Emit,
}

pub struct Linked {
    pub bytes: Vec<u8>,
    /// OpenMPOpt's remarks, as LLVM prints them.
    pub remarks: Vec<String>,
    pub time: StageTime,
}

impl Link {
    pub fn new(arch: Arch, runtime: PathBuf, emit: Emit) -> Self {
        Self {
            arch,
            features: Vec::new(),
            inputs: Vec::new(),
            runtime,
            roots: Vec::new(),
            llvm_args: Vec::new(),
            linker_args: Vec::new(),
            emit,
        }
    }

    pub fn run(
        &self,
        plan: &Plan,
        linkers: &Linkers,
        time_passes: bool,
        observer: Observer<'_>,
    ) -> Result<Linked> {
        refuse_unsupported(self.arch)?;
        if !self.runtime.is_file() {
            return Err(Error::NoRuntime(self.runtime.clone()));
        }
        let scratch = scratch_folder()?;
        let heap_bytes = settings::heap_of_link(plan);
        let job = LinkJob { link: self.clone(), folder: scratch.path().into(), heap_bytes };
        let family = self.arch.family;
        let worker = Worker { plan, stage: Stage::Link, family, time_passes, observer };
        let (outcome, time) = match worker.run(&job) {
            Err(crash @ Error::Crash { .. }) => {
                return Err(crash::explain(self, plan, crash, observer));
            }
            outcome => outcome?,
        };
        for remark in &outcome.rewrites {
            match remark.verdict {
                Verdict::Applied => observer.command(format!(
                    "link.{} in {}",
                    remark.rewrite,
                    readable(&remark.function)
                )),
                Verdict::Skipped(_) => observer.command(format!("not rewritten: {remark}")),
                Verdict::Doubtful(_) | Verdict::Refused(_) => observer.warn(remark.message()),
            }
        }
        outcome.warnings.iter().for_each(|warning| observer.warn(warning));

        let output = match self.emit {
            Emit::Image => linkers.make_image(self, plan, &outcome, scratch.path(), observer)?,
            _ => outcome.code.clone(),
        };
        Ok(Linked {
            bytes: fs::read(&output)?,
            remarks: outcome.remarks,
            time: StageTime { target: self.arch.to_string(), ..time },
        })
    }
}

/// Fails for an architecture that no program can be linked for.
pub fn refuse_unsupported(arch: Arch) -> Result<(), LinkError> {
    match arch.limit() {
        Some(Limit::Refused(reason)) => Err(LinkError::Unsupported { arch, reason }),
        Some(Limit::Needs(_)) | None => Ok(()),
    }
}

/// After a build for `arch` has failed, says what else it takes, if anything.
pub fn mention_needs(arch: Arch, observer: Observer<'_>) {
    if let Some(Limit::Needs(what)) = arch.limit() {
        observer.warn(format!("{arch} needs {what}"));
    }
}

/// Where `--timings` writes for the output `path`.
pub fn timings_path(output: &Path) -> PathBuf {
    output.with_added_extension("timings.json")
}
