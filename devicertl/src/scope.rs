//! What a task has to itself, OpenMP's data environment, as a stack on the heap for each thread.
//!
//! An explicit task always has a scope. An implicit task gets one only when it needs one, so that
//! most kernels never touch the heap, and lose this module's state to the optimizer.
//!
//! A `&'static Scope` is good until its task ends, so the functions that end a task are unsafe.

use crate::icv::{self, Icvs};
use crate::team::{self, HAS_SCOPES};
use crate::team_state::{PerThread, team_state};
use crate::{arch, fault::fatal, heap, task_handle::Handle};
use core::cell::Cell;

team_state! {
    static INNERMOST: PerThread<Option<&'static Scope>>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskKind {
    Implicit,
    Explicit,
    Final,
}

pub struct Scope {
    parent: Cell<Option<&'static Scope>>,
    /// The nesting level of the task. A region further in that has no scope only inherits.
    level: u32,
    /// How many explicit tasks the thread is inside.
    task_depth: u32,
    kind: TaskKind,
    /// `None` while they equal the initial task's.
    icvs: Cell<Option<Icvs>>,
    /// The bounds of a dispatched loop that this task has to run alone, until it fetches them.
    pub serialized_loop: Cell<Option<(u64, u64)>>,
    pub pending: Pending,
}

/// The head of the list that `task::pending` keeps.
#[derive(Default)]
pub struct Pending {
    first: Cell<Option<Handle>>,
    pub open_groups: Cell<u32>,
}

impl Pending {
    pub fn first(&self) -> Option<Handle> {
        self.first.get()
    }

    /// # Safety
    /// A task that is put there belongs to the list, which runs and releases it.
    pub unsafe fn head(&self) -> &Cell<Option<Handle>> {
        &self.first
    }
}

impl Scope {
    /// A scope for a task that the current one starts.
    pub fn child(kind: TaskKind) -> Self {
        let parent = innermost();
        Self {
            parent: Cell::new(parent),
            level: team::level(),
            task_depth: task_depth() + u32::from(kind != TaskKind::Implicit),
            kind,
            icvs: Cell::new(parent.and_then(|parent| parent.icvs.get())),
            serialized_loop: Cell::new(None),
            pending: Pending::default(),
        }
    }

    /// Runs the scope under whichever is innermost now; a deferred task may outlive its parent.
    pub fn reparent(&self) {
        self.parent.set(innermost());
    }

    pub fn enter(&'static self) {
        HAS_SCOPES.raise();
        set_innermost(Some(self));
    }

    /// # Safety
    /// It is the innermost scope, so its parent is still alive.
    pub unsafe fn leave(&self) {
        set_innermost(self.parent.get());
    }
}

pub fn reset_thread() {
    set_innermost(None);
}

#[inline(always)]
fn set_innermost(scope: Option<&'static Scope>) {
    // SAFETY: the cell is this thread's own.
    unsafe { INNERMOST.mine().set(scope) };
}

pub fn innermost() -> Option<&'static Scope> {
    // The flag folds where the table would not.
    // SAFETY: the kernel's start has set the cell.
    if HAS_SCOPES.is_raised() { unsafe { INNERMOST.mine().get() } } else { None }
}

/// The current task's scope, if it has one.
pub fn current() -> Option<&'static Scope> {
    innermost().filter(|scope| scope.level == team::level())
}

/// The current task's scope, made now if it has none. It lasts until that task ends.
pub fn own() -> &'static Scope {
    current().unwrap_or_else(|| {
        let block = heap::allocate(size_of::<Scope>()).cast::<Scope>();
        if block.is_null() {
            fatal!("the device heap has no room for a task's state: enlarge the heap");
        }
        // SAFETY: the block is new and large enough, and lives until `release`.
        let scope = unsafe {
            block.write(Scope::child(TaskKind::Implicit));
            &*block
        };
        scope.enter();
        scope
    })
}

/// Leaves and frees the scope that [`own`] made.
///
/// # Safety
/// `scope` is that of the current task, an implicit one, and is not used again.
#[inline(always)]
pub unsafe fn release(scope: *const Scope) {
    // SAFETY: the caller's promise.
    unsafe {
        (*scope).leave();
        heap::release(scope.cast_mut().cast());
    }
}

pub fn task_kind() -> TaskKind {
    current().map_or(TaskKind::Implicit, |scope| scope.kind)
}

pub fn in_explicit_task() -> bool {
    task_kind() != TaskKind::Implicit
}

pub fn task_depth() -> u32 {
    innermost().map_or(0, |scope| scope.task_depth)
}

/// The current task's internal control variables.
#[inline(always)]
pub fn icvs() -> Icvs {
    innermost().and_then(|scope| scope.icvs.get()).unwrap_or_else(icv::initial)
}

#[inline(always)]
pub fn update_icvs(change: impl FnOnce(&mut Icvs)) {
    arch::opaque_call();
    if team::level() == 0 && !in_explicit_task() {
        // SAFETY: the opaque call keeps the kernel generic, so this is its main thread.
        unsafe { icv::update_initial(change) };
    } else {
        let mut icvs = icvs();
        change(&mut icvs);
        own().icvs.set(Some(icvs));
    }
}
