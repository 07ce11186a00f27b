//! Tasks that await an event, and those that depend on them.
//!
//! They stay in a list, oldest first, of the task that created them, and its thread works through
//! the list whenever it has to wait for tasks. Programs without `detach` lose all of this code.

use super::Handle;
use crate::abi::types::Dependence;
use crate::arch::{self, atomic};
use crate::{fault::fatal, feature::Feature, heap, scope, team::Team};
use core::{cell::Cell, iter, slice};

pub static DETACH: Feature = Feature::new();

/// Nothing can tell a slow event from one whose lane is stuck behind the waiter, except time.
const PATIENCE_SECONDS: u64 = 20;

#[derive(Default)]
pub struct Pending {
    first: Cell<Option<Handle>>,
    open_groups: Cell<u32>,
}

#[derive(Default)]
pub struct Entry {
    next: Cell<Option<Handle>>,
    is_deferred: Cell<bool>,
    /// Left behind by a child, so neither `taskwait` nor the children's dependences concern it.
    is_adopted: Cell<bool>,
    /// How many taskgroups of the list's owner it is in.
    groups: Cell<u32>,
    /// A copy on the heap, unless it is empty.
    dependences: Cell<&'static [Dependence]>,
}

fn entry(task: Handle) -> &'static Entry {
    &task.header().waiting
}

fn chain(first: Option<Handle>) -> impl Iterator<Item = Handle> {
    iter::successors(first, |&task| entry(task).next.get())
}

fn current() -> Option<&'static Pending> {
    if DETACH.may_be_linked() { scope::current().map(|scope| &scope.pending) } else { None }
}

impl Pending {
    fn tasks(&self) -> impl Iterator<Item = Handle> {
        chain(self.first.get())
    }

    fn append(&self, tasks: Handle) {
        chain(Some(tasks)).for_each(|task| entry(task).groups.set(self.open_groups.get()));
        self.tasks().last().map_or(&self.first, |last| &entry(last).next).set(Some(tasks));
    }

    fn add(&self, task: Handle, dependences: [&[Dependence]; 2]) {
        let count = dependences[0].len() + dependences[1].len();
        if count != 0 {
            let copy = heap::allocate(count * size_of::<Dependence>()).cast::<Dependence>();
            if copy.is_null() {
                fatal!("the device heap has no room for a task's dependences: enlarge the heap");
            }
            // SAFETY: the block holds `count` of them, and lives until `advance` drops the task.
            entry(task).dependences.set(unsafe {
                for (index, &dependence) in dependences[0].iter().chain(dependences[1]).enumerate()
                {
                    copy.add(index).write(dependence);
                }
                slice::from_raw_parts(copy, count)
            });
        }
        self.append(task);
    }

    /// Whether a task before `end` must complete first.
    fn blocks(&self, wanted: &[Dependence], end: Option<Handle>) -> bool {
        let is_adopted = end.is_some_and(|task| entry(task).is_adopted.get());
        let earlier = self.tasks().take_while(|&task| Some(task) != end);
        earlier.filter(|&task| entry(task).is_adopted.get() == is_adopted).any(|task| {
            let held = entry(task).dependences.get();
            held.iter().any(|held| wanted.iter().any(|wanted| held.conflicts_with(wanted)))
        })
    }

    fn blocks_any(&self, wanted: [&[Dependence]; 2]) -> bool {
        self.blocks(wanted[0], None) || self.blocks(wanted[1], None)
    }

    /// Runs the tasks that are no longer blocked, and drops those that are complete.
    fn advance(&self) {
        let mut link = &self.first;
        while let Some(task) = link.get() {
            let (entry, dependences) = (entry(task), entry(task).dependences.get());
            if entry.is_deferred.get() && !self.blocks(dependences, Some(task)) {
                entry.is_deferred.set(false);
                task.run(Team::current());
            }
            if entry.is_deferred.get() || awaits_event(task) {
                link = &entry.next;
                continue;
            }
            link.set(entry.next.get());
            if !dependences.is_empty() {
                // SAFETY: `add` allocated the copy, and the task is off the list.
                unsafe { heap::release(dependences.as_ptr().cast_mut().cast()) };
            }
            task.release();
        }
    }

    fn advance_while(&self, must_wait: impl Fn() -> bool) {
        let start = arch::clock();
        while must_wait() {
            self.advance();
            if arch::clock() - start > PATIENCE_SECONDS * arch::device_environment().clock_frequency
            {
                fatal!(
                    "a detached task's event was not fulfilled in 20 seconds: fulfill it before ",
                    "waiting for tasks, or from another warp",
                );
            }
            arch::pause();
        }
    }

    #[inline(always)]
    pub fn finish_all(&self) {
        if DETACH.may_be_linked() && self.first.get().is_some() {
            self.advance_while(|| self.first.get().is_some());
        }
    }
}

fn awaits_event(task: Handle) -> bool {
    let awaits = task.header().awaits_event.load() != 0;
    atomic::acquire_device();
    awaits
}

#[inline(always)]
pub(super) fn defer_if_blocked(task: Handle, dependences: [&[Dependence]; 2]) -> bool {
    let Some(pending) = current() else { return false };
    if pending.blocks_any(dependences) {
        pending.advance();
    }
    let is_blocked = pending.blocks_any(dependences);
    if is_blocked {
        entry(task).is_deferred.set(true);
        pending.add(task, dependences);
    }
    is_blocked
}

/// Frees a task that has run, unless it awaits its event.
#[inline(always)]
pub(super) fn retire(task: Handle, dependences: [&[Dependence]; 2]) {
    if DETACH.may_be_linked() && awaits_event(task) {
        scope::own().pending.add(task, dependences);
    } else {
        task.release();
    }
}

/// Takes over the tasks that a finished child left behind.
#[inline(always)]
pub(super) fn adopt(orphans: &Pending) {
    if DETACH.may_be_linked()
        && let Some(first) = orphans.first.take()
    {
        chain(Some(first)).for_each(|task| entry(task).is_adopted.set(true));
        scope::own().pending.append(first);
    }
}

/// `taskwait`.
#[inline(always)]
pub fn wait_for_children() {
    if let Some(pending) = current() {
        pending.advance_while(|| pending.tasks().any(|task| !entry(task).is_adopted.get()));
    }
}

/// A task with no scope has nothing pending, so whatever it has later belongs to its open groups.
#[inline(always)]
pub fn begin_group() {
    if let Some(pending) = current() {
        pending.open_groups.update(|groups| groups + 1);
    }
}

#[inline(always)]
pub fn end_group() {
    if let Some(pending) = current() {
        let groups = pending.open_groups.get();
        pending.advance_while(|| pending.tasks().any(|task| entry(task).groups.get() >= groups));
        pending.open_groups.set(groups.saturating_sub(1));
    }
}

/// Barriers.
#[inline(always)]
pub fn wait_for_all() {
    if let Some(pending) = current() {
        pending.finish_all();
    }
}

#[inline(always)]
pub fn wait_for(dependences: [&[Dependence]; 2]) {
    if let Some(pending) = current() {
        pending.advance_while(|| pending.blocks_any(dependences));
    }
}
