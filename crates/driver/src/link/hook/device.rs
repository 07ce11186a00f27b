//! Standing in for `ld.lld` and `clang-nvlink-wrapper`.

use std::{
    collections::BTreeSet,
    env,
    ffi::OsString,
    path::{Path, PathBuf},
};

use targets::{Arch, Family};

use super::{Hook, TIMINGS_VARIABLE, Words, expand};
use crate::{
    Observer, Result, RuntimeDir, files,
    link::{Emit, Input, Link, LinkError, Linkers, inputs::find_library},
    timings::Timings,
    write_whole,
};

/// What clang passes for the LTO that this stage replaces, and for an image that it makes anyway.
const SUPERSEDED: [&str; 7] =
    ["-shared", "--no-undefined", "-v", "-g", "--save-temps", "-save-temps", "--lto-"];

/// A device linker's command line.
#[derive(Debug, Default)]
struct DeviceArgs {
    output: Option<PathBuf>,
    arch: Option<String>,
    emit: Option<Emit>,
    features: Vec<String>,
    /// Each is a file, or `-lNAME`.
    inputs: Vec<Input>,
    library_folders: Vec<PathBuf>,
    cuda_bin: Option<PathBuf>,
    roots: Vec<String>,
    llvm_args: Vec<String>,
    wants_remarks: bool,
    rest: Vec<OsString>,
}

impl DeviceArgs {
    fn parse(words: Vec<String>) -> Self {
        let (mut args, mut words) = (Self::default(), Words(words.into_iter()));
        let mut whole_archive = false;
        while let Some(word) = words.0.next() {
            let mut value = |names: &[&str]| words.value(&word, names);
            if let Some(option) = value(&["-plugin-opt", "--plugin-opt", "-mllvm", "--mllvm"]) {
                args.add_lto_option(option);
            } else if let Some(output) = value(&["-o"]) {
                args.output = Some(output.into());
            } else if let Some(arch) = value(&["-arch", "--arch"]) {
                args.arch = Some(arch);
            } else if let Some(folder) = value(&["-L", "--library-path"]) {
                args.library_folders.push(folder.into());
            } else if let Some(name) = value(&["-l", "--library"]) {
                args.inputs.push(Input { path: format!("-l{name}").into(), whole_archive });
            } else if let Some(symbol) = value(&["-u", "--undefined"]) {
                args.roots.push(symbol);
            } else if let Some(cuda) = value(&["--cuda-path"]) {
                args.cuda_bin.get_or_insert(Path::new(&cuda).join("bin"));
            } else if let Some(folder) = value(&["--ptxas-path"]) {
                args.cuda_bin = Some(folder.into());
            } else if value(&["-plugin", "--plugin"]).is_some() {
            } else if word.ends_with("whole-archive") && word.starts_with('-') {
                whole_archive = !word.ends_with("no-whole-archive");
            } else if word == "--lto-emit-llvm" {
                args.emit = Some(Emit::Bitcode);
            } else if word == "--lto-emit-asm" {
                args.emit = Some(Emit::Assembly);
            } else if SUPERSEDED
                .iter()
                .any(|it| word == *it || it.ends_with('-') && word.starts_with(it))
            {
            } else if !word.starts_with('-') && Path::new(&word).is_file() {
                args.inputs.push(Input { path: word.into(), whole_archive });
            } else {
                args.rest.push(word.into());
            }
        }
        args
    }

    fn add_lto_option(&mut self, option: String) {
        let name = option.trim_start_matches('-');
        if let Some(arch) = name.strip_prefix("mcpu=") {
            self.arch = Some(arch.into());
        } else if let Some(features) = name.strip_prefix("mattr=") {
            self.features.extend(features.split(',').map(String::from));
        } else if name.starts_with("pass-remarks") {
            self.wants_remarks = true;
        } else if name == "emit-llvm" {
            self.emit = Some(Emit::Bitcode);
        } else if option.starts_with('-') && !name.starts_with("lto-embed-bitcode") {
            // The rest, such as `O3`, configure the linker's own LTO.
            self.llvm_args.push(option);
        }
    }
}

impl Hook {
    /// Does the link of one architecture, and returns the remarks that `-Rpass` asked for.
    pub fn link_device(
        &self,
        family: Family,
        arguments: &[OsString],
        observer: Observer<'_>,
    ) -> Result<Vec<String>> {
        let args = DeviceArgs::parse(expand(arguments)?);
        let output = args.output.ok_or(LinkError::MissingArgument("-o"))?;
        let arch = args.arch.ok_or(LinkError::MissingArgument("mcpu"))?;
        let arch = Arch::parse(&arch).map_err(LinkError::from)?;
        let runtime = RuntimeDir::new(&self.runtime).archive(family);
        let mut link = Link {
            features: args.features,
            roots: args.roots,
            llvm_args: args.llvm_args,
            linker_args: args.rest,
            ..Link::new(arch, runtime, args.emit.unwrap_or(Emit::Image))
        };
        let mut seen = BTreeSet::new();
        for Input { path, whole_archive } in args.inputs {
            let path = match path.to_str().and_then(|it| it.strip_prefix("-l")) {
                // The first is the hook's runtime. The second is no device archive, and clang's
                // wrapper skips it too.
                Some("ompdevice" | "cudadevrt") => continue,
                Some(name) => find_library(name, &args.library_folders, &["a"])
                    .ok_or_else(|| LinkError::NoLibrary { name: name.into(), family })?,
                None => path,
            };
            match path.ends_with(RuntimeDir::ARCHIVE) {
                true => link.runtime = path,
                // clang's wrapper takes a member's code out again each time its archive is named.
                false if !seen.insert((files::sha256(&files::read(&path)?), whole_archive)) => {}
                false => link.inputs.push(Input { path, whole_archive }),
            }
        }

        let timings = env::var_os(TIMINGS_VARIABLE).filter(|_| self.timings);
        let linkers = Linkers { llvm_bin: Some(self.llvm_bin.clone()), cuda_bin: args.cuda_bin };
        let linked = link.run(&self.plan()?, &linkers, timings.is_some(), observer)?;
        write_whole(&output, linked.bytes)?;
        if let Some(folder) = timings {
            let name = format!("{arch}{}", link.features.concat());
            Timings::new(vec![linked.time]).write(&Path::new(&folder).join(name))?;
        }
        Ok(if args.wants_remarks { linked.remarks } else { Vec::new() })
    }
}
