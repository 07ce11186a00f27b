//! An instruction, in the form in which it runs.

mod memory;
mod operands;

pub use self::{memory::*, operands::*};
use crate::{
    device::{InstructionKind, Position, Scope, Service},
    lanes::{Function, MAX_LANES, Mask},
};

pub struct Step {
    pub op: Op,
    pub kind: InstructionKind,
    /// The position of the instruction that follows it.
    pub next: Position,
    /// The registers for which no load may be under way.
    pub uses: Vec<Halves>,
    /// The registers that it loads.
    pub loads: Option<Halves>,
    /// How many vector and accumulation registers a wave needs for it.
    pub needs: [Register; 2],
}

impl Step {
    /// In each lane.
    pub fn float_operations(&self) -> u32 {
        match &self.op {
            Op::Vector(parts) | Op::Scalar(parts) => {
                parts.iter().map(|it| it.float_operations).sum()
            }
            _ => 0,
        }
    }
}

pub enum Op {
    Nothing,
    /// The parts all read their operands before any writes its result.
    Scalar(Vec<Compute>),
    Vector(Vec<Compute>),
    /// A move with `m0` added to the number of its source or its destination.
    Indexed {
        part: Box<Compute>,
        operands: u32,
        is_scalar: bool,
    },
    /// Starts or ends a stretch in which all vector instructions are indexed.
    IndexMode(Option<(Source, u32)>),
    Exchange(Exchange),
    Memory(Box<Access>),
    ScalarLoad(ScalarLoad),
    Branch {
        to: Position,
        condition: Condition,
    },
    /// To an address in registers. A call keeps the address to return to.
    Jump {
        to: Source,
        link: Option<Destination>,
    },
    Wait(Vec<(Counter, u32)>),
    /// Invalidates caches, which is an acquire.
    Invalidate(Scope),
    WriteBack,
    Barrier,
    Clock {
        to: Destination,
        shift: u32,
        bits: u32,
        is_waited_for: bool,
    },
    ReadMode {
        to: Destination,
        shift: u32,
        bits: u32,
    },
    SetMode {
        from: Source,
        shift: u32,
        bits: u32,
    },
    Sleep,
    Note(Service, Vec<Source>),
    Trap,
    EndOfCode,
    End,
    /// With its text.
    Unsupported(String),
}

/// When subnormal 32-bit floats count as zero.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Flush {
    #[default]
    Never,
    ByMode,
    Always,
}

#[derive(Clone)]
pub struct Compute {
    pub sources: Vec<Source>,
    pub value: Function,
    /// Replaces `value` in the lanes whose bit of `vcc` is set.
    pub value_under_vcc: Option<Function>,
    /// What is done to the value before it is written.
    pub changes: Vec<Function>,
    pub to: Destination,
    /// A second result of the same operands, such as a carry.
    pub flag: Option<(Function, Destination)>,
    pub flush: Flush,
    /// One bit for each source that is a 32-bit float, and [`Self::RESULT`].
    pub singles: u32,
    /// Whether the wave's mode of rounding matters to it.
    pub is_float: bool,
    pub float_operations: u32,
    /// Takes the first source from other lanes.
    pub dpp: Option<Box<Dpp>>,
}

impl Compute {
    /// Stands for the result in a set of operands.
    pub const RESULT: u32 = 1 << 3;
}

#[derive(Clone)]
pub struct Dpp {
    /// The lane that each lane reads, unless that would lie outside its row.
    pub sources: [Option<u8>; MAX_LANES],
    pub enabled: Mask,
    /// Whether a lane with nothing to read takes 0. If not, it is left as it is.
    pub reads_zero: bool,
    pub reads_inactive: bool,
}

/// Moves values between lanes, or between a lane and a scalar register.
pub enum Exchange {
    /// Without a lane, the first active one.
    ReadLane {
        to: Destination,
        from: Register,
        lane: Option<Source>,
    },
    WriteLane {
        to: Register,
        from: Source,
        lane: Source,
    },
    /// Each lane reads, or writes, the lane whose number is a quarter of its address.
    Permute {
        to: Destination,
        from: Register,
        address: Register,
        offset: u32,
        scatters: bool,
    },
    /// A pattern of lanes, in the unit of shared memory.
    Swizzle {
        to: Destination,
        from: Register,
        pattern: Box<Dpp>,
    },
    /// Each lane picks a lane of its own row of 16 or of the other, by four bits of `selectors`.
    Rows {
        to: Destination,
        from: Register,
        selectors: [Source; 2],
        crosses: bool,
        rules: Box<Dpp>,
    },
}

#[derive(Clone, Copy)]
pub enum Condition {
    Always,
    Scc(bool),
    /// Whether the mask in this register has any lane.
    Any(Register, bool),
}

/// What a wave counts of its accesses that are under way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counter {
    Load,
    Store,
    Shared,
    /// Unlike the others, these may end in any order.
    Scalar,
}
