//! The compact form that the interpreter runs: steps over rows of 64-bit registers.
//!
//! Vectors, structures and wide integers are spread over several registers, so one IR instruction
//! may become several steps. All functions lie in one list, and a position is an index into it.

use std::{cell::Cell, rc::Rc};

use super::{plain::Location, unsupported::Unsupported};
use crate::{
    device::{Atomicity, Facts, Ordering, Position, Service, Special},
    lanes::Function,
};

/// A register of the current frame, or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Register(u32),
    Constant(u32),
}

impl Slot {
    /// The first constant of every module.
    pub const ZERO: Self = Self::Constant(0);

    /// A later register of the same value.
    pub fn plus(self, count: usize) -> Self {
        match self {
            Self::Register(first) => Self::Register(first + count as u32),
            Self::Constant(_) => unreachable!("results go to registers"),
        }
    }
}

#[derive(Default)]
pub struct Code {
    pub steps: Vec<Step>,
    /// One row for each constant, with the same value in every lane.
    pub constants: Vec<Cell<u64>>,
    pub routines: Vec<Routine>,
    pub locations: Vec<Location>,
    /// One for each step, if they were asked for.
    pub facts: Vec<Facts>,
}

/// A function's place in the code. Its parameters are its first registers.
pub struct Routine {
    pub name: String,
    pub entry: Position,
    pub registers: u32,
}

pub struct Step {
    pub op: Op,
    /// Whether this is the step that stands for its IR instruction in the statistics.
    pub counted: bool,
    pub location: Option<u32>,
}

/// From the values of one lane, fills in its results.
pub type Combiner = Rc<dyn Fn(&[u64], &mut [u64])>;

pub enum Op {
    Copy {
        to: Slot,
        from: Slot,
    },
    Compute {
        to: Slot,
        from: [Slot; 3],
        function: Function,
    },
    Combine {
        to: Slot,
        results: usize,
        from: Box<[Slot]>,
        function: Combiner,
    },
    Read {
        to: Slot,
        what: Special,
    },
    /// `llvm.amdgcn.lds.kernel.id`.
    LdsKernelId {
        to: Slot,
    },

    Load {
        to: Slot,
        at: Address,
        atomicity: Atomicity,
    },
    Store {
        from: Slot,
        at: Address,
        atomicity: Atomicity,
    },
    AtomicRmw {
        to: Slot,
        at: Address,
        value: Slot,
        function: Function,
        /// What it does to global memory, which may differ.
        on_global: Function,
        atomicity: Atomicity,
    },
    /// Yields the old value, then whether it was the expected one.
    CmpXchg {
        to: Slot,
        at: Address,
        expected: Slot,
        new: Slot,
        success: Atomicity,
        failure: Ordering,
    },
    Fence(Atomicity),
    CopyMemory {
        to: Address,
        from: Address,
        bytes: Slot,
    },
    FillMemory {
        to: Address,
        value: Slot,
        bytes: Slot,
    },
    /// Yields `window` plus the offset of the new object.
    Alloca {
        to: Slot,
        bytes: Slot,
        alignment: u32,
        window: u64,
        name: Option<Rc<str>>,
    },
    SaveStack {
        to: Slot,
    },
    RestoreStack {
        from: Slot,
    },

    Jump(Edge),
    /// The first edge is for true.
    Branch {
        condition: Slot,
        edges: Box<[Edge; 2]>,
    },
    Switch {
        value: Slot,
        cases: Box<[(u64, Edge)]>,
        default: Box<Edge>,
    },
    /// The one back edge of a loop, after all its blocks: lanes meet here before they go round.
    Latch {
        header: Position,
    },
    Call {
        to: Slot,
        results: u32,
        callee: Slot,
        arguments: Box<[Slot]>,
    },
    Return(Box<[Slot]>),
    Exit,

    /// Without a count, it waits for the whole team.
    Barrier {
        name: Slot,
        threads: Option<Slot>,
        aligned: bool,
    },
    /// With `members`, each lane waits for the lanes that it names; without, the active ones act.
    Exchange {
        to: Slot,
        kind: Exchange,
        members: Option<Slot>,
        from: [Slot; 3],
    },
    Sleep,
    Assume(Slot),
    Service {
        to: Slot,
        service: Service,
        arguments: Box<[Slot]>,
    },
    Trap,
    Unreachable,
    Unsupported(Box<Unsupported>),
}

/// Where a branch goes, and the copies that stand for the phis there.
#[derive(Default)]
pub struct Edge {
    pub target: Position,
    pub copies: Box<[(Slot, Slot)]>,
}

#[derive(Clone, Copy)]
pub struct Address {
    pub pointer: Slot,
    pub offset: u32,
    /// For a pointer into shared or private memory, what makes it a flat one; else 0.
    pub window: u64,
    pub bits: u32,
}

/// An operation across the lanes of a warp.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exchange {
    /// `bar.warp.sync` and `wave.barrier`.
    Barrier,
    Ballot,
    All,
    Any,
    Uniform,
    Match,
    /// NVPTX's `redux.sync`, on 32-bit integers.
    Reduce(Reduction),
    FirstLane,
    ReadLane,
    Permute,
    /// NVPTX's `shfl`, whose operands are the value, the lane or distance, and the bounds.
    Shuffle(Shuffle),
    /// AMDGPU's data-parallel primitives, whose operands are the value and the one to keep.
    Dpp(Dpp),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reduction {
    Add,
    And,
    Or,
    Xor,
    Min,
    Max,
    UnsignedMin,
    UnsignedMax,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dpp {
    pub control: u16,
    /// Which rows of 16 lanes, and which banks of 4 within them, get a result.
    pub rows: u8,
    pub banks: u8,
    /// Whether a lane with no active source gets 0.
    pub zeroes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shuffle {
    Index,
    Up,
    Down,
    Butterfly,
}
