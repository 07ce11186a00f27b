//! clang 22 crashes on a few constructs, writes bitcode for them that cannot be read, or ignores them.
//! After a build that shows a sign of one, this looks for them in the sources.

use std::{
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Output, Stdio},
};

use fs_err as fs;
use object::{Object, ObjectSymbol};
use targets::Arch;

use super::{
    Compiler,
    arguments::Arguments,
    as_input,
    directives::{Directive, directives},
};
use crate::{
    Error, Observer, Result,
    error::{Construct, Occurrence},
    inspect,
    link::hook::offload,
};

/// clang refuses the reduction for NVPTX in these words, where for AMDGPU it goes on and fails.
const VARIABLE_LENGTH_ERROR: &str = ": error: cannot generate code for reduction on";
/// Without CUDA's files clang assumes a PTX that no newer architecture has.
const DEVICE_IR: [&str; 9] = [
    "-O0",
    "-S",
    "-emit-llvm",
    "--offload-device-only",
    "--offload-arch=sm_52",
    "-nogpulib",
    "-nogpuinc",
    "-ferror-limit=0",
    "-fno-color-diagnostics",
];
/// How clang takes a pointer for a complex number, which is no valid IR.
const IMAGINARY_PART_OF_POINTER: [&str; 2] = ["getelementptr inbounds nuw ptr, ", ", i32 0, i32 1"];

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

impl Compiler {
    /// Fails if the build that ended with `status` met one of the constructs.
    pub(super) fn diagnose(&self, arguments: &Arguments, status: ExitStatus) -> Result<()> {
        let mut found = Vec::new();
        for source in &arguments.sources {
            let object = arguments.object_of(source).filter(|_| status.success());
            let invalid = object.filter(|object| has_invalid_bitcode(object));
            if invalid.is_some() || !status.success() {
                let own = self.constructs_in(source, &arguments.reading);
                // Or a build system would take it for finished.
                invalid.filter(|_| !own.is_empty()).map_or(Ok(()), fs::remove_file)?;
                found.extend(own);
            }
        }
        found.sort();
        found.dedup();
        if found.is_empty() { Ok(()) } else { Err(Error::Constructs(found)) }
    }

    fn constructs_in(&self, source: &Path, flags: &[String]) -> Vec<Occurrence> {
        let directives = self.directives_in(source, flags);
        let with = |words: &[&str], construct| {
            let has_word = |it: &&Directive| it.words().any(|word| words.contains(&word));
            let occurrence = |it: &Directive| Occurrence { place: it.place.clone(), construct };
            Vec::from_iter(directives.iter().filter(has_word).map(occurrence))
        };
        // The parser stops at this one, wherever it is.
        let taskgraphs = with(&["taskgraph"], Construct::Taskgraph);
        let threadprivates = with(&["threadprivate"], Construct::Threadprivate);
        let has_reduction = !with(&["reduction"], Construct::VariableLengthReduction).is_empty();
        if !taskgraphs.is_empty() || threadprivates.is_empty() && !has_reduction {
            return taskgraphs;
        }

        let Some(device) = self.read(source, flags, &DEVICE_IR) else { return Vec::new() };
        let said = String::from_utf8_lossy(&device.stderr);
        let places =
            said.lines().filter_map(|line| Some(line.split_once(VARIABLE_LENGTH_ERROR)?.0));
        let construct = Construct::VariableLengthReduction;
        let mut found = Vec::from_iter(places.map(|it| Occurrence { place: it.into(), construct }));
        let ir = String::from_utf8_lossy(&device.stdout);
        if ir.lines().any(|line| IMAGINARY_PART_OF_POINTER.iter().all(|it| line.contains(it))) {
            let has_section =
                |it: &&Directive| it.reduces_a_section() && it.words().any(|word| word == "teams");
            let construct = Construct::ComplexSectionWithDebugging;
            found.extend(
                directives
                    .iter()
                    .filter(has_section)
                    .map(|it| Occurrence { place: it.place.clone(), construct }),
            );
        }
        if has_crashed(&device) {
            found.extend(with(&["copyin"], Construct::Threadprivate));
        } else if ir.contains(abi::entry::THREADPRIVATE) {
            found.extend(threadprivates);
        }
        found
    }

    /// Warns of each `allocate` that the device code has lost. The host's code has kept its calls.
    pub(super) fn mention_ignored(&self, arguments: &Arguments, observer: Observer<'_>) {
        let calls_allocator = |output: PathBuf| {
            let bytes = read_if_regular(&output);
            let file = object::File::parse(&*bytes).ok();
            let symbols = file.iter().flat_map(|it| it.symbols().chain(it.dynamic_symbols()));
            symbols.filter_map(|it| it.name().ok()).any(|name| abi::entry::ALLOCATE.contains(&name))
        };
        for source in &arguments.sources {
            if arguments.architectures.is_empty() || !calls_allocator(arguments.output_of(source)) {
                continue;
            }
            let mut directives = self.directives_in(source, &arguments.reading);
            directives.retain(|it| !it.specially_allocated().is_empty());
            let with_names = [&DEVICE_IR[..], &["-g"]].concat();
            let device = (!directives.is_empty())
                .then(|| self.read(source, &arguments.reading, &with_names))
                .flatten();
            let ir = String::from_utf8_lossy(device.as_ref().map_or(&[], |it| &it.stdout));
            let is_on_device =
                |name: &&str| ir.contains(&format!("DILocalVariable(name: \"{name}\""));
            for directive in
                directives.iter().filter(|it| it.specially_allocated().iter().any(is_on_device))
            {
                let (place, construct) = (directive.place.clone(), Construct::IgnoredAllocator);
                observer.warn(Occurrence { place, construct }.to_string());
            }
        }
    }

    fn directives_in(&self, source: &Path, flags: &[String]) -> Vec<Directive> {
        let preprocessed = self.read(source, flags, &["-E"]).map(|output| output.stdout);
        directives(&String::from_utf8_lossy(&preprocessed.unwrap_or_default()))
    }

    fn read(&self, source: &Path, flags: &[String], mode: &[&str]) -> Option<Output> {
        let mut command = Command::new(&self.program);
        command.args(flags).args(["-fopenmp", "-fno-crash-diagnostics", "-o", "-"]).args(mode);
        command.arg(as_input(source)).stdin(Stdio::null()).output().ok()
    }
}

/// Reading a pipe or a terminal would wait for ever.
fn read_if_regular(path: &Path) -> Vec<u8> {
    path.is_file().then(|| fs::read(path).ok()).flatten().unwrap_or_default()
}

/// clang's own errors end it with status 1.
fn has_crashed(output: &Output) -> bool {
    !matches!(output.status.code(), Some(0 | 1))
}

/// Whether an object has device code that no link could read.
fn has_invalid_bitcode(object: &Path) -> bool {
    let is_invalid = |code: offload::DeviceCode<'_>| {
        let arch =
            Arch::parse(&code.processor?).ok().filter(|_| code.bytes.starts_with(BITCODE_MAGIC))?;
        let file = tempfile::NamedTempFile::new().ok()?;
        fs::write(&file, code.bytes).ok()?;
        inspect::inventory(arch.family, file.path().into(), Observer::SILENT).err()
    };
    let bytes = read_if_regular(object);
    let codes = offload::device_code("", &bytes).unwrap_or_default();
    codes.into_iter().find_map(is_invalid).is_some()
}
