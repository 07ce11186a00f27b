//! clang, flang and the simulator, as the differential tester's tools.

use std::{
    env, io,
    path::{Path, PathBuf},
    process::Command,
    sync::Mutex,
    time::Duration,
};

use driver::{
    Error, Event, Observer, RuntimeDir,
    compiler::{self, Compiler},
    link::hook::Hook,
};
use rustix::{
    process::{Resource, Rlimit, getrlimit, setrlimit},
    time::{ClockId, clock_gettime},
};
use simulator::{FAULT_STATUS, FaultKind};
use targets::Arch;
use tempfile::TempDir;

use crate::{Build, Choices, Finding, Language, Link, Outcome, Output, Schedule, Source, Tools};

/// Far more warp instructions than any generated kernel takes, and few enough to spend in seconds.
const BUDGET: &str = "50000000";
const MACHINE_CODE_BUDGET: &str = "500000000";

const TEAM_LIMIT: &str = "OMP_NUM_TEAMS";

/// A compiler or linker that takes longer hangs.
const CPU_SECONDS: u64 = 60;
/// How clang and the link stage tell of a child that ran out of those.
const HANG_MARKS: &[&str] = &["CPU time limit exceeded", "SIGXCPU"];

/// Words by which a compiler that crashed differs from one that refused.
const CRASH_MARKS: &[&str] = &[
    "PLEASE submit a bug report",
    "LLVM ERROR",
    "LLVM stopped",
    "error in backend",
    "due to signal",
    "panicked",
];

const FAULTS: &[(FaultKind, Outcome)] = &[
    (FaultKind::DataRace, Outcome::Race),
    (FaultKind::Deadlock, Outcome::Hang),
    (FaultKind::Livelock, Outcome::Hang),
    (FaultKind::Budget, Outcome::Hang),
    (FaultKind::Trap, Outcome::Trap),
];

pub struct Simulated<'a> {
    language: Language,
    runtime: RuntimeDir,
    stock: Compiler,
    cc: Compiler,
    /// This executable. A simulator in a process of its own cannot take the tester down with it.
    tool: PathBuf,
    build_time: Mutex<Duration>,
    observer: Observer<'a>,
}

impl<'a> Simulated<'a> {
    pub fn new(
        runtime: RuntimeDir,
        choices: &Choices,
        observer: Observer<'a>,
    ) -> driver::Result<Self> {
        choices.architectures.iter().try_for_each(|arch| runtime.require(arch.family))?;
        let language = match choices.language {
            Language::C => compiler::Language::C,
            Language::Fortran => compiler::Language::Fortran,
        };
        let (compiler, tool) = (Compiler::find(language)?.keeping_ir(), env::current_exe()?);
        let stock = compiler.clone().with_config(&runtime);
        let cc = compiler.with_link_stage(Hook::new(&runtime), &tool)?;
        Ok(Self {
            language: choices.language,
            runtime,
            stock,
            cc,
            tool,
            build_time: Mutex::default(),
            observer,
        })
    }

    /// The CPU time of the builds that succeeded.
    pub fn build_time(&self) -> Duration {
        *self.build_time.lock().expect("adding does not panic")
    }

    /// A shell command that repeats a finding, in the folder of its `sources`.
    pub fn reproduction(&self, finding: &Finding, sources: &[Source]) -> String {
        let Finding { build, failure, culprit, .. } = finding;
        let runtime = self.runtime.path().to_string_lossy();
        let runtime = shlex::try_quote(&runtime).expect("a path holds no NUL");
        let names = Vec::from_iter(sources.iter().map(|source| source.name.clone()));
        let run = run_arguments(build.arch, failure.schedule).join(" ");
        let teams = failure.schedule.map(|it| format!("{TEAM_LIMIT}={} ", team_limit(it)));
        let run = format!("{}devicertl {run}", teams.unwrap_or_default());
        // A kernel that fails before this one would end the run.
        let first = if *culprit > 0 { format!(" -- {culprit}") } else { String::new() };
        match build.link {
            Link::Stock => {
                let flags = [&flags(self.language, *build), &names[1..]].concat().join(" ");
                format!("{run} --runtime {runtime} --cflags '{flags}' {}{first}", names[0])
            }
            Link::Cc => {
                let (arch, words) =
                    (build.arch, [flags(self.language, *build), names].concat().join(" "));
                format!(
                    "devicertl cc --runtime {runtime} -- --offload-arch={arch} {words} && {run} a.out{first}"
                )
            }
        }
    }
}

fn flags(language: Language, build: Build) -> Vec<String> {
    if language == Language::Fortran {
        return [build.level.flags(), vec!["-w".into(), "-fopenmp-version=52".into()]].concat();
    }
    // The host needs no copy of the kernels, which would take as long again to compile. It still gets
    // one of the functions, whose atomics and reductions can call these libraries.
    let fixed = ["-w", "-fopenmp-offload-mandatory", "-latomic", "-lm"];
    build.level.flags().into_iter().chain(fixed.map(String::from)).collect()
}

