//! What the tool and its worker process agree on.

use pipeline_config::{Settings, Stage};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use targets::Family;

use crate::{Error, Result, stage, timings::PassTime};

/// The work of one stage. Modules travel as paths.
pub trait Job: Serialize + DeserializeOwned {
    const NAME: &str;
    type Output: Serialize + DeserializeOwned;

    /// Runs in the worker, where LLVM already has the stage's process-wide flags.
    fn run(self, settings: &Settings) -> Result<Self::Output>;
}

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub name: String,
    pub job: Value,
    pub settings: Settings,
    pub stage: Stage,
    pub family: Family,
    pub time_passes: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Done { output: Value, passes: Vec<PassTime> },
    BadLlvmArgs,
    BadPasses { passes: String, cause: String },
    Failed(String),
}

/// The user's come last, so that they win.
pub(super) fn flags(settings: &Settings, stage: Stage) -> Vec<String> {
    let own = stage::pipeline(settings, stage).flags().into_iter().map(String::from);
    own.chain(settings.stage(stage).llvm_args.iter().cloned()).collect()
}

pub(super) fn garbled(cause: impl std::fmt::Display) -> Error {
    Error::Stage(format!("cannot pass a job to the worker process: {cause}"))
}
