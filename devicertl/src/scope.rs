//! What a task has to itself, kept as a stack on the heap for each thread.
//!
//! An explicit task always has a scope. An implicit task gets one only when it needs one, so that
//! most kernels never touch the heap, and lose this module's state to the optimizer.

use crate::arch::atomic::{self, Atomic32};
use crate::task::pending::Pending;
use crate::team_state::{PerThread, team_state};
use crate::{fault::fatal, heap, icv::Icvs, team};
use core::cell::Cell;

team_state! {
    static ANY_EXIST: Atomic32;
    static INNERMOST: PerThread<Option<&'static Scope>>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskKind {
    Implicit,
    Explicit,
    Final,
}

pub struct Scope {
    parent: Option<&'static Scope>,
    /// The nesting level of the task. A region further in that has no scope only inherits.
    level: u32,
    /// How many explicit tasks the thread is inside.
    task_depth: u32,
    kind: TaskKind,
    /// `None` while they equal the initial task's.
    pub icvs: Cell<Option<Icvs>>,
    /// The bounds of a dispatched loop that this task has to run alone, until it fetches them.
    pub solo_loop: Cell<Option<(u64, u64)>>,
    pub pending: Pending,
}

impl Scope {
    /// A scope for a task that the current one starts.
    pub fn child(kind: TaskKind) -> Self {
        let parent = innermost();
        Self {
            parent,
            level: team::level(),
            task_depth: task_depth() + u32::from(kind != TaskKind::Implicit),
            kind,
            icvs: Cell::new(parent.and_then(|parent| parent.icvs.get())),
            solo_loop: Cell::new(None),
            pending: Pending::default(),
        }
    }

    /// Runs the scope under whichever is innermost now; a deferred task may outlive its parent.
    pub fn reparent(&mut self) {
        self.parent = innermost();
    }

    pub fn enter(&'static self) {
        ANY_EXIST.store(1);
        INNERMOST.mine().set(Some(self));
    }

    pub fn leave(&self) {
        INNERMOST.mine().set(self.parent);
    }
}

pub fn reset() {
    ANY_EXIST.store(0);
}

pub fn reset_thread() {
    INNERMOST.mine().set(None);
}

/// True once any thread of the team has had a scope. It folds where the table would not.
pub fn any_exist() -> bool {
    atomic::peek(&ANY_EXIST) != 0
}

pub fn innermost() -> Option<&'static Scope> {
    if any_exist() { INNERMOST.mine().get() } else { None }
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
        // SAFETY: the block is new and large enough, and lives until `end_implicit_task`.
        let scope = unsafe {
            block.write(Scope::child(TaskKind::Implicit));
            &*block
        };
        scope.enter();
        scope
    })
}

#[inline(always)]
pub fn end_implicit_task() {
    if let Some(scope) = current() {
        scope.pending.finish_all();
        scope.leave();
        // SAFETY: at the end of an implicit task its scope is the one that `own` allocated.
        unsafe { heap::release(core::ptr::from_ref(scope).cast_mut().cast()) };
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
