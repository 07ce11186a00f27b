//! flang 22 has no option that keeps NVPTX code as bitcode, or that leaves device code unoptimized.
//! So its driver is asked for the jobs that it would run, and they are run with those changes.

mod diagnosis;
mod job;
mod statements;

use std::{
    ffi::OsString,
    io::{self, Write},
    path::Path,
    process::{Command, ExitStatus, Stdio},
    time::Duration,
};

use targets::Family;
use tempfile::TempDir;

use self::{job::Job, statements::Statement};
use super::{Compiler, language::Language};
use crate::{
    Error, Observer, Result,
    error::Occurrence,
    process::{self, Finished, Kept},
    scratch_folder,
};

const LIST_JOBS: &str = "-###";
const CONCURRENT_ON_DEVICE: &str = "-fdo-concurrent-to-openmp=device";
/// Each operation of flang's own IR is then printed with its place in the source.
const WITH_PLACES: [&str; 4] =
    ["-mmlir", "-mlir-print-debuginfo", "-mmlir", "-mlir-print-local-scope"];
/// What flang says when it stops, and the options with which it gets through.
const WAYS_THROUGH: [(&str, [&str; 2]); 2] = [
    // It has no rule for passing a complex number or a struct by value on NVPTX. With this it leaves
    // such values as they are, and the link stage applies the rule.
    ("CodeGen/Target.cpp:", ["-mmlir", "-disable-target-rewrite"]),
    // `private` and `firstprivate` on `target` are implemented, but off by default.
    ("PRIVATE in TARGET construct", ["-mmlir", "--enable-delayed-privatization-staging"]),
];

/// What does the work of one command line, in order.
pub(super) struct Jobs {
    list: Vec<Job>,
    environment: Vec<(OsString, OsString)>,
    _between: TempDir,
}

impl Compiler {
    /// Those of `command`, if it has flang compile device code whose IR is needed.
    pub(super) fn fortran_jobs(
        &self,
        command: &Command,
        observer: Observer<'_>,
    ) -> Result<Option<Jobs>> {
        let needs_ir = self.keeps_ir || self.hook_folder.is_some();
        let only_lists = command.get_args().any(|word| word == LIST_JOBS);
        if self.language != Language::Fortran || !needs_ir || only_lists {
            return Ok(None);
        }
        let between = scratch_folder()?;
        let environment =
            command.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into())));
        let environment: Vec<(OsString, OsString)> = environment.collect();
        let mut listing = Command::new(command.get_program());
        listing.arg(LIST_JOBS).args(command.get_args()).stdin(Stdio::null());
        listing.envs(environment.clone()).env("TMPDIR", between.path());
        // What is wrong with the command line is for flang itself to say.
        let listed = listing.output().ok().filter(|it| it.status.success());
        let listed = listed.map(|it| it.stderr).unwrap_or_default();
        let jobs = Job::all_in(&listed);
        if !jobs.iter().any(|job| job.family().is_some()) {
            return Ok(None);
        }
        for line in String::from_utf8_lossy(&listed).lines().filter(|it| !it.starts_with(' ')) {
            line.split_once(": warning: ").inspect(|&(_, warning)| observer.warn(warning));
        }
        let list = job::adapt(jobs, self.defers_optimization);
        Ok(Some(Jobs { list, environment, _between: between }))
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

impl Jobs {
    /// Returns the last job's status, and the CPU time of all. With [`Kept::All`] a failure is an error.
    pub fn run(self, kept: Kept, observer: Observer<'_>) -> Result<(ExitStatus, Duration)> {
        let mut cpu_time = Duration::ZERO;
        for job in &self.list {
            let end = match job.is_front_end() {
                true => self.compile(job, kept, observer)?,
                false if kept == Kept::All => self.finish(job, kept, observer)?,
                false => self.finish(job, Kept::None, observer)?,
            };
            // No driver is there to mention a signal.
            if kept == Kept::All || end.status.code().is_none() {
                observer.judge(&end.program, end.status, &end.stderr)?;
            } else {
                io::stderr().write_all(&end.stderr)?;
            }
            cpu_time += end.cpu_time;
            if !end.status.success() {
                return Ok((end.status, cpu_time));
            }
        }
        Ok((ExitStatus::default(), cpu_time))
    }

    fn compile(&self, job: &Job, kept: Kept, observer: Observer<'_>) -> Result<Finished> {
        if job.family().is_none() && job.has("-emit-llvm-bc") {
            self.refuse_silent_faults(job)?;
        }
        let (mut job, mut ways) = (Job(job.0.clone()), WAYS_THROUGH.to_vec());
        if job.family() != Some(Family::Nvptx) {
            ways.remove(0);
        }
        loop {
            let end = self.finish(&job, kept, observer)?;
            let said = String::from_utf8_lossy(&end.stderr);
            if end.status.success() {
                return Ok(end);
            } else if let Some(index) = ways.iter().position(|(words, _)| said.contains(words)) {
                job.add(&ways.remove(index).1);
            } else {
                let found = diagnosis::of_failure(&end, job.family(), &self.statements(&job));
                return refuse(found).map(|()| end);
            }
        }
    }

    /// `job` is the host's.
    fn refuse_silent_faults(&self, job: &Job) -> Result<()> {
        let statements = self.statements(job);
        if job.has(CONCURRENT_ON_DEVICE) {
            refuse(diagnosis::concurrent_reductions(&statements))?;
        }
        if diagnosis::may_be_miscompiled(&statements) {
            let mut lowering = job.showing("-emit-hlfir");
            WAYS_THROUGH[1..].iter().for_each(|(_, options)| lowering.add(options));
            lowering.add(&WITH_PLACES);
            refuse(diagnosis::miscompiled_on_device(&self.output_of(&lowering)))?;
        }
        Ok(())
    }

    fn statements(&self, job: &Job) -> Vec<Statement> {
        statements::all_in(&self.output_of(&job.showing("-E")))
    }

    fn output_of(&self, job: &Job) -> String {
        let end = self.finish(job, Kept::All, Observer::SILENT);
        String::from_utf8_lossy(&end.map(|it| it.stdout).unwrap_or_default()).into()
    }

    fn finish(&self, Job(words): &Job, kept: Kept, observer: Observer<'_>) -> Result<Finished> {
        let mut command = Command::new(&words[0]);
        process::finish(command.args(&words[1..]).envs(self.environment.clone()), kept, observer)
    }
}

fn refuse(found: Vec<Occurrence>) -> Result<()> {
    if found.is_empty() { Ok(()) } else { Err(Error::Constructs(found)) }
}
