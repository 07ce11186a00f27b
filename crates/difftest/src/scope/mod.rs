//! The rules that make a tree valid OpenMP whose result is the serial one, however many teams and
//! threads it is granted. The generator and the shrinker both propose freely, and ask here.

mod construct;
mod language;

use crate::{
    Language,
    tree::{Kernel, Kind, Loop, Shape, Sharing, Statement, Variable, VariableId},
};

/// What holds at one place in a kernel.
#[derive(Clone, Default)]
pub struct Scope {
    /// Every team comes here, so an effect would count once for each.
    pub in_every_team: bool,
    /// The same for every thread of the innermost parallel region.
    pub in_every_thread: bool,
    /// The number of parallel regions around it.
    pub level: u32,
    /// Directly inside `teams`, where few constructs and routines are allowed.
    pub strictly_in_teams: bool,
    /// A task that starts here is waited for by a `taskgroup` that its data outlives.
    pub in_taskgroup: bool,
    pub variables: Vec<State>,
    pub language: Language,
    on_device: bool,
    in_simd: bool,
    /// Inside a `loop` construct.
    is_concurrent: bool,
    /// The statement may be `teams`, if it is alone in its block.
    starts_target: bool,
    /// The statement may be `ordered`, if no other in its block is.
    starts_ordered_loop: bool,
}

#[derive(Clone, Copy)]
pub struct State {
    pub access: Access,
    /// It is a reduction's private copy.
    pub is_copy: bool,
    /// How many parallel regions are around that reduction's code.
    pub copy_level: u32,
    /// It is a function's parameter, which points to the first element.
    pub is_parameter: bool,
}

/// Who else may be using a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Undeclared,
    Exclusive,
    /// The threads of this region, each time in a worksharing construct that ends with a barrier.
    BetweenBarriers,
    /// The iterations of this loop, in their `ordered` regions.
    InOrder,
    /// The tasks of this `taskgroup`, through `in_reduction`.
    TaskReduction,
    /// Threads of this team, under the variable's guard.
    Team,
    /// Other teams, which only an atomic excludes: a lock or `critical` binds to one team.
    League,
    Forbidden,
}

impl Scope {
    pub fn of_host(language: Language, variables: &[Variable]) -> Self {
        let state = |variable: &Variable| State {
            access: if variable.is_local { Access::Undeclared } else { Access::Exclusive },
            is_copy: false,
            copy_level: 0,
            is_parameter: false,
        };
        Self { language, variables: variables.iter().map(state).collect(), ..Self::default() }
    }

    /// Whether one thread comes here, once for each iteration of the loops around it.
    pub fn is_once(&self) -> bool {
        !self.in_every_team && !self.in_every_thread
    }

    /// Whether any routine may be called, and `critical`, `flush` and tasks be used.
    fn is_unrestricted(&self) -> bool {
        !self.strictly_in_teams && !self.in_simd && !self.is_concurrent
    }

    pub fn may_update(&self, id: VariableId, variable: &Variable) -> bool {
        let may_be_atomic = variable.is_atomic() && !self.strictly_in_teams && !self.is_concurrent;
        self.is_once()
            && match self.variables[id].access {
                Access::Exclusive => true,
                Access::Team => may_be_atomic || variable.guard.is_some() && self.is_unrestricted(),
                Access::League => may_be_atomic,
                _ => false,
            }
    }

    pub fn is_pointer(&self, id: VariableId, variable: &Variable) -> bool {
        self.variables[id].is_parameter || matches!(variable.shape, Shape::Pointer(_))
    }

    /// The scope of the body of a statement that stands here, if it may.
    pub fn body(&self, kind: &Kind, variables: &[Variable]) -> Option<Self> {
        self.can_say(kind, variables).then_some(())?;
        let mut inner = Self { starts_target: false, starts_ordered_loop: false, ..self.clone() };
        inner.in_taskgroup &= matches!(kind, Kind::If | Kind::Loop(..));
        let is_allowed = match kind {
            Kind::Construct(construct) => return self.construct(inner, construct, variables),
            Kind::Update(id) => self.may_update(*id, &variables[*id]),
            Kind::Store => self.is_once(),
            Kind::If => true,
            Kind::Loop(Sharing::Sequential, only) => only.is_valid(),
            Kind::Loop(sharing, only) => {
                let is_shared = if *sharing == Sharing::ByTeamNumber {
                    std::mem::take(&mut inner.in_every_team)
                } else {
                    inner.leave_team();
                    self.in_every_thread
                };
                is_shared
                    && !self.in_simd
                    && !self.is_concurrent
                    && *only == Loop::plain(only.trips, only.bound)
            }
            Kind::Local(id) => {
                inner.variables[*id] = State {
                    access: Access::Exclusive,
                    is_copy: false,
                    copy_level: 0,
                    is_parameter: false,
                };
                self.is_once()
                    && self.variables[*id].access == Access::Undeclared
                    && (self.is_unrestricted() || !variables[*id].has_lock())
            }
            Kind::Gather(..) => self.is_once() || self.in_every_thread && self.is_unrestricted(),
            Kind::Broadcast(_) | Kind::Barrier => self.in_every_thread && self.is_unrestricted(),
            Kind::Query(_) | Kind::Flush => self.is_unrestricted(),
            Kind::Call { .. } => {
                inner.variables.iter_mut().for_each(|state| state.is_parameter = true);
                true
            }
            Kind::Ordered => {
                inner.replace(Access::InOrder, Access::Exclusive);
                self.starts_ordered_loop
            }
        };
        (is_allowed && self.on_device).then_some(inner)
    }

    /// The scope of a statement's `then`.
    pub fn then(&self) -> Self {
        let mut inner = Self { starts_target: false, starts_ordered_loop: false, ..self.clone() };
        inner.leave_team();
        inner.in_every_team = false;
        inner
    }

    /// From here on a thread works by itself, and meets no barrier.
    fn leave_team(&mut self) {
        self.in_every_thread = false;
        self.replace(Access::BetweenBarriers, Access::Forbidden);
    }

    fn replace(&mut self, old: Access, new: Access) {
        let changed = self.variables.iter_mut().filter(|state| state.access == old);
        changed.for_each(|state| state.access = new);
    }
}

impl Kernel {
    /// Each statement with the scope that it stands in, or `None` if one may not stand there.
    pub(crate) fn places(&self) -> Option<Vec<(&Statement, Scope)>> {
        let mut places = vec![(&self.root, Scope::of_host(self.language, &self.variables))];
        let mut next = 0;
        while let Some((statement, scope)) = places.get(next).cloned() {
            next += 1;
            let mut inner = scope.body(&statement.kind, &self.variables)?;
            inner.starts_target &= statement.body.len() == 1;
            inner.starts_ordered_loop &=
                statement.body.iter().filter(|it| it.kind == Kind::Ordered).count() == 1;
            places.extend(statement.body.iter().map(|it| (it, inner.clone())));
            places.extend(statement.then.iter().map(|it| (it, scope.then())));
        }
        Some(places)
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.variables.iter().all(|it| it.is_valid() && self.language.has_variable(it))
            && self.places().is_some()
            && self.evaluate().is_some()
    }
}
