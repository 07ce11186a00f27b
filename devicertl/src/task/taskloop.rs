//! `taskloop`: copies a pattern task once for each chunk of the loop.

use super::{lifecycle, record};
use crate::workshare::partition::{self, Chunk, Space};
use crate::{task_handle::Handle, team::Team};

/// Constructs a task's private variables from the pattern's.
pub type TaskDuplicator = unsafe extern "C" fn(task: Handle, pattern: Handle, is_last: i32);

#[derive(Clone, Copy, Debug)]
pub enum Split {
    /// The tasks run one after another, so more than one would gain nothing.
    Default,
    Grainsize {
        size: u64,
        is_strict: bool,
    },
    NumTasks(u64),
}

/// clang may count the iterations of an empty loop in an unsigned type, and leave it to each task to find
/// that it has none. The count is then huge, and so many tasks would never end.
const MOST_TO_SPLIT: u64 = 1 << 28;

impl Split {
    fn chunk(self, last: u64, index: u64) -> Option<Chunk<u64>> {
        let count = match self {
            _ if last >= MOST_TO_SPLIT => 1,
            Self::Grainsize { size, is_strict: true } => {
                return partition::fixed(last, size.max(1), index);
            }
            Self::Grainsize { size, .. } => (last + 1) / size.max(1),
            Self::NumTasks(count) => count,
            Self::Default => 1,
        };
        partition::block(last, count.max(1), index)
    }
}

/// # Safety
/// The compiler has filled `pattern` in, and does not use it again. `bounds` point at the loop's
/// bounds inside it, and `duplicate` suits it.
pub unsafe fn run(
    team: Team,
    pattern: Handle,
    bounds: [*mut i64; 2],
    step: i64,
    split: Split,
    duplicate: Option<TaskDuplicator>,
) {
    // SAFETY: the caller's promise.
    let [lower, upper] = bounds.map(|bound| unsafe { bound.read() });
    let space = Space::new(lower, upper, step);
    let mut index = 0;
    while !Space::is_empty(lower, upper, step)
        && let Some(chunk) = split.chunk(space.last, index)
    {
        // SAFETY: the pattern is filled in.
        let task = unsafe { copy_of(pattern) };
        for (bound, iteration) in [(bounds[0], chunk.start), (bounds[1], chunk.end)] {
            // SAFETY: the copy has the pattern's layout.
            unsafe { same_field(bound, pattern, task).write(space.value(iteration) as i64) };
        }
        if let Some(duplicate) = duplicate {
            // SAFETY: the caller's promise.
            unsafe { duplicate(task, pattern, (chunk.end == space.last).into()) };
        }
        // SAFETY: the copy is filled in now, and is not used again.
        unsafe { lifecycle::submit(task, team, [&[], &[]]) };
        index += 1;
    }
    // The pattern's body never runs, but its private variables need their destructors.
    record::begin(pattern);
    // SAFETY: it is the current task now, and nothing uses it again.
    unsafe { lifecycle::complete(pattern, team) };
}

/// # Safety
/// The compiler has filled `pattern` in.
unsafe fn copy_of(pattern: Handle) -> Handle {
    let header = record::header(pattern);
    let task = record::with_header(header.flags, header.bytes);
    // SAFETY: both have `header.bytes` bytes, which start with a `Task`.
    unsafe {
        task.raw().cast::<u8>().copy_from_nonoverlapping(pattern.raw().cast(), header.bytes);
        (*task.raw()).shared = same_field((*pattern.raw()).shared, pattern, task);
    }
    task
}

fn same_field<T>(field: *mut T, of: Handle, in_copy: Handle) -> *mut T {
    in_copy.raw().wrapping_byte_add(field.addr() - of.raw().addr()).cast()
}

#[cfg(test)]
mod tests {
    use super::Split;

    fn sizes(split: Split, trips: u64) -> Vec<u64> {
        let chunks = (0..).map_while(|index| split.chunk(trips - 1, index));
        chunks.map(|chunk| chunk.end - chunk.start + 1).collect()
    }

    #[test]
    fn clauses_decide_the_sizes() {
        assert_eq!(sizes(Split::Default, 10), [10]);
        assert_eq!(sizes(Split::Grainsize { size: 3, is_strict: false }, 10), [4, 3, 3]);
        assert_eq!(sizes(Split::Grainsize { size: 3, is_strict: true }, 10), [3, 3, 3, 1]);
        assert_eq!(sizes(Split::Grainsize { size: 30, is_strict: false }, 10), [10]);
        assert_eq!(sizes(Split::NumTasks(4), 10), [3, 3, 2, 2]);
        assert_eq!(sizes(Split::NumTasks(40), 3), [1, 1, 1]);
        assert_eq!(
            sizes(Split::Grainsize { size: 1 << 27, is_strict: true }, 1 << 28),
            [1 << 27; 2]
        );
        assert_eq!(sizes(Split::Grainsize { size: 1 << 27, is_strict: true }, 1 << 32), [1 << 32]);
    }
}
