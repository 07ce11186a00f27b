//! clang 22 crashes on a few constructs, or writes bitcode for them that cannot be read. After such
//! a build, this looks for them in the sources.

use std::{
    path::Path,
    process::{ExitStatus, Output, Stdio},
};

use fs_err as fs;
use targets::Arch;

use super::{Compiler, arguments::Arguments, as_input};
use crate::{
    Error, Observer, Result,
    error::{Construct, Occurrence},
    inspect,
    link::hook::offload,
};

/// clang refuses the reduction for NVPTX in these words, where for AMDGPU it goes on and fails.
const VARIABLE_LENGTH_ERROR: &str = ": error: cannot generate code for reduction on";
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
        let read = |mode: &[&str]| {
            let mut command = self.bare_command();
            command.args(flags).args(["-fopenmp", "-fno-crash-diagnostics", "-o", "-"]).args(mode);
            command.arg(as_input(source)).stdin(Stdio::null()).output().ok()
        };
        let Some(preprocessed) = read(&["-E"]) else { return Vec::new() };
        let text = String::from_utf8_lossy(&preprocessed.stdout);
        let directives = directives(&text);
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

        // Without CUDA's files clang assumes a PTX that no newer architecture has.
        let device_ir =
            ["-O0", "-S", "-emit-llvm", "--offload-device-only", "--offload-arch=sm_52"];
        let plainly = ["-nogpulib", "-nogpuinc", "-ferror-limit=0", "-fno-color-diagnostics"];
        let Some(device) = read(&[&device_ir[..], &plainly].concat()) else { return Vec::new() };
        let said = String::from_utf8_lossy(&device.stderr);
        let places =
            said.lines().filter_map(|line| Some(line.split_once(VARIABLE_LENGTH_ERROR)?.0));
        let construct = Construct::VariableLengthReduction;
        let mut found = Vec::from_iter(places.map(|it| Occurrence { place: it.into(), construct }));
        if has_crashed(&device) {
            found.extend(with(&["copyin"], Construct::Threadprivate));
        } else if String::from_utf8_lossy(&device.stdout).contains(abi::entry::THREADPRIVATE) {
            found.extend(threadprivates);
        }
        found
    }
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
    // Reading a pipe or a terminal would wait for ever.
    let bytes = object.is_file().then(|| fs::read(object).ok()).flatten().unwrap_or_default();
    let codes = offload::device_code("", &bytes).unwrap_or_default();
    codes.into_iter().find_map(is_invalid).is_some()
}

struct Directive<'a> {
    place: String,
    text: &'a str,
}

impl Directive<'_> {
    /// The names of the directive and its clauses, without what is in their brackets.
    fn words(&self) -> impl Iterator<Item = &str> {
        let mut depth = 0_usize;
        self.text.split(move |letter: char| {
            depth = (depth + usize::from(letter == '(')).saturating_sub(usize::from(letter == ')'));
            depth > 0 || !letter.is_alphanumeric() && letter != '_'
        })
    }
}

/// The OpenMP directives of preprocessed text, in which each has a line of its own.
fn directives(text: &str) -> Vec<Directive<'_>> {
    fn marker(line: &str) -> Option<(&str, usize)> {
        let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
        Some((rest.rsplit_once('"')?.0, number.parse().ok()?))
    }
    let (mut found, mut file, mut number) = (Vec::new(), "", 1);
    for line in text.lines() {
        if let Some(place) = marker(line) {
            (file, number) = place;
            continue;
        } else if let Some(text) = line.trim_start().strip_prefix("#pragma omp ") {
            found.push(Directive { place: format!("{file}:{number}"), text });
        }
        number += 1;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_have_their_lines_and_no_names_of_variables() {
        let text = "# 7 \"a b.c\" 2\nint taskgraph;\n\n  #pragma omp parallel if(f(x) + taskgraph) copyin(y)\n";
        let [directive] = &directives(text)[..] else { panic!() };
        let words = Vec::from_iter(directive.words().filter(|word| !word.is_empty()));
        assert_eq!((&*directive.place, words), ("a b.c:9", vec!["parallel", "if", "copyin"]));
    }
}
