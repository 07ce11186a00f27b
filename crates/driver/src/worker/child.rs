//! The worker process's side.

use pipeline_config::Settings;
use serde_json::Value;

use super::protocol::{Job, Reply, Request, flags, garbled};
use crate::{Result, stage, timings::PassTime};

/// The name of a kind of job, and what runs one.
pub(crate) type Entry = (&'static str, fn(Value, &Settings) -> Result<Value>);

pub(crate) const fn entry<J: Job>() -> Entry {
    (J::NAME, |job, settings| {
        let job: J = serde_json::from_value(job).map_err(garbled)?;
        serde_json::to_value(job.run(settings)?).map_err(garbled)
    })
}

/// One line of answer to `request`, which names one of `jobs`.
pub(crate) fn serve(request: &str, jobs: &[Entry]) -> String {
    let reply = serde_json::from_str(request).map_err(garbled).and_then(|it| answer(it, jobs));
    let reply = reply.unwrap_or_else(|error| Reply::Failed(error.to_string()));
    serde_json::to_string(&reply).expect("a reply is plain data")
}

fn answer(request: Request, jobs: &[Entry]) -> Result<Reply> {
    let Request { name, job, settings, stage, family, time_passes } = request;
    if llvm::set_flags(&flags(&settings, stage)).is_err() {
        return Ok(Reply::BadLlvmArgs);
    }
    for passes in &settings.stage(stage).passes {
        let context = llvm::Context::new();
        let mut module = context.empty_module("empty");
        module.set_target(family.triple(), &family.description().data_layout);
        // Inside `module(…)` it is read as it will be after the standard pipeline.
        let trial =
            stage::family_machine(family)?.run_passes(&mut module, &format!("module({passes})"));
        if let Err(llvm::Error::Passes(cause)) = trial {
            return Ok(Reply::BadPasses { passes: passes.clone(), cause });
        }
    }
    let log = time_passes.then(tempfile::NamedTempFile::new).transpose()?;
    if let Some(log) = &log {
        llvm::start_timing(log.path())?;
    }
    let (_, run) = jobs.iter().find(|(known, _)| *known == name).ok_or_else(|| garbled(&name))?;
    let output = run(job, &settings)?;
    let passes = log.map(|log| llvm::finish_timing(log.path())).transpose()?.into_iter().flatten();
    let passes = passes.map(|pass| PassTime { name: pass.name, seconds: pass.seconds }).collect();
    Ok(Reply::Done { output, passes })
}
