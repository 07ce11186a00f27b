//! Runs a stage in a process of its own. LLVM's options are process-wide and cannot be taken back,
//! so this is what keeps one stage's settings from another; it also contains a crash of LLVM.
//!
//! The worker is the tool itself, started with [`SUBCOMMAND`]. It is given a JSON request on standard
//! input and answers on standard output.

use std::{env, time::Instant};

use pipeline_config::{Plan, Settings, Stage};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use targets::Family;
use xshell::{Shell, cmd};

use crate::{
    Error, IoContext, Observer, Result,
    build::jobs,
    stage,
    timings::{PassTime, StageTime},
};

pub const SUBCOMMAND: &str = "stage-worker";

/// The work of one stage. Modules travel as paths.
pub trait Job: Serialize + DeserializeOwned {
    const NAME: &str;
    type Output: Serialize + DeserializeOwned;

    /// Runs in the worker, where LLVM already has the stage's process-wide flags.
    fn run(self, settings: &Settings) -> Result<Self::Output>;
}

/// Every kind of job, by name.
const JOBS: &[(&str, Runner)] = &[
    entry::<jobs::Compile>(),
    entry::<jobs::Optimize>(),
    entry::<jobs::Export>(),
    entry::<crate::inspect::TakeInventory>(),
    entry::<crate::link::LinkJob>(),
];

type Runner = fn(Value, &Settings) -> Result<Value>;

const fn entry<J: Job>() -> (&'static str, Runner) {
    (J::NAME, |job, settings| {
        let job: J = serde_json::from_value(job).map_err(garbled)?;
        serde_json::to_value(job.run(settings)?).map_err(garbled)
    })
}

pub struct Worker<'a> {
    pub plan: &'a Plan,
    pub stage: Stage,
    pub family: Family,
    /// Whether to time each pass.
    pub time_passes: bool,
    pub observer: Observer<'a>,
}

#[derive(Serialize, Deserialize)]
struct Request {
    name: String,
    job: Value,
    settings: Settings,
    stage: Stage,
    family: Family,
    time_passes: bool,
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Done { output: Value, passes: Vec<PassTime> },
    BadLlvmArgs,
    BadPasses { passes: String, cause: String },
    Failed(String),
}

