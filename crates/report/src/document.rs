//! The JSON files that devicertl writes.

use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    Fault, Report,
    bench::Results,
    stored::{BENCH, REPORT, TIMINGS, VERSION, to_json},
};

/// Anything that can be compared with another of its kind.
#[derive(Debug, PartialEq)]
pub enum Document {
    Report(Report),
    Timings(Timings),
    Bench(Results),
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
        }
        let header: Header = parse(text)?;
        let mut known = [REPORT, BENCH, TIMINGS].into_iter();
        let format = known.find(|name| header.format.as_deref() == Some(name));
        let format = format.ok_or(Fault::Foreign)?;
        match header.version.and_then(|version| version.as_u64()) {
            None => Err(Fault::damaged("JSON", "it has no version number")),
            Some(found) if found > VERSION => {
                Err(Fault::TooNew { format, found, supported: VERSION })
            }
            Some(_) if format == REPORT => parse(text).map(Self::Report),
            Some(_) if format == BENCH => parse(text).map(Self::Bench),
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
