//! Where a kernel's instructions and memory requests went.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    #[serde(flatten)]
    pub costs: Costs,
    /// Each different shape, in order of first use.
    pub shapes: Vec<Shape>,
    /// In order of name. An inlined function is its own, if debug information names it.
    pub functions: Vec<Function>,
    /// In order of file and line. What has no line is on line 0 of no file.
    pub lines: Vec<Line>,
}

sums! {
    /// What only a profile counts.
    struct Costs {
        /// The sum of each instruction's active lanes.
        lane_instructions: u64,
        /// The warp instructions that came from the runtime.
        runtime_instructions: u64,
        /// Over all lanes. A fused multiply-add is two.
        float_operations: u64,
        /// A warp's accesses of up to 16 bytes for each lane.
        global_requests: u64,
        /// The 32-byte sectors that each request touched.
        global_sectors: u64,
        /// The sectors that would have held the same bytes, had they been side by side.
        ideal_sectors: u64,
        shared_requests: u64,
        /// The extra passes of requests whose lanes wanted different words of one bank.
        bank_conflicts: u64,
    }

    /// The figures of a kernel, a function or a line.
    struct Counts {
        warp_instructions: u64,
        atomics: u64,
        barriers: u64,
        #[serde(flatten)]
        costs: Costs,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub teams: u64,
    /// In each team.
    pub threads: u32,
    pub launches: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub file: String,
    pub line: u32,
    #[serde(flatten)]
    pub counts: Counts,
    /// The program's own, without the runtime's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accesses: Vec<Access>,
}

/// A line's requests of one kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    pub memory: Memory,
    pub action: Action,
    /// What the first request touched, if that has a name.
    pub variable: Option<String>,
    /// In each lane.
    pub bytes: u32,
    /// The distance in bytes from one lane's address to the next, if most requests had the same.
    pub stride: Option<i64>,
    pub requests: u64,
    /// The sum of their active lanes.
    pub lanes: u64,
    /// Sectors of global memory or passes through shared memory, and the fewest that would do.
    pub cost: u64,
    pub ideal_cost: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Memory {
    Global,
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Read,
    Write,
    /// An atomic read and write.
    Update,
}
