//! Grows a kernel from a seed, by proposing statements until the scope accepts one.

mod construct;
mod statement;
mod variable;

use fastrand::Rng;

use crate::{
    Language,
    scope::Scope,
    tree::{Clause, Kernel, Kind, Leaf, Loop, Statement, Variable},
};

/// The most times that a statement runs, which bounds the time to simulate a kernel.
const MAX_ITERATIONS: u32 = 600;
/// The same for a statement that a whole team runs.
const MAX_TEAM_ITERATIONS: u32 = 24;
const ATTEMPTS: usize = 200;

/// Every third run of this many seeds gives everyday kernels.
const SEEDS_IN_A_RUN: u64 = 1000;

/// Each narrows the one before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Style {
    Any,
    /// Loops over teams with few clauses, which the link stage makes fast.
    Everyday,
    /// Each of many small teams gets a row to share among its threads.
    Rows,
}

impl Style {
    fn of(seed: u64) -> Self {
        match (seed / SEEDS_IN_A_RUN % 3, seed % 4) {
            (2, 3) => Self::Rows,
            (2, _) => Self::Everyday,
            _ => Self::Any,
        }
    }

    fn is_everyday(self) -> bool {
        self >= Self::Everyday
    }

    fn has_rows(self) -> bool {
        self == Self::Rows
    }
}

struct Generator {
    style: Style,
    rng: Rng,
    variables: Vec<Variable>,
    next_id: u32,
    /// How many more statements may have a body, besides those that share out work.
    fuel: u32,
    /// Until then, one `Gather` or `Broadcast` needs no fuel.
    has_communicated: bool,
}

impl Kernel {
    /// The same language and seed always give the same kernel.
    pub fn generate(language: Language, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let style = Style::of(seed);
        loop {
            let mut variables = variable::pool(language, &mut rng);
            let mut fuel = weighted(&mut rng, &[(3, 1), (6, 2), (5, 3), (2, 4)]);
            if style.has_rows() {
                // A lock would be shared by the team.
                variables.iter_mut().for_each(|it| it.guard = None);
                fuel += 2;
            }
            let host = Scope::of_host(language, &variables);
            let mut generator = Generator {
                style,
                rng: rng.fork(),
                variables,
                next_id: 0,
                fuel,
                has_communicated: false,
            };
            let root = generator.statement(&host, 1, |it| it.target(&host));
            let kernel =
                root.map(|root| Self { seed, language, variables: generator.variables, root });
            // Nested regions take five times as long to link, so fewer are kept.
            let is_kept = |it: &Self| it.is_valid() && (!it.nests_regions() || rng.u32(..4) == 0);
            if let Some(kernel) = kernel.filter(is_kept) {
                return kernel;
            }
        }
    }
}

pub fn weighted<T: Copy>(rng: &mut Rng, choices: &[(u32, T)]) -> T {
    let mut left = rng.u32(..choices.iter().map(|(weight, _)| weight).sum::<u32>());
    for &(weight, choice) in choices {
        match left.checked_sub(weight) {
            Some(rest) => left = rest,
            None => return choice,
        }
    }
    unreachable!("the number is below the sum of the weights")
}

