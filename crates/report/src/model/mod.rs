//! A report's content, which is also its JSON form.

mod runtime;

use std::{fmt, path::Path};

use serde::{Deserialize, Serialize};

pub use self::runtime::*;

/// The figures of one program, device image or runtime build.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The name of the file or folder that was measured.
    pub source: String,
    pub images: Vec<Image>,
    pub runtimes: Vec<RuntimeModule>,
    /// Why a figure is missing.
    pub notes: Vec<String>,
}

impl Report {
    /// An empty report. It leaves the folders out, so that it reads the same on every machine.
    pub fn named_after(path: &Path) -> Self {
        let source = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        Self { source, ..Self::default() }
    }
}

/// The linked code for one architecture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub architecture: String,
    pub footprint: Footprint,
    pub kernels: Vec<Kernel>,
    /// Remarks that cannot be tied to one kernel.
    pub remarks: Vec<Remark>,
}

/// An image in four figures: the most that any kernel needs, and all instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    pub registers: u64,
    pub shared_bytes: u64,
    pub stack_bytes: u64,
    pub instructions: Option<u64>,
}

impl Footprint {
    pub fn figures(&self) -> [(&'static str, Option<u64>); 4] {
        [
            ("registers", Some(self.registers)),
            ("shared_bytes", Some(self.shared_bytes)),
            ("stack_bytes", Some(self.stack_bytes)),
            ("instructions", self.instructions),
        ]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    pub symbol: String,
    /// The function that holds the target region; for any other kernel, its own name.
    pub function: String,
    /// The source line of the target region.
    pub line: Option<u32>,
    pub mode: Mode,
    /// Present if it is known that only one thread of each team works.
    pub serial: Option<Serial>,
    #[serde(flatten)]
    pub resources: Resources,
    pub occupancy: Option<Occupancy>,
    /// Of the kernel and every function that it can reach, as are the instruction counts.
    pub code_bytes: u64,
    pub instructions: Option<Instructions>,
    pub runtime_state: Vec<RuntimeSymbol>,
    pub remarks: Vec<Remark>,
}

impl Kernel {
    /// A short name that does not depend on where the program was built, such as `main:11`.
    pub fn label(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.function),
            None => self.function.clone(),
        }
    }
}

/// Why one thread of each team does all of a kernel's work, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Serial {
    pub reason: String,
    pub hint: String,
}

/// What the code generator says that a kernel needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Resources {
    pub registers: u64,
    /// AMDGPU only.
    pub scalar_registers: Option<u64>,
    /// Spilled registers of both kinds. A cubin does not record them.
    pub spills: Option<u64>,
    pub shared_bytes: u64,
    pub stack_bytes: u64,
    /// Recursion or an indirect call needs an unknown amount beyond `stack_bytes`.
    pub dynamic_stack: bool,
    /// NVIDIA only: the hardware barriers that a team takes, which is its highest id plus one.
    pub barriers: Option<u64>,
    pub warp_size: u64,
    pub max_threads: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Spmd,
    /// Written as generic, and made SPMD by OpenMPOpt.
    GenericSpmd,
    Generic,
    /// The kernel does not start the runtime: `ompx_bare`, or a constructor.
    #[default]
    Bare,
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Spmd => "SPMD",
            Self::GenericSpmd => "generic made SPMD",
            Self::Generic => "generic",
            Self::Bare => "bare",
        })
    }
}

/// Static instruction counts, without padding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instructions {
    pub total: u64,
    /// Arithmetic on two values at once.
    pub packed: u64,
    /// Loads and stores of more than 32 bits a lane.
    pub vector: u64,
    /// Loads and stores of the stack, which spills are among.
    pub stack: u64,
}

impl std::ops::AddAssign for Instructions {
    fn add_assign(&mut self, other: Self) {
        self.total += other.total;
        self.packed += other.packed;
        self.vector += other.vector;
        self.stack += other.stack;
    }
}

/// How many warps of a kernel fit on one compute unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Occupancy {
    /// The team size that the figure is for.
    pub threads: u64,
    pub warps: u64,
    pub max_warps: u64,
    /// Nothing when the unit is full.
    pub limited_by: Option<Limit>,
}

impl Occupancy {
    pub fn percent(&self) -> f64 {
        100.0 * self.warps as f64 / self.max_warps.max(1) as f64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    Registers,
    ScalarRegisters,
    SharedMemory,
    Barriers,
    TeamSize,
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Registers => "registers",
            Self::ScalarRegisters => "scalar registers",
            Self::SharedMemory => "shared memory",
            Self::Barriers => "barriers",
            Self::TeamSize => "team size",
        })
    }
}

/// What an optimization did, or why it did not.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Remark {
    /// Such as `OMP112`, or the name of a rewrite.
    pub id: String,
    /// Whether it tells of a missed optimization, not of one that was made.
    pub missed: bool,
    pub function: Option<String>,
    /// `FILE:LINE:COLUMN`.
    pub location: Option<String>,
    pub message: String,
    pub hint: String,
}
