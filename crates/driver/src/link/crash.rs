//! After a failure inside LLVM: finds the kernel that causes it, and leaves a folder that
//! reproduces it.

use std::{
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::ExitStatus,
};

use fs_err as fs;
use llvm::Context;
use pipeline_config::{Plan, Settings, Stage};
use rustix::process::Signal;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{Emit, Link, job::LinkJob, resolve::Program};
use crate::{
    Error, Observer, Result, RuntimeDir,
    error::{Crash, LinkError},
    files, stage, toolchain,
    worker::{Job, Worker},
};

/// Joins the program's own code into one file, with some of its kernels.
#[derive(Serialize, Deserialize)]
pub(crate) struct Extract {
    link: Link,
    /// Without a list, all of them stay.
    kernels: Option<Vec<String>>,
    output: PathBuf,
}

impl Job for Extract {
    const NAME: &str = "extract";
    /// The kernels that stayed.
    type Output = Vec<String>;

    fn run(self, _: &Settings) -> Result<Vec<String>> {
        let (Self { link, kernels, output }, context) = (self, Context::new());
        let mut program = Program::new(&context, link.arch, &link.roots);
        link.inputs.iter().try_for_each(|input| program.add(input))?;
        program.take_needed(0)?;
        let kept = program.module.edit(|ir| {
            let all = ir.definitions().into_iter().filter(|function| function.is_kernel());
            let (kept, dropped): (Vec<_>, _) =
                all.partition(|it| kernels.as_ref().is_none_or(|names| names.contains(&it.name())));
            dropped.into_iter().for_each(|kernel| ir.internalize(*kernel));
            kept.iter().map(|kernel| kernel.name()).collect()
        });
        stage::family_machine(link.arch.family)?.run_passes(&mut program.module, "globaldce")?;
        program.module.write(&output)?;
        Ok(kept)
    }
}

/// `crash` with its kernel and a reproducer, or as it is if it cannot be made to happen again.
pub(super) fn explain(link: &Link, plan: &Plan, crash: Error, observer: Observer<'_>) -> Error {
    match &crash {
        Error::Crash { status, output, .. } if !was_stopped_from_outside(*status) => {
            observer.status("Narrowing", "a failure of LLVM down to its kernel");
            let Ok(Some((kernels, command))) = reproduce(link, plan) else { return crash };
            let (arch, status, output) = (link.arch, *status, output.clone());
            LinkError::Crash(Crash { arch, status, output, kernels, command }.into()).into()
        }
        _ => crash,
    }
}

/// By the user, or for want of memory. Trying again would not be welcome.
fn was_stopped_from_outside(status: ExitStatus) -> bool {
    let signals = [Signal::KILL, Signal::INT, Signal::TERM, Signal::HUP, Signal::XCPU];
    signals.iter().any(|signal| status.signal() == Some(signal.as_raw()))
}

/// The fewest kernels that halving finds to fail, and a command that shows it.
fn reproduce(link: &Link, plan: &Plan) -> Result<Option<(Vec<String>, String)>> {
    let folder = TempDir::with_prefix_in("devicertl-crash-", std::env::temp_dir())?;
    let scratch = files::scratch_folder()?;
    let (family, input) = (link.arch.family, folder.path().join("program.bc"));
    let worker =
        Worker { plan, stage: Stage::Link, family, time_passes: false, observer: Observer::SILENT };
    let extract = |kernels: Option<&[String]>| {
        let kernels = kernels.map(Vec::from);
        worker.run(&Extract { link: link.clone(), kernels, output: input.clone() })
    };
    let fails_with = |kernels: &[String]| {
        let link = Link { inputs: vec![input.clone().into()], ..link.clone() };
        let job = LinkJob { link, folder: scratch.path().into(), heap_bytes: None };
        extract(Some(kernels)).is_ok() && matches!(worker.run(&job), Err(Error::Crash { .. }))
    };

    let (all, _) = extract(None)?;
    let mut suspects = &all[..];
    while !suspects.is_empty() {
        let (first, second) = suspects.split_at(suspects.len() / 2);
        let mut halves = [first, second].into_iter().filter(|half| half.len() < suspects.len());
        let Some(half) = halves.find(|half| fails_with(half)) else { break };
        suspects = half;
    }
    // This also leaves their file in the folder.
    if !fails_with(suspects) {
        return Ok(None);
    }

    let runtime = RuntimeDir::new(folder.path());
    files::write(&runtime.archive(family), &fs::read(&link.runtime)?)?;
    let command = command_line(link, plan, &runtime, &input)?;
    fs::write(folder.keep().join("reproduce.sh"), format!("{command}\n"))?;
    Ok(Some((suspects.into(), command)))
}

fn command_line(link: &Link, plan: &Plan, runtime: &RuntimeDir, input: &Path) -> Result<String> {
    let text = |path: &Path| path.display().to_string();
    let mut words = vec![text(&toolchain::own_path()?), "link".into()];
    words.extend([format!("--arch={}", link.arch), format!("--runtime={}", text(runtime.path()))]);
    for setting in plan.entries().iter().filter(|it| it.section == Stage::Link.name()) {
        let mut value = setting.value.clone();
        if let ("llvm-args", Some(list)) = (&*setting.key, value.as_array_mut()) {
            list.extend(link.llvm_args.iter().map(|it| it.as_str().into()));
        }
        if value != setting.default {
            words.push(format!("--set={}={value}", setting.name()));
        }
    }
    let output = input.with_file_name(match link.emit {
        Emit::IrText | Emit::Bitcode => "linked.bc",
        Emit::Assembly => "linked.s",
        Emit::Image => "image",
    });
    words.extend([text(input), "-o".into(), text(&output)]);
    Ok(shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default())
}
