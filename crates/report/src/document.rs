//! The JSON files that devicertl writes.

use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use statistics::Statistics;

use crate::{
    Fault, Report,
    bench::Results,
    stored::{BENCH, REPORT, STATISTICS, TIMINGS, VERSION, to_json},
};

/// Anything that can be compared with another of its kind.
#[derive(Debug, PartialEq)]
pub enum Document {
    Report(Report),
    Timings(Timings),
    Bench(Results),
    Statistics(Statistics),
}

/// What `compare` needs of the file that `--timings` writes.
#[derive(Debug, PartialEq, Deserialize)]
pub struct Timings {
    pub stages: Vec<StageTime>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct StageTime {
    pub target: String,
    pub stage: String,
    pub seconds: f64,
    #[serde(default)]
    pub passes: Vec<PassTime>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct PassTime {
    pub name: String,
    pub seconds: f64,
}

impl Document {
    pub fn from_json(text: &str) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        struct Header {
            format: Option<String>,
            version: Option<serde_json::Value>,
            kernels: Option<IgnoredAny>,
        }
        let header: Header = parse(text)?;
        let mut known = [REPORT, BENCH, TIMINGS].into_iter();
        let format = known.find(|name| header.format.as_deref() == Some(name));
        // The file of `--stats-json` names no format.
        let is_statistics = header.format.is_none() && header.kernels.is_some();
        let format = format.or(is_statistics.then_some(STATISTICS)).ok_or(Fault::Foreign)?;
        match header.version.and_then(|version| version.as_u64()) {
            None => Err(Fault::damaged("JSON", "it has no version number")),
            Some(found) if found > VERSION => {
                Err(Fault::TooNew { format, found, supported: VERSION })
            }
            Some(_) if format == REPORT => parse(text).map(Self::Report),
            Some(_) if format == BENCH => parse(text).map(Self::Bench),
            Some(_) if format == STATISTICS => parse(text).map(Self::Statistics),
            Some(_) => parse(text).map(Self::Timings),
        }
    }

    /// What the document is about, for messages.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Report(report) if report.images.is_empty() => "a runtime build",
            Self::Report(_) => "a program",
            Self::Timings(_) => "a list of timings",
            Self::Bench(_) => "a benchmark run",
            Self::Statistics(run) if run.kernels.iter().any(|it| it.machine.is_some()) => {
                "a simulated run of machine code"
            }
            Self::Statistics(_) => "a simulated run",
        }
    }
}

impl Report {
    pub fn to_json(&self) -> String {
        to_json(REPORT, self)
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    serde_json::from_str(text).map_err(|error| Fault::damaged("JSON", error))
}