impl Worker<'_> {
    pub fn run<J: Job>(&self, job: &J) -> Result<(J::Output, StageTime)> {
        let Self { plan, stage, family, time_passes, observer } = *self;
        let request = Request {
            name: J::NAME.into(),
            job: serde_json::to_value(job).map_err(garbled)?,
            settings: Settings::clone(plan),
            stage,
            family,
            time_passes,
        };
        let request = serde_json::to_vec(&request).map_err(garbled)?;
        let tool = env::current_exe().cannot("find", "the running program")?;
        let shell = Shell::new()?;
        let command = cmd!(shell, "{tool} {SUBCOMMAND}").stdin(request).quiet().ignore_status();
        let (passes, flags) = (stage::pipeline(plan, stage).passes(), flags(plan, stage).join(" "));
        observer.command(format!("{command} # {family} {stage}: -passes='{passes}' {flags}"));

        let start = Instant::now();
        let done = command.output()?;
        let seconds = start.elapsed().as_secs_f64();
        let log = String::from_utf8_lossy(&done.stderr).trim_end().to_owned();
        // A pass that prints may have written to standard output before the answer.
        let answer = done.stdout.trim_ascii_end().rsplit(|&byte| byte == b'\n').next();
        match serde_json::from_slice(answer.unwrap_or_default()) {
            Ok(Reply::Done { output, passes }) => {
                if !log.is_empty() {
                    observer.warn(format!("LLVM says, in the `{stage}` stage:\n{log}"));
                }
                let time = StageTime {
                    target: family.to_string(),
                    stage: stage.to_string(),
                    seconds,
                    passes,
                };
                Ok((serde_json::from_value(output).map_err(garbled)?, time))
            }
            Ok(Reply::BadLlvmArgs) => Err(self.blame_llvm_args(&log)),
            Ok(Reply::BadPasses { passes, cause }) => Err(self.blame_passes(&passes, &cause)),
            Ok(Reply::Failed(message)) => Err(Error::Stage(message)),
            Err(_) => {
                let output = log.lines().take(12).collect::<Vec<_>>().join("\n");
                Err(Error::Crash { stage, status: done.status.to_string(), output })
            }
        }
    }

    /// LLVM's own words name the option, and the nearest valid one.
    fn blame_llvm_args(&self, log: &str) -> Error {
        let key = format!("{}.llvm-args", self.stage);
        let mut location = self.plan.location(&key).clone();
        let complaint = log.lines().next().unwrap_or_default();
        let is_named = |argument: &&String| {
            let name = argument.split('=').next().unwrap_or_default().trim_start_matches('-');
            complaint.contains(&format!("'{argument}'")) || complaint.contains(&format!("-{name} "))
        };
        if let Some(argument) = self.plan.stage(self.stage).llvm_args.iter().find(is_named) {
            location = location.narrow(argument);
        }
        let lines = log.lines().map(|line| line.trim_start_matches("LLVM: "));
        let help =
            lines.map(|line| line.split("  Try:").next().unwrap_or(line)).collect::<Vec<_>>();
        location.error(format!("LLVM does not accept `{key}`"), Some(help.join(" "))).into()
    }

    fn blame_passes(&self, passes: &str, cause: &str) -> Error {
        let key = format!("{}.passes", self.stage);
        let location = self.plan.location(&key).narrow(passes);
        match pipeline_config::misspelt_pass(passes) {
            Some((name, nearest)) if cause.contains("unknown") => {
                let help = match nearest {
                    Some(nearest) => format!("did you mean `{nearest}`?"),
                    None => "`opt --print-passes` lists the passes".to_owned(),
                };
                location.narrow(name).error(format!("unknown pass `{name}` in `{key}`"), Some(help))
            }
            _ => location.error(format!("LLVM does not accept `{key}`"), Some(cause.into())),
        }
        .into()
    }
}

/// The whole life of a worker process: one line of answer to `request`.
pub fn serve(request: &str) -> String {
    let reply = serde_json::from_str(request).map_err(garbled).and_then(answer);
    let reply = reply.unwrap_or_else(|error| Reply::Failed(error.to_string()));
    serde_json::to_string(&reply).expect("a reply is plain data")
}

fn answer(request: Request) -> Result<Reply> {
    let Request { name, job, settings, stage, family, time_passes } = request;
    if llvm::set_flags(&flags(&settings, stage)).is_err() {
        return Ok(Reply::BadLlvmArgs);
    }
    for passes in &settings.stage(stage).passes {
        let context = llvm::Context::new();
        let module = context.empty_module("empty");
        module.set_target(family.triple(), &family.description().data_layout);
        // Inside `module(…)` it is read as it will be after the standard pipeline.
        let trial =
            module.run_passes(&stage::family_machine(family)?, &format!("module({passes})"));
        if let Err(llvm::Error::Passes(cause)) = trial {
            return Ok(Reply::BadPasses { passes: passes.clone(), cause });
        }
    }
    let log = time_passes.then(tempfile::NamedTempFile::new).transpose();
    let log = log.cannot("create a file in", env::temp_dir())?;
    if let Some(log) = &log {
        llvm::start_timing(log.path())?;
    }
    let (_, run) = JOBS.iter().find(|(known, _)| *known == name).ok_or_else(|| garbled(&name))?;
    let output = run(job, &settings)?;
    let passes = log.map(|log| llvm::finish_timing(log.path())).transpose()?.into_iter().flatten();
    let passes = passes.map(|pass| PassTime { name: pass.name, seconds: pass.seconds }).collect();
    Ok(Reply::Done { output, passes })
}

/// The user's come last, so that they win.
fn flags(settings: &Settings, stage: Stage) -> Vec<String> {
    let own = stage::pipeline(settings, stage).flags().into_iter().map(String::from);
    own.chain(settings.stage(stage).llvm_args.iter().cloned()).collect()
}

fn garbled(cause: impl std::fmt::Display) -> Error {
    Error::Stage(format!("cannot pass a job to the worker process: {cause}"))
}
