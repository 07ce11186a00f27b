//! A reference to an explicit task, which `task` makes and `scope` has to hold.

use crate::team::Team;
use core::ptr::NonNull;

pub type TaskEntry = unsafe extern "C" fn(Team, Handle) -> i32;
pub type Task = abi::task::Task<TaskEntry>;

/// A task that has been allocated and not released. It is copied freely, as compiled code copies
/// it, so whatever may release a task is unsafe.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle(NonNull<Task>);

impl Handle {
    /// # Safety
    /// `task` follows an initialized header, in one block of the heap.
    pub unsafe fn new(task: NonNull<Task>) -> Self {
        Self(task)
    }

    pub fn raw(self) -> *mut Task {
        self.0.as_ptr()
    }
}
