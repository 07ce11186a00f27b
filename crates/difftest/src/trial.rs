//! Builds and runs kernels together, and gives each its own verdict.

use std::{fmt, io};

use crate::{Build, Kernel, Link, Schedule, Source, sources};

/// The compilers and the executor.
pub trait Tools {
    /// What is left of a build, whether or not it succeeded.
    type Program;

    fn build(&self, sources: &[Source], build: Build) -> io::Result<(Self::Program, Output)>;

    /// Runs the program's kernels from the index `first` on.
    fn run(&self, program: &Self::Program, schedule: Schedule, first: usize) -> io::Result<Output>;
}

/// How a build or a run ended.
pub struct Output {
    /// What stopped it. A program that reports a wrong result was not stopped.
    pub stop: Option<Outcome>,
    pub stdout: String,
    pub stderr: String,
}

/// The ways not to pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Mismatch,
    Race,
    /// In a run or in a build.
    Hang,
    Trap,
    /// Any other end of a run, such as an access out of bounds.
    Crash,
    /// A compiler or linker crashed.
    BuildCrash,
    /// The build ended with an error message.
    Refusal,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub outcome: Outcome,
    /// There is none if the build failed.
    pub schedule: Option<Schedule>,
    pub message: String,
}

/// A program in which one kernel fails. If it does not build, that is laid to the first.
#[derive(Clone, Debug)]
pub struct Finding {
    pub kernels: Vec<Kernel>,
    pub culprit: usize,
    pub build: Build,
    pub failure: Failure,
}

pub struct Trial<'a, T> {
    pub tools: &'a T,
    pub build: Build,
    pub schedules: &'a [Schedule],
}

impl<T: Tools> Trial<'_, T> {
    /// A finding for each kernel that fails. One that fails does not keep the others from running.
    pub fn findings(&self, kernels: &[Kernel]) -> io::Result<Vec<Finding>> {
        let finding = |culprit, failure| Finding {
            kernels: kernels.into(),
            culprit,
            build: self.build,
            failure,
        };
        let failure = match self.failures(kernels)? {
            Ok(failures) => {
                let failed = failures.into_iter().enumerate();
                return Ok(failed.filter_map(|(index, it)| Some(finding(index, it?))).collect());
            }
            Err(failure) => failure,
        };
        let mut findings = Vec::new();
        if kernels.len() > 1 {
            for half in kernels.chunks(kernels.len().div_ceil(2)) {
                findings.extend(self.findings(half)?);
            }
        }
        if findings.iter().all(|it| it.failure.schedule.is_some()) {
            findings.push(finding(0, failure));
        }
        Ok(findings)
    }

    /// The first failure of each kernel in one program, or why there is no program.
    pub(crate) fn failures(
        &self,
        kernels: &[Kernel],
    ) -> io::Result<Result<Vec<Option<Failure>>, Failure>> {
        let (program, output) = self.tools.build(&sources("kernels", kernels), self.build)?;
        if let Some(outcome) = output.stop {
            return Ok(Err(Failure { outcome, schedule: None, message: output.stderr }));
        }
        let mut failures = vec![None; kernels.len()];
        for &schedule in self.schedules {
            let mut next = 0;
            while let Some(first) = (next..kernels.len()).find(|&index| failures[index].is_none()) {
                let verdicts =
                    verdicts(self.tools.run(&program, schedule, first)?, first, kernels.len());
                next = first + verdicts.len();
                for (slot, verdict) in failures[first..].iter_mut().zip(verdicts) {
                    let failure = verdict.map(|(outcome, message)| Failure {
                        outcome,
                        schedule: Some(schedule),
                        message,
                    });
                    *slot = slot.take().or(failure);
                }
            }
        }
        Ok(Ok(failures))
    }
}

/// What one run says of the kernels from `first` on: at least one verdict, and `None` for a pass.
fn verdicts(output: Output, first: usize, count: usize) -> Vec<Option<(Outcome, String)>> {
    let (mut verdicts, mut printed) = (Vec::new(), String::new());
    for line in output.stdout.lines() {
        match line.strip_prefix(&format!("kernel {}: ", first + verdicts.len())) {
            Some(verdict) => {
                let message = std::mem::take(&mut printed);
                verdicts.push((verdict != "PASS").then_some((Outcome::Mismatch, message)));
            }
            None => printed += &format!("{line}\n"),
        }
    }
    let stop = Some((output.stop.unwrap_or(Outcome::Crash), printed + &output.stderr));
    if first + verdicts.len() < count {
        verdicts.push(stop);
    } else if output.stop.is_some() {
        // It went wrong on its way out.
        verdicts.pop();
        verdicts.push(stop);
    }
    verdicts
}

impl Finding {
    pub fn kernel(&self) -> &Kernel {
        &self.kernels[self.culprit]
    }

    /// `cc` may refuse what it cannot compile right. Stock clang has no reason to refuse valid code.
    pub fn is_a_fault(&self) -> bool {
        (self.failure.outcome, self.build.link) != (Outcome::Refusal, Link::Cc)
    }
}

impl Failure {
    pub(crate) fn is_a_slow_build(&self) -> bool {
        self.outcome == Outcome::Hang && self.schedule.is_none()
    }

    /// The line of the message that says most.
    pub fn headline(&self) -> &str {
        let mut lines = self.message.lines();
        let error = lines.clone().find(|line| line.to_lowercase().contains("error: "));
        error.or(lines.next()).unwrap_or_default()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Mismatch => "mismatch",
            Self::Race => "race",
            Self::Hang => "hang",
            Self::Trap => "trap",
            Self::Crash => "crash",
            Self::BuildCrash => "build crash",
            Self::Refusal => "refusal",
        })
    }
}
