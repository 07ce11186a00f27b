//! A task's block of the heap: the runtime's header, then the compiler's `Task` with the private
//! variables, then the pointers to the shared ones.

use crate::arch::atomic::Atomic32;
use crate::scope::{self, Scope, TaskKind};
use crate::task_handle::{Handle, TaskEntry};
use crate::{fault::fatal, heap, team::Team};
use abi::task::{Dependence, TaskFlags};
use core::{cell::Cell, ptr};

#[repr(C, align(128))]
pub(super) struct Header {
    pub scope: Scope,
    pub flags: u32,
    /// The size of everything that follows the header.
    pub bytes: usize,
    /// An untied task submits itself to go on with its next part.
    pub has_more_parts: Cell<bool>,
    pub awaits_event: Atomic32,
    pub waiting: Entry,
}

/// A task's place in a list of `pending`.
#[derive(Default)]
pub(super) struct Entry {
    pub next: Cell<Option<Handle>>,
    pub is_deferred: Cell<bool>,
    /// Left behind by a child, so neither `taskwait` nor the children's dependences concern it.
    pub is_adopted: Cell<bool>,
    /// How many taskgroups of the list's owner it is in.
    pub groups: Cell<u32>,
    /// A copy on the heap, unless it is empty.
    pub dependences: Cell<&'static [Dependence]>,
}

/// # Safety
/// `task_bytes` covers a `Task`.
pub unsafe fn allocate(
    flags: u32,
    task_bytes: usize,
    shared_bytes: usize,
    entry: TaskEntry,
) -> Handle {
    let shared_offset = task_bytes.next_multiple_of(size_of::<usize>());
    let task = with_header(flags, shared_offset + shared_bytes);
    // SAFETY: the allocation holds at least a `Task`, and then the shared variables.
    unsafe {
        (*task.raw()).shared = task.raw().byte_add(shared_offset).cast();
        (*task.raw()).entry = entry;
        (*task.raw()).part = 0;
    }
    task
}

pub(super) fn with_header(flags: u32, bytes: usize) -> Handle {
    // SAFETY: an alignment is a power of two.
    let block =
        unsafe { heap::allocate_aligned(size_of::<Header>() + bytes, align_of::<Header>()) };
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
            waiting: Entry::default(),
        });
        Handle::new(header.add(1).cast())
    }
}

fn header_address(task: Handle) -> *mut Header {
    task.raw().cast::<Header>().wrapping_sub(1)
}

pub(super) fn header(task: Handle) -> &'static Header {
    // SAFETY: a handle's task follows its header, and `release` answers for later uses.
    unsafe { &*header_address(task) }
}

/// # Safety
/// Neither a copy of the handle nor a reference into the task is used again.
pub(super) unsafe fn release(task: Handle) {
    // SAFETY: `with_header` allocated this block.
    unsafe { heap::release(header_address(task).cast()) };
}

/// Makes the task the current one. Compiled code calls the entry of an `if(0)` task itself.
pub fn begin(task: Handle) {
    header(task).scope.reparent();
    header(task).scope.enter();
}

/// Runs what is left of the task, and returns to its parent.
///
/// # Safety
/// It is the current task, and the compiler has filled it in.
#[inline(always)]
pub(super) unsafe fn end(task: Handle, team: Team) {
    let header = header(task);
    // SAFETY: the caller's promise. The task has a destructor if the flags say so.
    unsafe {
        while header.has_more_parts.replace(false) {
            ((*task.raw()).entry)(team, task);
        }
        if header.flags & TaskFlags::HAS_DESTRUCTOR != 0 {
            ((*task.raw()).destructor.assume_init())(team, task);
        }
        header.scope.leave();
    }
}
