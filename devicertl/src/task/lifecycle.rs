//! The steps of a task, from its submission to its completion.

use super::{pending, record};
use crate::arch::atomic::{self, Atomic32};
use crate::{scope, task_handle::Handle, team::Team};
use abi::task::Dependence;
use core::ptr;

/// # Safety
/// The compiler has filled the task in. Unless it is the current task, which goes on with its next
/// part, it has not begun, and the caller does not use it again.
pub unsafe fn submit(task: Handle, team: Team, dependences: [&[Dependence]; 2]) {
    let header = record::header(task);
    if scope::innermost().is_some_and(|current| ptr::eq(current, &header.scope)) {
        return header.has_more_parts.set(true);
    }
    // SAFETY: the caller's promise.
    unsafe {
        if !pending::defer_if_blocked(task, dependences) {
            pending::run(task, team);
            pending::retire(task, dependences);
        }
    }
}

/// The end of an `if(0)` task.
///
/// # Safety
/// It is the current task, and is not used again.
pub unsafe fn complete(task: Handle, team: Team) {
    // SAFETY: the caller's promise.
    unsafe {
        record::end(task, team);
        pending::adopt_children_of(task);
        pending::retire(task, [&[], &[]]);
    }
}

/// # Safety
/// The current task is an implicit one, and ends here.
#[inline(always)]
pub unsafe fn end_implicit() {
    if let Some(scope) = scope::current() {
        pending::finish_all(&scope.pending);
        // SAFETY: the caller's promise.
        unsafe { scope::release(scope) };
    }
}

/// `detach`: the task is not complete until the returned event is fulfilled.
pub fn event(task: Handle) -> &'static Atomic32 {
    pending::DETACH.mark_linked();
    record::header(task).awaits_event.store(1);
    &record::header(task).awaits_event
}

pub fn fulfill(event: &Atomic32) {
    atomic::release_device();
    event.store(0);
}
