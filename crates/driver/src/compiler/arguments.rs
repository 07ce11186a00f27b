//! What `cc` reads from a user's command line, which the compiler itself gets unchanged.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use targets::{Arch, TargetId};

use super::language::Language;
use crate::{
    Result,
    link::hook::{expand, offload},
};

/// Options whose next word is a file that the compiler writes, or a name in one.
const OUTPUT_OPTIONS: [&str; 5] = ["-o", "-MF", "-MT", "-MQ", "-MJ"];
/// How the options start that choose what is written, and for which GPU.
const MODE_PREFIXES: [&str; 7] =
    ["-M", "--offload-", "-fopenmp-targets", "-save-temps", "--save-temps", "-W", "-###"];

/// How the options start whose work is done by clang's passes, or that make the object the last word.
const PASS_PREFIXES: [&str; 8] = [
    "-fprofile-",
    "-fcs-profile-",
    "-fsanitize",
    "-fpass-plugin",
    "-finstrument-functions",
    "-fno-offload-lto",
    "-fcoverage-",
    "--coverage",
];

/// Whether clang itself has to optimize the device code of this command line.
pub fn needs_compilers_passes(arguments: &[OsString]) -> bool {
    let words = expand(arguments).unwrap_or_default();
    words.iter().any(|word| PASS_PREFIXES.iter().any(|prefix| word.starts_with(prefix)))
}

/// A command line with these GPUs added to it.
pub fn offloading_to(targets: &[TargetId], arguments: &[OsString]) -> Vec<OsString> {
    let options = targets.iter().map(|target| format!("--offload-arch={target}").into());
    options.chain(arguments.iter().cloned()).collect()
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Arguments {
    /// Those in C and C++.
    pub sources: Vec<PathBuf>,
    pub architectures: Vec<Arch>,
    /// What it takes to read the sources again in the same way, and write nothing.
    pub reading: Vec<String>,
    output: Option<PathBuf>,
    compiles_only: bool,
}

impl Arguments {
    pub fn parse(arguments: &[OsString]) -> Result<Self> {
        let (mut parsed, mut words) = (Self::default(), expand(arguments)?.into_iter());
        while let Some(word) = words.next() {
            if let Some(list) = word.strip_prefix("--offload-arch=") {
                let names = list.split(',').filter_map(offload::processor);
                parsed.architectures.extend(names.filter_map(|name| Arch::parse(&name).ok()));
            } else if OUTPUT_OPTIONS.contains(&&*word) {
                parsed.output =
                    words.next().filter(|_| word == "-o").map(Into::into).or(parsed.output);
            } else if let Some(output) = word.strip_prefix("-o") {
                parsed.output = Some(output.into());
            } else if word == "-include" || word.starts_with("-X") {
                let pair = [word].into_iter().chain(words.next());
                parsed.reading.extend(pair);
            } else if ["-c", "-S", "-E"].contains(&&*word) {
                parsed.compiles_only |= word == "-c";
            } else if is_source(&word) {
                parsed.sources.push(word.into());
            } else if !MODE_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) {
                parsed.reading.push(word);
            }
        }
        Ok(parsed)
    }

    /// The object or the program that `source` goes into.
    pub fn output_of(&self, source: &Path) -> PathBuf {
        self.object_of(source).or(self.output.clone()).unwrap_or("a.out".into())
    }

    /// What `-c` makes of `source`.
    pub fn object_of(&self, source: &Path) -> Option<PathBuf> {
        let default = || Some(Path::new(source.file_name()?).with_extension("o"));
        self.output.clone().or_else(default).filter(|_| self.compiles_only)
    }
}

fn is_source(word: &str) -> bool {
    !word.starts_with('-')
        && matches!(Language::of(word.as_ref()), Some(Language::C | Language::Cxx))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_again_keeps_the_macros_and_writes_nothing() {
        let line = "-DN=a.c -I x -include b.c -MD -MF a.d -c src/a.c -o out.o -MT t.c -Werror \
                    --offload-arch=gfx90a:xnack+,sm_90";
        let parsed = Arguments::parse(&Vec::from_iter(line.split(' ').map(Into::into))).unwrap();
        assert_eq!(parsed.reading, ["-DN=a.c", "-I", "x", "-include", "b.c"]);
        assert_eq!(parsed.sources, [Path::new("src/a.c")]);
        assert_eq!(
            Vec::from_iter(parsed.architectures.iter().map(|it| it.name)),
            ["gfx90a", "sm_90"]
        );
        assert_eq!(parsed.object_of(&parsed.sources[0]), Some("out.o".into()));
    }
}
