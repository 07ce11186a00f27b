//! One command that flang's driver would run, and the changes that `cc` makes to it.

use std::{
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStringExt,
};

use targets::Family;

const ACTIONS: [&str; 4] = ["-S", "-emit-obj", "-emit-llvm", "-emit-llvm-bc"];
/// No pass runs but those that LLVM needs. flang's own, which inline array intrinsics, still do.
const NO_PASSES: [&str; 4] =
    ["-mllvm", "-opt-bisect-limit=0", "-mllvm", "-opt-bisect-verbose=false"];
/// As flang has it for AMDGPU: complex arithmetic is inline, where it would call the host's libm.
const INLINE_COMPLEX: [&str; 3] = ["-mllvm", "-force-mlir-complex", "-complex-range=improved"];

/// The program and its arguments.
#[derive(Debug, PartialEq)]
pub struct Job(pub Vec<OsString>);

pub fn adapt(jobs: Vec<Job>, defers_optimization: bool) -> Vec<Job> {
    let mut adapted: Vec<Job> = Vec::new();
    for mut job in jobs {
        let assembled = adapted.last_mut().filter(|it| it.family() == Some(Family::Nvptx));
        if let (Some(compile), Some(object)) = (assembled, job.value("--output-file")) {
            compile.set_output("-emit-llvm-bc", object);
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
    pub fn all_in(listing: &[u8]) -> Vec<Self> {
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
    pub fn family(&self) -> Option<Family> {
        Family::of_triple(self.value("-triple")?.to_str()?).filter(|_| self.is_front_end())
    }

    pub fn is_front_end(&self) -> bool {
        self.0.get(1).is_some_and(|word| word == "-fc1")
    }

    pub fn has(&self, option: &str) -> bool {
        self.0.iter().any(|word| word == option)
    }

    /// The same front end on the same source, with another action, whose result goes to standard output.
    pub fn showing(&self, action: &str) -> Self {
        let mut job = Self(self.0.clone());
        job.set_output(action, "-".as_ref());
        job
    }

    fn value(&self, option: &str) -> Option<&OsStr> {
        Some(&self.0.windows(2).find(|pair| pair[0] == option)?[1])
    }

    /// Before the user's own options, which then win.
    pub fn add(&mut self, options: &[&str]) {
        self.0.splice(2..2, options.iter().map(OsString::from));
    }

    fn set_output(&mut self, action: &str, file: &OsStr) {
        for index in 1..self.0.len() {
            if self.0[index - 1] == "-o" {
                self.0[index] = file.into();
            } else if ACTIONS.iter().any(|it| self.0[index] == *it) {
                self.0[index] = action.into();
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
