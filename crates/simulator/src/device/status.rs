//! Where a warp's lanes are, and what they wait for.

use super::source::Position;
use crate::lanes::Mask;

/// How a warp stands between two turns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Ready,
    AtBarrier(Arrival),
    /// Its lanes wait for each other, and nothing that another warp does can end that.
    Deadlocked,
    Exited,
}

/// Some lanes of a warp that are at one instruction.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub lanes: Mask,
    /// The instruction that they run next, or wait in.
    pub position: Position,
    /// The calls that are under way, outermost first.
    pub calls: &'a [Position],
    pub wait: Wait,
}

impl Place<'_> {
    pub fn is_same_as(&self, other: &Place) -> bool {
        self.position == other.position && self.calls.iter().eq(other.calls)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Wait {
    #[default]
    Ready,
    Barrier(Arrival),
    /// For other lanes of the warp.
    Lanes,
}

/// A team barrier, as a warp comes to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Arrival {
    pub name: u32,
    /// Without a count, it waits for the whole team.
    pub threads: Option<u32>,
    /// Whether all threads must come to the same instruction.
    pub aligned: bool,
}
