//! Lanes of a warp that run together.

use std::cmp::Ordering;

use crate::{
    device::{Place, Position, Wait},
    lanes::Mask,
};

#[derive(Clone, Default)]
pub struct Group {
    pub mask: Mask,
    pub position: Position,
    pub frame: Frame,
    /// Each call that is under way: its position, and the caller's frame.
    pub calls: Vec<Position>,
    pub callers: Vec<Frame>,
    /// A group that waits is already past the instruction that it waits in.
    pub wait: Wait,
    /// With independent threads: it spins, so the warp's other groups go first.
    pub has_yielded: bool,
    pub spin: Spin,
}

#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub first_row: u32,
    pub end_row: u32,
    /// The end of the stack in private memory.
    pub stack: u32,
}

/// The signs that a loop waits for another thread.
#[derive(Clone, Copy, Default)]
pub struct Spin {
    /// Whether this round has slept or read an atomic, and whether it has changed memory.
    pub polled: bool,
    pub progressed: bool,
    /// The rounds in a row that polled with the same lanes, and the last of them that did no more.
    pub rounds: u32,
    pub idle_rounds: u32,
    pub mask: Mask,
}

impl Group {
    pub fn path(&self) -> impl Iterator<Item = Position> {
        self.calls.iter().copied().chain([self.position])
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        self.path().cmp(other.path())
    }

    pub fn is_ready(&self) -> bool {
        self.wait == Wait::Ready
    }

    pub fn place(&self) -> Place<'_> {
        let position = self.position - u32::from(!self.is_ready());
        Place { lanes: self.mask, position, calls: &self.calls, wait: self.wait }
    }
}
