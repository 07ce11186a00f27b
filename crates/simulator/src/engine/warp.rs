//! A warp: groups of lanes that are each at one place in the code.
//!
//! The groups are kept in order of call path and position. The lowest runs first, and groups that
//! come to the same place merge, which is how lanes reconverge.

use std::{cell::Cell, cmp::Ordering};

use super::{exchange::Offer, livelock::Watch};
use crate::{
    code::{Code, Position},
    lanes::Mask,
    memory::PrivateMemory,
    races::WarpClocks,
};

#[derive(Default)]
pub struct Warp {
    /// Its number in its team.
    pub index: usize,
    /// All the groups but the one that is running.
    pub groups: Vec<Group>,
    /// The lanes that have not exited.
    pub live: Mask,
    /// Frames lie one after another. Groups in different functions overlap, but not in lanes.
    pub registers: Vec<Cell<u64>>,
    /// The rows of registers that it needs before it runs again.
    pub needed_rows: u32,
    pub private: PrivateMemory,
    /// The lanes that wait in an NVPTX `*.sync` instruction, and what each brought to it.
    pub offering: Mask,
    pub offers: Vec<Offer>,
    /// The address in host memory that it polled last, and how many times in a row.
    pub host_polls: (u64, u32),
    pub watch: Watch,
    pub clocks: Option<WarpClocks>,
}

#[derive(Clone, Default)]
pub struct Group {
    pub mask: Mask,
    pub position: Position,
    pub frame: Frame,
    /// Each call that is under way: its position, and the caller's frame.
    pub callers: Vec<(Position, Frame)>,
    pub wait: Wait,
    /// NVPTX: it spins, so the warp's other groups go first.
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

/// A group that waits is already past the instruction that it waits in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Wait {
    #[default]
    Ready,
    Barrier(Arrival),
    Lanes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Arrival {
    pub name: u32,
    pub threads: Option<u32>,
    pub aligned: bool,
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
    pub fn path(&self) -> impl DoubleEndedIterator<Item = Position> {
        self.callers.iter().map(|&(call, _)| call).chain([self.position])
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        self.path().cmp(other.path())
    }

    pub fn is_ready(&self) -> bool {
        self.wait == Wait::Ready
    }

    /// The calls that led to the instruction that it runs or waits in, innermost first.
    pub fn trace(&self, code: &Code) -> Vec<String> {
        let innermost = self.position - u32::from(!self.is_ready());
        let path = [innermost].into_iter().chain(self.path().rev().skip(1));
        path.flat_map(|position| code.describe(position)).collect()
    }
}

impl Warp {
    pub fn insert(&mut self, group: Group) {
        let at = self.groups.partition_point(|other| other.compare(&group).is_lt());
        let mut same_place =
            self.groups[at..].iter_mut().take_while(|other| other.compare(&group).is_eq());
        let Some(other) = same_place.find(|other| other.wait == group.wait) else {
            return self.groups.insert(at, group);
        };
        other.mask |= group.mask;
        other.has_yielded &= group.has_yielded;
        // Stacks differ after an `alloca` of variable size.
        other.frame.stack = other.frame.stack.max(group.frame.stack);
        for ((_, kept), (_, merged)) in other.callers.iter_mut().zip(&group.callers) {
            kept.stack = kept.stack.max(merged.stack);
        }
        other.spin.polled |= group.spin.polled;
        other.spin.progressed |= group.spin.progressed;
    }

    /// In lockstep only the lowest group may run, and the others wait with it.
    pub fn can_run(&self, lockstep: bool) -> bool {
        self.groups.iter().take(if lockstep { 1 } else { usize::MAX }).any(Group::is_ready)
    }

    pub fn take_next(&mut self, lockstep: bool) -> Option<Group> {
        if !self.can_run(lockstep) {
            return None;
        }
        let eager = self.groups.iter().position(|group| group.is_ready() && !group.has_yielded);
        let next = eager.or_else(|| {
            self.groups.iter_mut().for_each(|group| group.has_yielded = false);
            self.groups.iter().position(Group::is_ready)
        })?;
        Some(self.groups.remove(next))
    }

    /// Makes the groups ready whose wait has ended.
    pub fn wake(&mut self, has_ended: impl Fn(&Group) -> bool) {
        if let [only] = &mut *self.groups {
            only.wait = if has_ended(only) { Wait::Ready } else { only.wait };
            return;
        }
        for mut group in std::mem::take(&mut self.groups) {
            group.wait = if has_ended(&group) { Wait::Ready } else { group.wait };
            self.insert(group);
        }
    }

    /// The barrier that the warp has come to. On NVPTX that takes all its live lanes.
    pub fn arrival(&self, lockstep: bool) -> Option<Arrival> {
        let Wait::Barrier(first) = self.groups.first()?.wait else { return None };
        let joins =
            |group: &Group| matches!(group.wait, Wait::Barrier(its) if its.name == first.name);
        (lockstep || self.groups.iter().all(joins)).then_some(first)
    }

    pub fn at_barrier(&self) -> impl Iterator<Item = &Group> + Clone {
        self.groups.iter().filter(|group| matches!(group.wait, Wait::Barrier(_)))
    }
}
