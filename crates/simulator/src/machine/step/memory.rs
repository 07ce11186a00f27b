//! What a step does to memory.

use super::operands::{Destination, Register, Source};
use crate::{device::Scope, lanes::Function};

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
