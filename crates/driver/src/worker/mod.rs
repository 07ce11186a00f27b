//! Runs a stage in a process of its own. LLVM's options are process-wide and cannot be taken back,
//! so this is what keeps one stage's settings from another; it also contains a crash of LLVM.
//!
//! The worker is the tool itself, started with [`SUBCOMMAND`]. It is given a JSON request on standard
//! input and answers on standard output.

mod child;
mod protocol;

use std::time::Instant;

use pipeline_config::{Plan, Settings, Stage};
use targets::Family;
use xshell::{Shell, cmd};

pub(crate) use self::child::{Entry, entry, serve};
pub use self::protocol::Job;
use self::protocol::{Reply, Request, flags, garbled};
use crate::{Error, Observer, Result, stage, timings::StageTime, toolchain};

pub const SUBCOMMAND: &str = "stage-worker";

pub struct Worker<'a> {
    pub plan: &'a Plan,
    pub stage: Stage,
    pub family: Family,
    /// Whether to time each pass.
    pub time_passes: bool,
    pub observer: Observer<'a>,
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
        let tool = toolchain::own_path()?;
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
                Err(Error::Crash { stage, status: done.status, output })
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
