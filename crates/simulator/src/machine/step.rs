//! An instruction, in the form in which it runs.

use std::ops::Range;

use crate::{
    device::{InstructionKind, Position, Scope, Service},
    lanes::{Function, MAX_LANES, Mask},
};

pub type Register = u16;

/// The scalar registers that have names of their own.
pub const FLAT_SCRATCH: Register = 102;
pub const VCC: Register = 106;
pub const TRAP_REGISTERS: Register = 108;
pub const M0: Register = 124;
pub const EXEC: Register = 126;
pub const SCALAR_REGISTERS: Register = 128;
/// The number of the first accumulation register among the vector registers.
pub const ACCUMULATORS: Register = 256;

/// Some halves of registers, numbered through the scalar and then the vector registers.
pub type Halves = Range<u16>;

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Constant(u64),
    Scalar(Register),
    Vector(Register),
    Scc,
    /// Each lane's bit of a mask in scalar registers.
    LaneBit(Register),
    Lane,
}

#[derive(Clone)]
pub struct Source {
    pub location: Location,
    /// Whether it is a pair of registers.
    pub is_wide: bool,
    /// What is done to the value as it is read: taking a part, negating it, and so on.
    pub changes: Vec<Function>,
}

impl Source {
    pub fn at(location: Location, is_wide: bool) -> Self {
        Self { location, is_wide, changes: Vec::new() }
    }

    pub fn constant(value: u64) -> Self {
        Self::at(Location::Constant(value), false)
    }
}

#[derive(Clone, Copy)]
pub enum Destination {
    Discard,
    Scc,
    Scalar {
        register: Register,
        is_wide: bool,
    },
    /// One bit for each lane, which is 0 for the inactive ones.
    Mask(Register),
    Vector {
        register: Register,
        is_wide: bool,
    },
    Field {
        register: Register,
        shift: u32,
        bits: u32,
        rest: Rest,
    },
}

/// What becomes of the other bits of a register when a field is written.
#[derive(Clone, Copy)]
pub enum Rest {
    Kept,
    Cleared,
    SignExtended,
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Flat,
    Global,
    Shared,
    Stack,
    /// The stack, through the descriptor of a buffer in these scalar registers.
    Buffer(Register),
}

pub struct Access {
    pub space: Space,
    /// The address is the sum of these three.
    pub lane_part: Source,
    pub wave_part: Source,
    pub offset: i64,
    /// If the instruction shows that it is atomic.
    pub scope: Option<Scope>,
    pub action: Action,
}

pub enum Action {
    Load(Vec<Piece<Destination>>, Option<Function>),
    Store(Vec<Piece<Source>>),
    Update(Update),
}

/// Up to eight bytes of an access.
pub struct Piece<T> {
    pub offset: u32,
    pub bits: u32,
    pub register: T,
}

pub struct Update {
    pub bits: u32,
    pub data: [Source; 2],
    /// Of the old value and the data. Without one, it stores the first if it finds the second.
    pub value: Option<Function>,
    pub to: Option<Destination>,
}

pub struct ScalarLoad {
    pub to: Register,
    pub bytes: u32,
    pub is_signed: bool,
    /// The address is their sum.
    pub address: Vec<Source>,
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