pub fn one_of<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.u32(..choices.len() as u32) as usize]
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn leaf(&mut self, kind: Kind) -> Statement {
        self.next_id += 1;
        Statement { id: self.next_id, kind, body: Vec::new(), then: Vec::new() }
    }

    /// A statement with a body, in a place that is reached `iterations` times.
    fn statement(
        &mut self,
        scope: &Scope,
        iterations: u32,
        propose: impl Fn(&mut Self) -> Kind,
    ) -> Option<Statement> {
        let (mut statement, inner, inner_iterations) = (0..ATTEMPTS).find_map(|_| {
            let kind = propose(self);
            let inner = scope.body(&kind, &self.variables)?;
            (self.style.is_everyday() || bounds_its_launch(&kind)).then_some(())?;
            let statement = Statement { id: 0, kind, body: Vec::new(), then: Vec::new() };
            let trips: u32 = statement.loops().iter().map(|it| it.trips.max(1)).product();
            let starts_team = inner.level == 1 && scope.level == 0;
            let is_small = iterations * trips
                <= if inner.is_once() { MAX_ITERATIONS } else { MAX_TEAM_ITERATIONS }
                && (!starts_team || iterations <= MAX_TEAM_ITERATIONS);
            // With no fuel left, only what leads to a place where effects are allowed, or belongs
            // on the way there.
            let sharers = |it: &Scope| u8::from(it.in_every_team) + u8::from(it.in_every_thread);
            let is_progress = self.fuel > 0
                || scope.is_once()
                || sharers(&inner) < sharers(scope)
                || communicates(&statement) && !self.has_communicated;
            (is_small && is_progress).then_some((statement, inner, iterations * trips))
        })?;
        self.fuel = self.fuel.saturating_sub(1);
        self.has_communicated |= communicates(&statement);
        self.next_id += 1;
        statement.id = self.next_id;
        statement.body = self.body_of(&statement.kind, &inner, inner_iterations)?;
        if let Kind::Local(id) = statement.kind {
            statement.body.iter().any(|it| it.variables().contains(&id)).then_some(())?;
        }
        if matches!(statement.kind, Kind::Local(_) | Kind::Gather(..)) {
            statement.then = self.effects(&scope.then());
        }
        Some(statement)
    }

    fn body_of(&mut self, kind: &Kind, scope: &Scope, iterations: u32) -> Option<Vec<Statement>> {
        let Kind::Construct(construct) = kind else {
            // A local that no construct uses would be folded away.
            self.fuel += u32::from(matches!(kind, Kind::Local(_)) && self.fuel == 0);
            let mut block = self.block(scope, iterations)?;
            if matches!(kind, Kind::Gather(..)) {
                add_store(&mut block, self.leaf(Kind::Store));
            }
            return Some(block);
        };
        let only = match construct.leaves[..] {
            [Leaf::Target]
                if construct.clauses.is_empty()
                    && (self.style.is_everyday() || self.chance(50)) =>
            {
                Leaf::Teams
            }
            [Leaf::Taskgroup] => Leaf::Task,
            // With nothing around the region, clang makes the kernel SPMD.
            [.., Leaf::Teams] if !self.style.is_everyday() && self.chance(35) => {
                let propose =
                    |it: &mut Self| it.construct(scope, |leaves| leaves == [Leaf::Parallel]);
                return Some(vec![self.statement(scope, iterations, propose)?]);
            }
            _ => {
                let mut block = self.block(scope, iterations)?;
                if construct.has_clause(Clause::Ordered) {
                    let ordered = self.statement(scope, iterations, |_| Kind::Ordered)?;
                    block.insert(self.rng.u32(..=block.len() as u32) as usize, ordered);
                }
                return Some(block);
            }
        };
        let count = if only == Leaf::Task { self.rng.u32(1..=2) } else { 1 };
        let propose = |it: &mut Self| it.construct(scope, |leaves| leaves[0] == only);
        (0..count).map(|_| self.statement(scope, iterations, propose)).collect()
    }

    fn block(&mut self, scope: &Scope, iterations: u32) -> Option<Vec<Statement>> {
        // Little can stand where one thread of a region works alone, so it is kept from using up
        // the fuel.
        if scope.is_once() && scope.level > 0 && self.chance(60) {
            return Some(self.effects(scope));
        }
        let mut block = Vec::new();
        while if block.is_empty() {
            self.fuel > 0 || !scope.is_once()
        } else {
            self.fuel > 0 || !scope.is_once() && self.chance(15)
        } {
            block.push(self.statement(scope, iterations, |it| it.any(scope))?);
            if self.chance(30) {
                break;
            }
        }
        if scope.is_once() && (block.is_empty() || self.chance(35)) {
            block.extend(self.effects(scope));
        }
        for (percent, kind) in [(15, Kind::Barrier), (3, Kind::Flush)] {
            if self.chance(percent) && scope.body(&kind, &self.variables).is_some() {
                block.push(self.leaf(kind));
            }
        }
        self.rng.shuffle(&mut block);
        Some(block)
    }

    /// At least one statement that writes.
    fn effects(&mut self, scope: &Scope) -> Vec<Statement> {
        let mut effects = Vec::new();
        for id in 0..self.variables.len() {
            let is_wanted = scope.variables[id].is_copy || self.variables[id].is_local;
            if scope.may_update(id, &self.variables[id])
                && self.chance(if is_wanted { 90 } else { 65 })
            {
                effects.push(self.leaf(Kind::Update(id)));
            }
        }
        if effects.is_empty() || self.chance(25) {
            effects.push(self.leaf(Kind::Store));
        }
        effects
    }
}

/// Whether a clause or a trip count sets the number of teams.
fn bounds_its_launch(kind: &Kind) -> bool {
    let Kind::Construct(construct) = kind else { return true };
    !construct.has(Leaf::Teams)
        || construct.clauses.iter().any(|clause| matches!(clause, Clause::NumTeams(_)))
        || construct.has(Leaf::For) && !construct.loops.iter().any(Loop::may_be_empty)
}

fn communicates(statement: &Statement) -> bool {
    matches!(statement.kind, Kind::Gather(..) | Kind::Broadcast(_))
}

/// Puts `store` beside the first update, unless the block has a store already.
fn add_store(block: &mut Vec<Statement>, store: Statement) {
    if block.iter().any(|it| matches!(it.kind, Kind::Update(_))) {
        block.push(store);
    } else if let Some(outer) = block.iter_mut().find(|it| !it.body.is_empty() && it.cells() == 0) {
        add_store(&mut outer.body, store);
    }
}
