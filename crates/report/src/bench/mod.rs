//! The results of `bench`, and the ratios, tables and chart that are made from them.

mod cells;
mod chart;
mod figure;
mod gpu;
mod results_file;
mod summary;
mod tables;
mod twins;

use std::{collections::HashMap, fmt, str::FromStr};

use serde::{
    Deserialize, Serialize,
    de::{IntoDeserializer, value},
};
use statistics::MachineCounts;

pub use self::{chart::chart, summary::Means, tables::tables};
use crate::{Footprint, stored};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// Such as `clang 22.1.8`.
    pub compiler: String,
    /// The problem size of the simulated runs, or 0 for results that are from GPUs alone.
    pub size: u32,
    /// That of a second simulated run of each program.
    pub large_size: Option<u32>,
    /// What the runs on a GPU driver say of their machines.
    #[serde(default)]
    pub machines: Vec<String>,
    pub rows: Vec<Row>,
}

/// One way to build a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variant {
    /// The other runtime, linked by stock clang.
    Baseline,
    /// This runtime, linked by stock clang.
    Stock,
    /// This runtime, compiled and linked by `cc`.
    Cc,
    /// The kernel's `ompx_bare` twin, which uses no runtime.
    Bare,
}

impl Variant {
    pub const ALL: [Self; 4] = [Self::Baseline, Self::Stock, Self::Cc, Self::Bare];
}

impl FromStr for Variant {
    type Err = value::Error;

    fn from_str(name: &str) -> Result<Self, value::Error> {
        Self::deserialize(name.trim().to_lowercase().into_deserializer())
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Where a program comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Group {
    /// One of those whose means are taken against the baseline.
    #[default]
    Kernel,
    /// An everyday spelling, which is there to be held against its twin.
    Idiom,
    /// A test of one feature, which a bundle runs and does not time.
    Case,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub kernel: String,
    #[serde(default)]
    pub group: Group,
    pub architecture: String,
    pub variant: Variant,
    pub footprint: Option<Footprint>,
    /// User and system time of the link, with its child processes.
    pub link_seconds: Option<f64>,
    pub simulated: Option<Counts>,
    /// At the large size.
    pub simulated_large: Option<Counts>,
    pub gpu: Option<GpuRun>,
    /// Why the program did not build or did not pass.
    pub failure: Option<String>,
}

impl Row {
    /// A row with no figures yet.
    pub fn new(kernel: &str, architecture: &str, variant: Variant) -> Self {
        Self {
            kernel: kernel.to_owned(),
            group: Group::Kernel,
            architecture: architecture.to_owned(),
            variant,
            footprint: None,
            link_seconds: None,
            simulated: None,
            simulated_large: None,
            gpu: None,
            failure: None,
        }
    }
}

/// What the simulator counted in all kernels of a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub warp_instructions: u64,
    pub barriers: u64,
    pub shuffles: u64,
    pub atomics: u64,
    pub fences: u64,
    /// Those launched, with or without work.
    pub warps: Option<u64>,
    /// From another run at the same size, of AMD's machine code.
    pub machine: Option<MachineRun>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MachineRun {
    pub instructions: u64,
    #[serde(flatten)]
    pub kinds: MachineCounts,
}

impl Counts {
    pub fn figures(&self) -> [(&'static str, u64); 5] {
        [
            ("warp_instructions", self.warp_instructions),
            ("barriers", self.barriers),
            ("shuffles", self.shuffles),
            ("atomics", self.atomics),
            ("fences", self.fences),
        ]
    }
}

/// A run that passed on the machine's own GPU driver.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GpuRun {
    pub size: u32,
    /// The median time from a launch to its end, as the host sees it.
    pub microseconds: f64,
    pub gigabytes_per_second: f64,
}

impl Results {
    /// Adds what a GPU made of the same programs, or of others.
    pub fn add_gpu_runs(&mut self, runs: Self) {
        if self.compiler.is_empty() {
            self.compiler = runs.compiler;
        }
        self.machines.extend(runs.machines);
        let key = |row: &Row| (row.kernel.clone(), row.architecture.clone(), row.variant);
        let places: HashMap<_, _> = self.rows.iter().map(key).zip(0..).collect();
        for run in runs.rows {
            match places.get(&key(&run)).map(|&place: &usize| &mut self.rows[place]) {
                Some(row) => (row.gpu, row.failure) = (run.gpu, row.failure.take().or(run.failure)),
                None => self.rows.push(run),
            }
        }
    }

    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct WithMeans<'a> {
            #[serde(flatten)]
            results: &'a Results,
            ratios_to_baseline: Vec<Means>,
            ratios_to_twins: Vec<Means>,
        }
        let content = WithMeans {
            results: self,
            ratios_to_baseline: self.overall_means(),
            ratios_to_twins: self.twin_means(),
        };
        stored::to_json(stored::BENCH, content)
    }
}
