//! A warp: groups of lanes that are each at one place in the code.
//!
//! The groups are kept in order of call path and position. The lowest runs first, and groups that
//! come to the same place merge, which is how lanes reconverge.

use std::cell::Cell;

use super::group::Group;
use crate::{
    device::{Status, Wait},
    ir::code::{Exchange, Slot},
    lanes::Mask,
};

#[derive(Default)]
pub struct Warp {
    /// All the groups but the one that is running.
    pub groups: Vec<Group>,
    /// The lanes that have not exited.
    pub live: Mask,
    /// Frames lie one after another. Groups in different functions overlap, but not in lanes.
    pub registers: Vec<Cell<u64>>,
    /// The rows of registers that it needs before it runs again.
    pub needed_rows: u32,
    /// The lanes that wait in an NVPTX `*.sync` instruction, and what each brought to it.
    pub offering: Mask,
    pub offers: Vec<Offer>,
}

/// What a lane brings to an exchange.
#[derive(Clone, Copy)]
pub struct Offer {
    pub kind: Exchange,
    pub members: Mask,
    pub values: [u64; 3],
    /// The register for its result, counted from the start of the warp's.
    pub row: Slot,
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
        for (kept, merged) in other.callers.iter_mut().zip(&group.callers) {
            kept.stack = kept.stack.max(merged.stack);
        }
        other.spin.polled |= group.spin.polled;
        other.spin.progressed |= group.spin.progressed;
    }

    /// The group that the whole warp waits with in lockstep. Lanes in a `*.sync` instruction make
    /// way: PTX has their members converge there, wherever the order of blocks has left those.
    fn leader(&self) -> Option<&Group> {
        self.groups.iter().find(|group| group.wait != Wait::Lanes)
    }

    fn can_run(&self, lockstep: bool) -> bool {
        match lockstep {
            true => self.leader().is_some_and(Group::is_ready),
            false => self.groups.iter().any(Group::is_ready),
        }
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

    /// With independent threads, a warp has come to a barrier only when all its live lanes have.
    pub fn status(&self, lockstep: bool) -> Status {
        if self.groups.is_empty() {
            return Status::Exited;
        } else if self.can_run(lockstep) {
            return Status::Ready;
        }
        let Some(&Group { wait: Wait::Barrier(arrival), .. }) = self.leader() else {
            return Status::Deadlocked;
        };
        let joins =
            |group: &Group| matches!(group.wait, Wait::Barrier(its) if its.name == arrival.name);
        match lockstep || self.groups.iter().all(joins) {
            true => Status::AtBarrier(arrival),
            false => Status::Deadlocked,
        }
    }
}
