//! The constructs that clang 22 crashes on, turns into invalid code, or ignores.

use std::fmt;

pub(super) const THREADPRIVATE: &str = "clang 22 cannot use a `threadprivate` variable in a target \
    region, or in a function that one calls; make it `private` or `firstprivate` there, and pass it \
    to functions as an argument";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Construct {
    VariableLengthReduction,
    Threadprivate,
    Taskgraph,
    IgnoredAllocator,
}

/// A construct in the user's source.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    /// `FILE:LINE`, perhaps with a column.
    pub place: String,
    pub construct: Construct,
}

impl fmt::Display for Occurrence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let advice = match self.construct {
            Construct::VariableLengthReduction => {
                "clang 22 cannot compile a reduction over an array of run-time length for a GPU; \
                 give the section a constant length, or update its elements with `#pragma omp atomic`"
            }
            Construct::IgnoredAllocator => {
                "on a GPU clang 22 ignores the alignment and the user-defined allocator of \
                 `allocate`; call `omp_aligned_alloc` and `omp_free` instead"
            }
            Construct::Threadprivate => THREADPRIVATE,
            Construct::Taskgraph => {
                "clang 22 cannot compile `taskgraph`; put `taskgroup` in its place, which runs the \
                 same tasks without recording them"
            }
        };
        write!(formatter, "{}: {advice}", self.place)
    }
}
