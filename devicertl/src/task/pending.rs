//! Tasks that await an event, and those that depend on them.
//!
//! They stay in a list, oldest first, of the task that created them, and its thread works through
//! the list whenever it has to wait for tasks. Programs without `detach` lose all of this code.

use super::record::{self, Entry, header};
use crate::arch::{self, atomic};
use crate::scope::{self, Pending};
use crate::{fault::fatal, feature::Feature, heap, task_handle::Handle, team::Team};
use abi::task::Dependence;
use core::{iter, slice};

pub static DETACH: Feature = Feature::new();

/// Nothing can tell a slow event from one whose lane is stuck behind the waiter, except time.
const TIMEOUT_SECONDS: u64 = 20;

fn entry(task: Handle) -> &'static Entry {
    &header(task).waiting
}

fn chain(first: Option<Handle>) -> impl Iterator<Item = Handle> {
    iter::successors(first, |&task| entry(task).next.get())
}

fn current() -> Option<List<'static>> {
    if DETACH.may_be_linked() { scope::current().map(|scope| List(&scope.pending)) } else { None }
}

#[derive(Clone, Copy)]
struct List<'a>(&'a Pending);

impl List<'_> {
    fn tasks(self) -> impl Iterator<Item = Handle> {
        chain(self.0.first())
    }

    /// # Safety
    /// The list takes over `tasks` and those that follow it.
    unsafe fn append(self, tasks: Handle) {
        chain(Some(tasks)).for_each(|task| entry(task).groups.set(self.0.open_groups.get()));
        // SAFETY: the caller's promise.
        let head = unsafe { self.0.head() };
        self.tasks().last().map_or(head, |last| &entry(last).next).set(Some(tasks));
    }

    /// # Safety
    /// The list takes over `task`, which the compiler has filled in.
    unsafe fn add(self, task: Handle, dependences: [&[Dependence]; 2]) {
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
        // SAFETY: the caller's promise.
        unsafe { self.append(task) };
    }

    /// Whether a task before `end` must complete first.
    fn blocks(self, wanted: &[Dependence], end: Option<Handle>) -> bool {
        let is_adopted = end.is_some_and(|task| entry(task).is_adopted.get());
        let earlier = self.tasks().take_while(|&task| Some(task) != end);
        earlier.filter(|&task| entry(task).is_adopted.get() == is_adopted).any(|task| {
            let held = entry(task).dependences.get();
            held.iter().any(|held| wanted.iter().any(|wanted| held.conflicts_with(wanted)))
        })
    }

    fn blocks_any(self, wanted: [&[Dependence]; 2]) -> bool {
        self.blocks(wanted[0], None) || self.blocks(wanted[1], None)
    }

    /// Runs the tasks that are no longer blocked, and drops those that are complete.
    fn advance(self) {
        // SAFETY: only the list's own tasks are put there.
        let mut link = unsafe { self.0.head() };
        while let Some(task) = link.get() {
            let (entry, dependences) = (entry(task), entry(task).dependences.get());
            if entry.is_deferred.get() && !self.blocks(dependences, Some(task)) {
                entry.is_deferred.set(false);
                // SAFETY: a deferred task was filled in, and has not begun.
                unsafe { run(task, Team::current()) };
            }
            if entry.is_deferred.get() || awaits_event(task) {
                link = &entry.next;
                continue;
            }
            link.set(entry.next.get());
            // SAFETY: the list owned the task and the copy that `add` made, and has let go of them.
            unsafe {
                if !dependences.is_empty() {
                    heap::release(dependences.as_ptr().cast_mut().cast());
                }
                record::release(task);
            }
        }
    }

    fn advance_while(self, must_wait: impl Fn() -> bool) {
        let start = arch::clock();
        while must_wait() {
            self.advance();
            if arch::clock() - start > TIMEOUT_SECONDS * arch::device_environment().clock_frequency
            {
                fatal!(
                    "a detached task's event was not fulfilled in 20 seconds: fulfill it before ",
                    "waiting for tasks, or from another warp",
                );
            }
            arch::pause();
        }
    }
}

#[inline(always)]
pub(super) fn finish_all(pending: &Pending) {
    if DETACH.may_be_linked() && pending.first().is_some() {
        List(pending).advance_while(|| pending.first().is_some());
    }
}

fn awaits_event(task: Handle) -> bool {
    let awaits = header(task).awaits_event.load() != 0;
    atomic::acquire_device();
    awaits
}

/// # Safety
/// The compiler has filled the task in, and it has not begun.
#[inline(always)]
pub(super) unsafe fn run(task: Handle, team: Team) {
    record::begin(task);
    header(task).has_more_parts.set(true);
    // SAFETY: the caller's promise, and it is the current task now.
    unsafe { record::end(task, team) };
    adopt_children_of(task);
}

/// # Safety
/// As for [`run`]. If the result is true, the caller does not use the task again.
#[inline(always)]
pub(super) unsafe fn defer_if_blocked(task: Handle, dependences: [&[Dependence]; 2]) -> bool {
    let Some(pending) = current() else { return false };
    if pending.blocks_any(dependences) {
        pending.advance();
    }
    let is_blocked = pending.blocks_any(dependences);
    if is_blocked {
        entry(task).is_deferred.set(true);
        // SAFETY: the caller's promise.
        unsafe { pending.add(task, dependences) };
    }
    is_blocked
}

/// Frees a task, unless it awaits its event.
///
/// # Safety
/// It has run, and the caller does not use it again.
#[inline(always)]
pub(super) unsafe fn retire(task: Handle, dependences: [&[Dependence]; 2]) {
    // SAFETY: the caller's promise.
    unsafe {
        if DETACH.may_be_linked() && awaits_event(task) {
            List(&scope::own().pending).add(task, dependences);
        } else {
            record::release(task);
        }
    }
}

/// Takes over the tasks that a finished child left behind.
#[inline(always)]
pub(super) fn adopt_children_of(child: Handle) {
    // SAFETY: the tasks move from one list to another.
    unsafe {
        if DETACH.may_be_linked()
            && let Some(first) = header(child).scope.pending.head().take()
        {
            chain(Some(first)).for_each(|task| entry(task).is_adopted.set(true));
            List(&scope::own().pending).append(first);
        }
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
        pending.0.open_groups.update(|groups| groups + 1);
    }
}

#[inline(always)]
pub fn end_group() {
    if let Some(pending) = current() {
        let groups = pending.0.open_groups.get();
        pending.advance_while(|| pending.tasks().any(|task| entry(task).groups.get() >= groups));
        pending.0.open_groups.set(groups.saturating_sub(1));
    }
}

/// Barriers.
#[inline(always)]
pub fn wait_for_all() {
    if let Some(pending) = current() {
        finish_all(pending.0);
    }
}

#[inline(always)]
pub fn wait_for(dependences: [&[Dependence]; 2]) {
    if let Some(pending) = current() {
        pending.advance_while(|| pending.blocks_any(dependences));
    }
}
