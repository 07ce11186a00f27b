//! Standing in for `clang-linker-wrapper`, which finds the device code in a host link.

use std::{
    collections::BTreeSet,
    ffi::OsString,
    path::{Path, PathBuf},
    process::{Command, ExitStatus},
};

use super::{
    DEVICE_FOLDER, HOST_LINKER, Hook, TIMINGS_VARIABLE, Words, expand, offload, private_runtime,
};
use crate::{
    Error, Observer, Result, RuntimeDir,
    link::{
        LinkError,
        inputs::{self, Member},
        launches, timings_path,
    },
    scratch_folder, settings,
    timings::Timings,
};
use fs_err as fs;

pub struct HostLink {
    pub status: ExitStatus,
    /// The times of the device links, and the file that they were written to.
    pub timings: Option<(Timings, PathBuf)>,
}

#[derive(Default)]
struct HostArgs {
    output: Option<PathBuf>,
    architectures: BTreeSet<String>,
    files: Vec<PathBuf>,
}

impl HostArgs {
    fn parse(words: Vec<String>) -> Self {
        let (mut args, mut words) = (Self::default(), Words(words.into_iter()));
        let (mut folders, mut libraries) = (Vec::new(), Vec::new());
        while let Some(word) = words.0.next() {
            let mut value = |names: &[&str]| words.value(&word, names);
            if let Some(output) = value(&["-o"]) {
                args.output = Some(output.into());
            } else if let Some(arch) = value(&["--should-extract"]) {
                args.architectures.extend(offload::processor(&arch));
            } else if let Some(folder) = value(&["-L", "--library-path"]) {
                folders.push(folder.into());
            } else if let Some(name) = value(&["-l", "--library"]) {
                libraries.push(name);
            } else if !word.starts_with('-') {
                args.files.push(word.into());
            }
        }
        let found =
            libraries.iter().filter_map(|it| inputs::find_library(it, &folders, &["so", "a"]));
        args.files.extend(found);
        args.files.retain(|file| file.is_file() && !is_shared_library(file));
        args.files.sort();
        args.files.dedup();
        args
    }
}

/// A shared library brings its own finished images.
fn is_shared_library(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().split('.').any(|part| part == "so"))
}

impl Hook {
    /// Runs the real wrapper, with the device linkers of the hook in `folder`.
    pub fn link_host(
        &self,
        folder: &Path,
        arguments: &[OsString],
        observer: Observer<'_>,
    ) -> Result<HostLink> {
        let args = HostArgs::parse(expand(arguments)?);
        // The runtime may have been built again since the hook was written.
        settings::check_for_link(&self.plan()?, &RuntimeDir::new(&self.runtime))?;
        let mut all = Vec::new();
        for file in &args.files {
            let members = inputs::members(file)?;
            check_architectures(&members, &args.architectures, observer)?;
            all.extend(members.into_iter().filter(offload::has_device_code));
        }
        private_runtime::check(&all, &args.architectures)?;

        let wrapper = self.llvm_bin.join(HOST_LINKER);
        let mut device_linkers = OsString::from("--device-compiler=-B");
        device_linkers.push(folder.join(DEVICE_FOLDER));
        let mut command = Command::new(&wrapper);
        command.arg(device_linkers).args(arguments);
        let _launches = launches::offer(&mut command, &self.llvm_bin)?;
        let times = self.timings.then(scratch_folder).transpose()?;
        command.envs(times.iter().map(|times| (TIMINGS_VARIABLE, times.path())));
        observer.command(format!("{command:?}"));
        let status = command.status().map_err(|cause| Error::Start { program: wrapper, cause })?;

        let mut timings = None;
        if let Some(times) = times.filter(|_| status.success()) {
            let path = timings_path(args.output.as_deref().unwrap_or("a.out".as_ref()));
            let all = gather_timings(times.path())?;
            all.write(&path)?;
            timings = Some((all, path));
        }
        Ok(HostLink { status, timings })
    }
}

/// Refuses device code that lacks one of the `wanted` architectures, which clang would leave out
/// of that image in silence.
fn check_architectures(
    members: &[Member],
    wanted: &BTreeSet<String>,
    observer: Observer<'_>,
) -> Result<()> {
    let mut with_device_code = Vec::new();
    for member in members {
        let found = offload::architectures(member)?;
        if !found.is_empty() {
            with_device_code.push((member.name.clone(), found));
        }
    }
    for arch in wanted {
        let lacking = with_device_code.iter().filter(|(_, found)| !found.contains(arch));
        let errors: Vec<_> = lacking
            .map(|(name, found)| LinkError::WrongArch {
                name: name.clone(),
                found: found.iter().cloned().collect::<Vec<_>>().join(" and "),
                wanted: arch.clone(),
            })
            .collect();
        // An archive may hold a member for each architecture, of which the program uses one.
        let is_refused = errors.len() == with_device_code.len();
        for error in errors {
            if is_refused {
                return Err(error.into());
            }
            observer.warn(format!("{error}, if the program uses it"));
        }
    }
    Ok(())
}

fn gather_timings(folder: &Path) -> std::io::Result<Timings> {
    let mut stages = Vec::new();
    for entry in fs::read_dir(folder)? {
        stages.extend(serde_json::from_slice::<Timings>(&fs::read(entry?.path())?)?.stages);
    }
    stages.sort_by(|a, b| a.target.cmp(&b.target));
    Ok(Timings::new(stages))
}
