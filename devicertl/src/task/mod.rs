//! Explicit tasks.
//!
//! The thread that creates a task runs it at once, which satisfies every dependence and makes
//! private copies for task reductions needless. Only `detach` can make a task wait: see `pending`.

pub mod pending;
pub mod taskloop;

use crate::abi::types::{Dependence, Task, TaskEntry, TaskFlags};
use crate::arch::atomic::{self, Atomic32};
use crate::scope::{self, Scope, TaskKind};
use crate::{fault::fatal, heap, team::Team};
use core::{cell::Cell, ptr};

/// The runtime's part of a task. The compiler's `Task`, with the private variables, follows it,
/// and then the pointers to the shared variables.
#[repr(C, align(128))]
pub struct Header {
    scope: Scope,
    flags: u32,
    /// The size of everything that follows the header.
    bytes: usize,
    /// An untied task submits itself to go on with its next part.
    has_more_parts: Cell<bool>,
    awaits_event: Atomic32,
    waiting: pending::Entry,
}

/// A task that has been allocated and has not completed.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle(ptr::NonNull<Task>);

impl Handle {
    pub fn allocate(flags: u32, task_bytes: usize, shared_bytes: usize, entry: TaskEntry) -> Self {
        let shared_offset = task_bytes.next_multiple_of(size_of::<usize>());
        let task = Self::with_header(flags, shared_offset + shared_bytes);
        // SAFETY: the allocation holds at least a `Task`, and then the shared variables.
        unsafe {
            (*task.raw()).shared = task.raw().byte_add(shared_offset).cast();
            (*task.raw()).entry = entry;
            (*task.raw()).part = 0;
        }
        task
    }

    fn with_header(flags: u32, bytes: usize) -> Self {
        let block = heap::allocate_aligned(size_of::<Header>() + bytes, align_of::<Header>());
        let Some(header) = ptr::NonNull::new(block.cast::<Header>()) else {
            fatal!("the device heap has no room for a task: enlarge the heap")
        };
        let is_final = flags & TaskFlags::FINAL != 0 || scope::task_kind() == TaskKind::Final;
        // SAFETY: the block is new, and holds a header and `bytes` more.
        unsafe {
            header.write(Header {
                scope: Scope::child(if is_final { TaskKind::Final } else { TaskKind::Explicit }),
                flags,
                bytes,
                has_more_parts: Cell::new(false),
                awaits_event: Atomic32::new(0),
                waiting: pending::Entry::default(),
            });
            Self(header.add(1).cast())
        }
    }

    fn raw(self) -> *mut Task {
        self.0.as_ptr()
    }

    fn header_address(self) -> *mut Header {
        self.raw().cast::<Header>().wrapping_sub(1)
    }

    fn header(self) -> &'static Header {
        // SAFETY: a handle is only used until `release`.
        unsafe { &*self.header_address() }
    }

    fn release(self) {
        // SAFETY: `with_header` allocated this block, and the task is complete.
        unsafe { heap::release(self.header_address().cast()) };
    }

    /// Makes the task the current one. Compiled code calls the entry of an `if(0)` task itself.
    pub fn begin(self) {
        // SAFETY: the task has not started, so nothing else refers to its header.
        unsafe { (*self.header_address()).scope.reparent() };
        self.header().scope.enter();
    }

    /// Runs what is left of the current task, and returns to its parent.
    #[inline(always)]
    fn end(self, team: Team) {
        let header = self.header();
        // SAFETY: the compiler filled in the task, with a destructor if the flags say so.
        unsafe {
            while header.has_more_parts.replace(false) {
                ((*self.raw()).entry)(team, self.raw());
            }
            if header.flags & TaskFlags::HAS_DESTRUCTOR != 0 {
                ((*self.raw()).destructor.assume_init())(team, self.raw());
            }
        }
        header.scope.leave();
        pending::adopt(&header.scope.pending);
    }

    #[inline(always)]
    fn run(self, team: Team) {
        self.begin();
        self.header().has_more_parts.set(true);
        self.end(team);
    }

    /// The end of an `if(0)` task.
    pub fn complete(self, team: Team) {
        self.end(team);
        pending::retire(self, [&[], &[]]);
    }

    pub fn submit(self, team: Team, dependences: [&[Dependence]; 2]) {
        if scope::innermost().is_some_and(|current| ptr::eq(current, &self.header().scope)) {
            self.header().has_more_parts.set(true);
        } else if !pending::defer_if_blocked(self, dependences) {
            self.run(team);
            pending::retire(self, dependences);
        }
    }

    /// `detach`: the task is not complete until the returned event is fulfilled.
    pub fn event(self) -> &'static Atomic32 {
        pending::DETACH.mark_linked();
        self.header().awaits_event.store(1);
        &self.header().awaits_event
    }
}

pub fn fulfill(event: &Atomic32) {
    atomic::release_device();
    event.store(0);
}
