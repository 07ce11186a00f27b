//! flang 22 has no option that keeps NVPTX code as bitcode, or that leaves device code unoptimized.
//! So its driver is asked for the jobs that it would run, and they are run with those changes.

use std::{
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStringExt,
    path::Path,
    process::{Command, Stdio},
};

use targets::Family;
use tempfile::TempDir;

use super::{Compiler, language::Language};
use crate::{Observer, Result, scratch_folder};

const LIST_JOBS: &str = "-###";
/// No pass runs but those that LLVM needs. flang's own, which inline array intrinsics, still do.
const NO_PASSES: [&str; 4] =
    ["-mllvm", "-opt-bisect-limit=0", "-mllvm", "-opt-bisect-verbose=false"];
/// As flang has it for AMDGPU: complex arithmetic is inline, where it would call the host's libm.
const INLINE_COMPLEX: [&str; 3] = ["-mllvm", "-force-mlir-complex", "-complex-range=improved"];

/// What does the work of one command line, in order.
pub(super) struct Steps {
    pub commands: Vec<Command>,
    _between: Option<TempDir>,
}

#[derive(Debug, PartialEq)]
struct Job(Vec<OsString>);

impl Compiler {
    /// `command` itself, unless it has flang compile device code whose IR is needed.
    pub(super) fn steps(&self, command: Command, observer: Observer<'_>) -> Result<Steps> {
        let needs_ir = self.keeps_ir || self.hook_folder.is_some();
        let only_lists = command.get_args().any(|word| word == LIST_JOBS);
        if self.language != Language::Fortran || !needs_ir || only_lists {
            return Ok(Steps { commands: vec![command], _between: None });
        }
        let between = scratch_folder()?;
        let like_it = |program: &OsStr| {
            let mut new = Command::new(program);
            new.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
            new
        };
        let mut listing = like_it(command.get_program());
        listing.arg(LIST_JOBS).args(command.get_args()).env("TMPDIR", between.path());
        // What is wrong with the command line is for flang itself to say.
        let listed = listing.stdin(Stdio::null()).output().ok().filter(|it| it.status.success());
        let listed = listed.map(|it| it.stderr).unwrap_or_default();
        let jobs = Job::all_in(&listed);
        if !jobs.iter().any(|job| job.family().is_some()) {
            return Ok(Steps { commands: vec![command], _between: None });
        }
        for line in String::from_utf8_lossy(&listed).lines().filter(|it| !it.starts_with(' ')) {
            line.split_once(": warning: ").inspect(|&(_, warning)| observer.warn(warning));
        }
        let commands = adapt(jobs, self.defers_optimization).into_iter().map(|Job(words)| {
            let mut job = like_it(&words[0]);
            job.args(&words[1..]);
            job
        });
        Ok(Steps { commands: commands.collect(), _between: Some(between) })
    }

    /// Keeps flang's module files beside `output`, and out of the working folder.
    pub(super) fn module_options(&self, output: &Path) -> Vec<OsString> {
        match self.language {
            Language::C | Language::Cxx => Vec::new(),
            Language::Fortran => {
                let folder = output.with_file_name(".");
                vec!["-Qunused-arguments".into(), "-module-dir".into(), folder.into()]
            }
        }
    }
}

fn adapt(jobs: Vec<Job>, defers_optimization: bool) -> Vec<Job> {
    let mut adapted: Vec<Job> = Vec::new();
    for mut job in jobs {
        let assembled = adapted.last_mut().filter(|it| it.family() == Some(Family::Nvptx));
        if let (Some(compile), Some(object)) = (assembled, job.value("--output-file")) {
            compile.write_bitcode_to(object);
            continue;
        }
        if job.family() == Some(Family::Nvptx) {
            job.add(&INLINE_COMPLEX);
        }
        if job.family().is_some() && defers_optimization {
            job.add(&NO_PASSES);
        }
        adapted.push(job);
    }
    adapted
}

impl Job {
    /// Each starts a line with a blank, and has every word in quotes.
    fn all_in(listing: &[u8]) -> Vec<Self> {
        let (mut jobs, mut pending) = (Vec::new(), Vec::new());
        for line in listing.split_inclusive(|&byte| byte == b'\n') {
            if !pending.is_empty() || line.starts_with(b" \"") {
                pending.extend(line);
                if let Some(words) = shlex::bytes::split(&pending) {
                    jobs.push(Self(words.into_iter().map(OsString::from_vec).collect()));
                    pending.clear();
                }
            }
        }
        jobs
    }

    /// The GPUs that it compiles for.
    fn family(&self) -> Option<Family> {
        Family::of_triple(self.value("-triple")?.to_str()?).filter(|_| self.0[1] == "-fc1")
    }

    fn value(&self, option: &str) -> Option<&OsStr> {
        Some(&self.0.windows(2).find(|pair| pair[0] == option)?[1])
    }

    /// Before the user's own options, which then win.
    fn add(&mut self, options: &[&str]) {
        self.0.splice(2..2, options.iter().map(OsString::from));
    }

    fn write_bitcode_to(&mut self, object: &OsStr) {
        for index in 1..self.0.len() {
            if self.0[index - 1] == "-o" {
                self.0[index] = object.into();
            } else if self.0[index] == "-S" {
                self.0[index] = "-emit-llvm-bc".into();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COMPILE: &str = r#" "flang" "-fc1" "-triple" "nvptx64-nvidia-cuda" "-S" "-o" "a.s" "it's
\$a \"b\".f90"
"#;

    fn adapted(listing: &str) -> Vec<Vec<OsString>> {
        adapt(Job::all_in(listing.as_bytes()), false).into_iter().map(|job| job.0).collect()
    }

    #[test]
    fn bitcode_takes_the_place_of_what_ptxas_would_write() {
        let rest = " \"ptxas\" \"--output-file\" \"a.o\" \"a.s\"\n \"ld\" \"a.o\"\n";
        let [compile, link] = &adapted(&format!("Target: x86_64\n{COMPILE}{rest}"))[..] else {
            panic!()
        };
        assert_eq!(compile[7..], ["-emit-llvm-bc", "-o", "a.o", "it's\n$a \"b\".f90"]);
        assert_eq!(link, &["ld", "a.o"]);
    }

    #[test]
    fn ptx_that_was_asked_for_stays() {
        assert_eq!(adapted(COMPILE)[0][7..10], ["-S", "-o", "a.s"]);
    }
}