/// Without a limit a launch can fill the GPU, which is slow to simulate, and leaves no thread a second iteration.
fn team_limit(schedule: Schedule) -> u64 {
    [1, 2, 3, 12, 12, 12][(schedule.seed % 6) as usize]
}

fn run_arguments(arch: Arch, schedule: Option<Schedule>) -> Vec<String> {
    let mut arguments = vec!["run".into(), "--arch".into(), arch.to_string()];
    if let Some(Schedule { seed, checks_races, is_machine_code }) = schedule {
        arguments.extend(["--seed".into(), seed.to_string()]);
        arguments.extend(checks_races.then(|| "--check-races".into()));
        arguments.extend(is_machine_code.then(|| "--machine-code".into()));
    }
    arguments
}

/// Children inherit this process's limit, so it has to stay above what this one has used.
fn limit_cpu_time() -> io::Result<()> {
    let maximum = getrlimit(Resource::Cpu).maximum;
    let limit = clock_gettime(ClockId::ProcessCPUTime).tv_sec.unsigned_abs() + CPU_SECONDS;
    let current = Some(limit.min(maximum.unwrap_or(u64::MAX)));
    Ok(setrlimit(Resource::Cpu, Rlimit { current, maximum })?)
}

fn program_in(folder: &Path) -> PathBuf {
    folder.join("a.out")
}

impl Tools for Simulated<'_> {
    type Program = (TempDir, Arch);

    fn build(&self, sources: &[Source], build: Build) -> io::Result<(Self::Program, Output)> {
        limit_cpu_time()?;
        let folder = driver::scratch_folder().map_err(io::Error::other)?;
        let paths = Vec::from_iter(sources.iter().map(|it| folder.path().join(&it.name)));
        paths.iter().zip(sources).try_for_each(|(path, it)| fs_err::write(path, &it.text))?;
        let compiler = if build.link == Link::Cc { &self.cc } else { &self.stock };
        // A warning does not bear on the result.
        let observer = Observer(&|event| {
            if let Event::Command(line) = event {
                self.observer.command(line);
            }
        });
        // A crash is kept as its source, so clang need not leave files of its own.
        let mut flags = flags(self.language, build);
        // GNU ld is slow to read the libraries behind libomptarget.
        flags.push("-fuse-ld=lld".into());
        flags.extend((self.language == Language::C).then(|| "-fno-crash-diagnostics".into()));
        let built = compiler.clone().for_arch(build.arch).build(
            &paths,
            &flags,
            &program_in(folder.path()),
            observer,
        );
        let (stop, stderr) = match built {
            Ok(time) => {
                *self.build_time.lock().expect("adding does not panic") += time;
                self.observer.command(format!(
                    "{build} took {time:.2?} of CPU time for {} lines",
                    sources[0].text.lines().count()
                ));
                (None, String::new())
            }
            Err(Error::Tool { status, output, .. }) => {
                let output = format!("{output}\n{status}");
                let says = |marks: &[&str]| marks.iter().any(|it| output.contains(it));
                let outcome = match status.code() {
                    _ if says(HANG_MARKS) => Outcome::Hang,
                    Some(_) if !says(CRASH_MARKS) => Outcome::Refusal,
                    _ => Outcome::BuildCrash,
                };
                (Some(outcome), output)
            }
            Err(error @ Error::Constructs(_)) => (Some(Outcome::Refusal), error.to_string()),
            Err(error) => return Err(io::Error::other(error)),
        };
        Ok(((folder, build.arch), Output { stop, stdout: String::new(), stderr }))
    }

    fn run(
        &self,
        (folder, arch): &Self::Program,
        schedule: Schedule,
        first: usize,
    ) -> io::Result<Output> {
        let mut command = Command::new(&self.tool);
        let budget = if schedule.is_machine_code { MACHINE_CODE_BUDGET } else { BUDGET };
        command.args(run_arguments(*arch, Some(schedule))).args(["--budget", budget]);
        command.arg(program_in(folder.path())).args(["--", &first.to_string()]);
        command.env(TEAM_LIMIT, team_limit(schedule).to_string());
        self.observer.command(format!("{command:?}"));
        let done = command.output()?;
        let [stdout, stderr] =
            [done.stdout, done.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        let stop = match done.status.code() {
            Some(0 | 1) => None,
            Some(code) if code == i32::from(FAULT_STATUS) => {
                let fault =
                    FAULTS.iter().find(|(kind, _)| stderr.contains(&format!("error: {kind}:")));
                Some(fault.map_or(Outcome::Crash, |(_, outcome)| *outcome))
            }
            _ => Some(Outcome::Crash),
        };
        Ok(Output { stop, stdout, stderr })
    }
}
