//! A kernel as a tree, which each language prints in its own way.
//!
//! Every place in a kernel has a *key*: a 32-bit hash of the iteration numbers of the loops around
//! it and of the values that were read on the way there. All that a kernel writes follows from keys,
//! so a statement names no operand and can be moved or removed freely.

mod construct;
mod loops;
mod variable;

pub use self::{construct::*, loops::*, variable::*};
use crate::Language;

/// A key takes in a value as `key * KEY_FACTOR + value`, and so does a checksum.
pub const KEY_FACTOR: u32 = 37;

#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    pub seed: u64,
    pub language: Language,
    pub(crate) variables: Vec<Variable>,
    /// A construct that starts with `target`.
    pub(crate) root: Statement,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// Unique in its kernel. It is added to the key, so that no two statements write the same.
    pub id: u32,
    pub kind: Kind,
    pub body: Vec<Statement>,
    /// What follows the body of a `Local` or a `Gather`, with its result in the key.
    pub then: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Applies a variable's operator to it, under its guard if it is shared.
    Update(VariableId),
    /// Adds to a cell of the kernel's array that no other statement or iteration writes.
    Store,
    Construct(Box<Construct>),
    Loop(Sharing, Loop),
    /// Runs the body for two keys in three.
    If,
    /// Declares a variable for the body.
    Local(VariableId),
    /// Waits for all threads and teams that run the body. One thread then reads the body's cells.
    Gather(Reader, Handoff),
    /// One thread hands this many words to the others with `copyprivate`.
    Broadcast(u32),
    /// Adds an expression to the key that is zero if the routines in it answer right.
    Query(Query),
    /// The body is a function, so its constructs are orphaned.
    Call {
        in_other_file: bool,
    },
    Ordered,
    Barrier,
    Flush,
}

/// How a loop with no directive is shared out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    Sequential,
    ByThreadNumber,
    ByTeamNumber,
}

/// Which thread of a team goes on after a `Gather`'s barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Masked,
    Single,
    LastThread,
}

/// What orders the teams' stores with the atomic count that elects the last team.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handoff {
    Flush,
    ReleaseAndAcquireFlush,
    AcqRelAtomic,
    SeqCstAtomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Level,
    AncestorThreadNumber,
    TeamSize,
}

impl Statement {
    pub fn construct(&self) -> Option<&Construct> {
        if let Kind::Construct(construct) = &self.kind { Some(construct) } else { None }
    }

    /// A compiler may make a parallel region of `loop`.
    pub fn starts_region(&self) -> bool {
        self.construct().is_some_and(|it| it.has(Leaf::Parallel) || it.has(Leaf::Loop))
    }

    pub fn holds_region(&self) -> bool {
        self.all().into_iter().skip(1).any(Self::starts_region)
    }

    pub fn starts_task(&self) -> bool {
        self.construct().is_some_and(|it| it.has(Leaf::Task) || it.has(Leaf::Taskloop))
    }

    /// This statement and all below it, outermost first.
    pub fn all(&self) -> Vec<&Self> {
        let below = self.body.iter().chain(&self.then).flat_map(Self::all);
        [self].into_iter().chain(below).collect()
    }

    /// The variables that it or a statement below it names.
    pub fn variables(&self) -> Vec<VariableId> {
        let mut named = Vec::new();
        for statement in self.all() {
            match &statement.kind {
                Kind::Update(variable) | Kind::Local(variable) => named.push(*variable),
                Kind::Construct(construct) => named.extend(construct.results()),
                _ => {}
            }
        }
        named.sort_unstable();
        named.dedup();
        named
    }

    pub fn loops(&self) -> &[Loop] {
        match &self.kind {
            Kind::Construct(construct) => &construct.loops,
            Kind::Loop(_, only) => std::slice::from_ref(only),
            _ => &[],
        }
    }

    /// The cells that it owns: its body's for each iteration, then those of `then`, then its own.
    pub fn cells(&self) -> u32 {
        let iterations: u32 = self.loops().iter().map(|it| it.trips).product();
        let own = matches!(self.kind, Kind::Store | Kind::Gather(..));
        iterations * cells_of(&self.body) + cells_of(&self.then) + u32::from(own)
    }
}

pub fn cells_of(block: &[Statement]) -> u32 {
    block.iter().map(Statement::cells).sum()
}

impl Kernel {
    /// The variables that the host checks.
    pub(crate) fn results(&self) -> Vec<VariableId> {
        self.root.variables().into_iter().filter(|&id| !self.variables[id].is_local).collect()
    }

    /// Whether a parallel region may start inside another one, or inside a task.
    pub(crate) fn nests_regions(&self) -> bool {
        let mut outers =
            self.root.all().into_iter().filter(|it| it.starts_region() || it.starts_task());
        outers.any(Statement::holds_region)
    }

    /// The number of its statements.
    pub fn size(&self) -> usize {
        self.root.all().len()
    }
}
