//! The `format` and `version` that each JSON file opens with.

use serde::Serialize;

pub(crate) const VERSION: u64 = 1;
pub(crate) const REPORT: &str = "devicertl-report";
pub(crate) const BENCH: &str = "devicertl-bench";
pub(crate) const COMPARISON: &str = "devicertl-comparison";
pub(crate) const STATISTICS: &str = "devicertl-statistics";
pub(crate) const TIMINGS: &str = "devicertl-timings";

pub(crate) fn to_json(format: &str, content: impl Serialize) -> String {
    #[derive(Serialize)]
    struct Stored<'a, T> {
        format: &'a str,
        version: u64,
        #[serde(flatten)]
        content: T,
    }
    serde_json::to_string_pretty(&Stored { format, version: VERSION, content })
        .expect("documents are structs with string keys")
}
