//! The constructs that clang or flang 22 crashes on, turns into invalid code, or ignores.

use std::fmt;

pub(super) const THREADPRIVATE: &str = "clang 22 cannot use a `threadprivate` variable in a target \
    region, or in a function that one calls; make it `private` or `firstprivate` there, and pass it \
    to functions as an argument";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Construct {
    VariableLengthReduction,
    ComplexSectionWithDebugging,
    Threadprivate,
    Taskgraph,
    IgnoredAllocator,
    DynamicShapeReduction,
    FortranDoacross,
    FortranTasks,
    FortranCopyprivate,
    BesideDistribute,
    ConcurrentReduction,
    IeeeModule,
    DistributeLastprivate,
    FlushWithClause,
    ParallelLoop,
    ArrayReductionOnLoop,
    ArrayReductionOnSimd,
    ComplexSwap,
    RegionInTeams,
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
            Construct::ComplexSectionWithDebugging => {
                "with -g, clang 22 cannot compile a `teams` reduction over a pointer's section of \
                 complex numbers; use -gline-tables-only, or reduce an array or a scalar"
            }
            Construct::IgnoredAllocator => {
                "on a GPU clang 22 ignores the alignment and the user-defined allocator of \
                 `allocate`; call `omp_aligned_alloc` and `omp_free` instead"
            }
            Construct::Threadprivate => THREADPRIVATE,
            Construct::DynamicShapeReduction => {
                "flang 22 cannot compile a reduction over an array of run-time shape for a GPU; \
                 reduce into an array of constant shape, or update its elements with `!$omp atomic`"
            }
            Construct::FortranDoacross => {
                "flang 22 cannot compile a doacross loop; use `ordered` without a number, or write \
                 the loop in C"
            }
            Construct::FortranTasks => {
                "flang 22 cannot compile tasks or `sections` for an AMD GPU; run their statements in \
                 turn, or as the iterations of an `!$omp do`"
            }
            Construct::FortranCopyprivate => {
                "flang 22 leaves a `single` with `copyprivate` out of a GPU's code; have it set a \
                 shared variable, and copy that after `end single`"
            }
            Construct::BesideDistribute => {
                "flang 22 crashes on a `teams` construct that has statements beside its one \
                 `distribute`; move them into the loop, or out of the target region"
            }
            Construct::ConcurrentReduction => {
                "flang 22 loses the result of `do concurrent` with `reduce` on a GPU; write a `do` \
                 loop, if it is the outermost under `!$omp target teams distribute parallel do reduction(...)`"
            }
            Construct::IeeeModule => {
                "flang 22 cannot read the `ieee_` modules for an NVIDIA GPU; use them only inside \
                 procedures of a file that is compiled without --offload-arch, and in a kernel write \
                 `x /= x` for `ieee_is_nan` and `abs(x) <= huge(x)` for `ieee_is_finite`"
            }
            Construct::DistributeLastprivate => {
                "flang 22 cannot compile `lastprivate` on `distribute`; have the last \
                 iteration assign a shared variable"
            }
            Construct::FlushWithClause => {
                "flang 22 cannot compile a clause on `flush`; leave it out"
            }
            Construct::ParallelLoop => "flang 22 cannot read `parallel loop`; write `parallel do`",
            Construct::ArrayReductionOnLoop => {
                "flang 22 cannot compile a reduction of an array on `teams loop`; write `teams \
                 distribute parallel do`"
            }
            Construct::ArrayReductionOnSimd => {
                "flang 22 loses updates in a reduction of an array on `do simd`; leave out `simd`, \
                 which a GPU does not need"
            }
            Construct::ComplexSwap => {
                "flang 22 cannot compile an `atomic capture` that replaces a complex number; use \
                 `critical`"
            }
            Construct::RegionInTeams => {
                "flang 22 rejects `parallel masked` directly inside `teams`; write the two \
                 directives apart"
            }
            Construct::Taskgraph => {
                "clang 22 cannot compile `taskgraph`; put `taskgroup` in its place, which runs the \
                 same tasks without recording them"
            }
        };
        write!(formatter, "{}: {advice}", self.place)
    }
}
