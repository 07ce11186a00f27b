//! Directives and their clauses.

use super::{Loop, VariableId};

/// A construct that is not combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    Target,
    Teams,
    Distribute,
    Parallel,
    For,
    Simd,
    Loop,
    /// Each statement of the body is a section.
    Sections,
    Single,
    Masked,
    /// It is waited for at once, unless a `taskgroup` does that.
    Task,
    Taskloop,
    Taskgroup,
}

/// The directives that are generated, each with its weight. Those that start with `teams` or
/// `parallel` can also follow `target` in one directive.
pub const DIRECTIVES: &[(u32, &[Leaf])] = {
    use Leaf::*;
    &[
        (7, &[Teams]),
        (7, &[Teams, Distribute]),
        (1, &[Teams, Distribute, Simd]),
        (5, &[Teams, Distribute, Parallel, For]),
        (1, &[Teams, Distribute, Parallel, For, Simd]),
        (2, &[Teams, Loop]),
        (6, &[Distribute]),
        (1, &[Distribute, Simd]),
        (4, &[Distribute, Parallel, For]),
        (1, &[Distribute, Parallel, For, Simd]),
        (7, &[Parallel]),
        (6, &[Parallel, For]),
        (1, &[Parallel, For, Simd]),
        (1, &[Parallel, Loop]),
        (1, &[Parallel, Sections]),
        (1, &[Parallel, Masked]),
        (10, &[For]),
        (1, &[For, Simd]),
        (1, &[Simd]),
        (1, &[Loop]),
        (2, &[Sections]),
        (3, &[Single]),
        (2, &[Masked]),
        (1, &[Task]),
        (1, &[Taskloop]),
        (1, &[Taskgroup]),
    ]
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Construct {
    pub leaves: Vec<Leaf>,
    /// More than one are collapsed.
    pub loops: Vec<Loop>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clause {
    NumTeams(Count),
    ThreadLimit(Count),
    NumThreads(Count),
    If(Leaf, Condition),
    Schedule(ScheduleKind, Option<Count>),
    DistSchedule(Option<Count>),
    Grainsize(Count),
    NumTasks(Count),
    Ordered,
    Nowait,
    /// Of a scratch variable, through which the key passes.
    Private,
    /// Of a scratch array, which holds the key and is added to it.
    Firstprivate,
    /// Each iteration assigns the whole variable.
    Lastprivate(VariableId),
    /// On `taskgroup` it is `task_reduction`, and on `task` it is `in_reduction`.
    Reduction(VariableId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    pub value: u32,
    /// Whether the compiler can see the value.
    pub is_constant: bool,
}

/// None of these is a constant to the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    True,
    False,
    KeyIsOdd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScheduleKind {
    Static,
    Dynamic,
    MonotonicDynamic,
    Guided,
    Auto,
    Runtime,
}

impl Leaf {
    pub fn has_loop(self) -> bool {
        matches!(self, Self::Distribute | Self::For | Self::Simd | Self::Loop | Self::Taskloop)
    }
}

impl Clause {
    /// The leaf that it belongs to, if there is just one.
    pub fn leaf(self) -> Option<Leaf> {
        Some(match self {
            Self::NumTeams(_) | Self::ThreadLimit(_) => Leaf::Teams,
            Self::NumThreads(_) => Leaf::Parallel,
            Self::If(leaf, _) => leaf,
            Self::Schedule(..) | Self::Ordered => Leaf::For,
            Self::DistSchedule(_) => Leaf::Distribute,
            Self::Grainsize(_) | Self::NumTasks(_) => Leaf::Taskloop,
            _ => return None,
        })
    }
}

impl Construct {
    pub fn has(&self, leaf: Leaf) -> bool {
        self.leaves.contains(&leaf)
    }

    pub fn has_clause(&self, clause: Clause) -> bool {
        self.clauses.contains(&clause)
    }

    /// The outermost leaf after `target`, or `target` if it stands alone.
    pub fn outermost(&self) -> Leaf {
        self.leaves.iter().copied().find(|leaf| *leaf != Leaf::Target).unwrap_or(Leaf::Target)
    }

    pub fn is_a_directive(&self) -> bool {
        use Leaf::*;
        let is_listed = |leaves: &[Leaf]| DIRECTIVES.iter().any(|(_, listed)| *listed == leaves);
        match &self.leaves[..] {
            [Target] | [Target, Simd] => true,
            [Target, Parallel, Sections | Masked] => false,
            [Target, rest @ ..] => matches!(rest[0], Teams | Parallel) && is_listed(rest),
            leaves => is_listed(leaves),
        }
    }

    pub fn reductions(&self) -> impl Iterator<Item = VariableId> {
        self.clauses.iter().filter_map(|clause| match clause {
            Clause::Reduction(variable) => Some(*variable),
            _ => None,
        })
    }

    pub fn lastprivates(&self) -> impl Iterator<Item = VariableId> {
        self.clauses.iter().filter_map(|clause| match clause {
            Clause::Lastprivate(variable) => Some(*variable),
            _ => None,
        })
    }

    /// The variables that it writes when it ends.
    pub fn results(&self) -> impl Iterator<Item = VariableId> {
        self.reductions().chain(self.lastprivates())
    }

    /// Whether the body runs once for each private copy, and so may change a `firstprivate` one.
    pub fn runs_once_for_each_copy(&self) -> bool {
        self.loops.is_empty() && !self.has(Leaf::Sections)
    }
}
