//! Explicit tasks and their dependences.

use core::mem::MaybeUninit;

/// A `kmp_task_t`: the start of the compiler's record of a task. `Entry` is a function pointer.
#[repr(C)]
pub struct Task<Entry> {
    pub shared: *mut u8,
    pub entry: Entry,
    pub part: i32,
    /// Set only with [`TaskFlags::HAS_DESTRUCTOR`].
    pub destructor: MaybeUninit<Entry>,
}

pub struct TaskFlags;

impl TaskFlags {
    pub const FINAL: u32 = 2;
    pub const HAS_DESTRUCTOR: u32 = 8;
}

/// A `kmp_depend_info`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dependence {
    pub address: usize,
    pub bytes: usize,
    pub kind: u8,
}

impl Dependence {
    const IN: u8 = 1;
    const IN_OUT_SET: u8 = 8;
    const ALL_MEMORY: u8 = 0x80;

    /// Whether the later of two sibling tasks with these dependences waits for the earlier.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let commute = self.kind == other.kind && matches!(self.kind, Self::IN | Self::IN_OUT_SET);
        (self.kind | other.kind) & Self::ALL_MEMORY != 0
            || self.address == other.address && !commute
    }
}
