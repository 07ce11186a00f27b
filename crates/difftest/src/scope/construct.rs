//! Where a directive may stand, which clauses it takes, and what it makes of the variables.

use super::{Access, Scope};
use crate::tree::{Clause, Construct, Leaf, Loop, ScheduleKind, Shape, Variable};

impl Scope {
    /// Finishes `inner`, the scope of the construct's body.
    pub(super) fn construct(
        &self,
        mut inner: Self,
        construct: &Construct,
        variables: &[Variable],
    ) -> Option<Self> {
        let has_loop = construct.leaves.iter().any(|leaf| leaf.has_loop());
        let is_allowed = construct.is_a_directive()
            && construct.has(Leaf::Target) != self.on_device
            && (construct.leaves[0] != Leaf::Teams || self.starts_target)
            && has_loop != construct.loops.is_empty()
            && construct.loops.iter().all(Loop::is_valid)
            && construct.clauses.iter().all(|it| self.allows(construct, *it, variables));
        if !is_allowed {
            return None;
        }
        inner.replace(Access::TaskReduction, Access::Forbidden);
        inner.replace(Access::InOrder, Access::Forbidden);
        for &leaf in &construct.leaves {
            inner.enter(leaf, construct, variables).then_some(())?;
        }
        for id in construct.reductions() {
            let is_group = construct.has(Leaf::Taskgroup);
            let state = &mut inner.variables[id];
            state.access = if is_group { Access::TaskReduction } else { Access::Exclusive };
            (state.is_copy, state.copy_level) = (true, inner.level);
        }
        construct.lastprivates().for_each(|id| inner.variables[id].access = Access::Forbidden);
        inner.starts_target = construct.leaves == [Leaf::Target] && construct.clauses.is_empty();
        inner.starts_ordered_loop = construct.has_clause(Clause::Ordered);
        Some(inner)
    }

    /// Moves into one leaf of `construct`, and says whether it may stand here.
    fn enter(&mut self, leaf: Leaf, construct: &Construct, variables: &[Variable]) -> bool {
        let outer = self.clone();
        let ends_with_barrier = !construct.has_clause(Clause::Nowait);
        self.strictly_in_teams = leaf == Leaf::Teams;
        match leaf {
            Leaf::Target => {
                self.on_device = true;
                true
            }
            Leaf::Teams => {
                self.replace(Access::Exclusive, Access::League);
                self.in_every_team = true;
                true
            }
            Leaf::Distribute => std::mem::take(&mut self.in_every_team) && outer.strictly_in_teams,
            Leaf::Parallel => {
                self.share(variables, Access::BetweenBarriers);
                (self.in_every_thread, self.level) = (true, self.level + 1);
                !outer.in_every_thread && !outer.in_simd
            }
            Leaf::For | Leaf::Sections | Leaf::Single | Leaf::Masked => {
                if ends_with_barrier && leaf == Leaf::Single {
                    self.replace(Access::BetweenBarriers, Access::Exclusive);
                } else if ends_with_barrier && construct.has_clause(Clause::Ordered) {
                    self.replace(Access::BetweenBarriers, Access::InOrder);
                }
                self.leave_team();
                let is_parallel_for = leaf == Leaf::For && construct.has(Leaf::Parallel);
                outer.in_every_thread && (!outer.is_concurrent || is_parallel_for)
            }
            Leaf::Simd => {
                self.share(variables, Access::Forbidden);
                self.in_simd = true;
                outer.is_once() && !outer.strictly_in_teams
            }
            Leaf::Loop => {
                self.share(variables, Access::Forbidden);
                self.leave_team();
                self.is_concurrent = true;
                self.in_every_team &= !outer.strictly_in_teams;
                self.is_once() && !outer.in_simd && outer.in_every_team == outer.strictly_in_teams
            }
            Leaf::Task | Leaf::Taskloop | Leaf::Taskgroup => {
                if leaf != Leaf::Task {
                    self.share(variables, Access::Forbidden);
                }
                // An explicit task may not use the copy that a reduction around it made.
                let copies = self.variables.iter_mut().filter(|state| state.is_copy);
                copies.for_each(|state| state.access = Access::Forbidden);
                self.in_taskgroup = leaf == Leaf::Taskgroup;
                outer.is_once() && outer.is_unrestricted()
            }
        }
    }

    /// What one thread had to itself is now used by several.
    fn share(&mut self, variables: &[Variable], if_unguarded: Access) {
        for (state, variable) in self.variables.iter_mut().zip(variables) {
            if state.access == Access::Exclusive {
                state.access = if variable.guard.is_some() { Access::Team } else { if_unguarded };
            }
        }
    }

    /// Whether `construct`, standing here, may have `clause`.
    pub fn allows(&self, construct: &Construct, clause: Clause, variables: &[Variable]) -> bool {
        use Leaf::*;
        let first = construct.leaves[0];
        if clause.leaf().is_some_and(|leaf| !construct.has(leaf)) {
            return false;
        }
        match clause {
            Clause::Schedule(ScheduleKind::Auto | ScheduleKind::Runtime, chunk) => chunk.is_none(),
            Clause::Ordered => {
                !construct.has(Distribute) && !construct.has(Simd) && !self.is_concurrent
            }
            Clause::Nowait => matches!(first, For | Sections | Single),
            // The scratch variable is declared just before the directive.
            Clause::Private => !matches!(first, Teams | Masked | Taskgroup),
            Clause::Firstprivate => matches!(first, Target | Parallel | Task | Taskloop),
            Clause::Lastprivate(id) => {
                let variable = &variables[id];
                !variable.commutes()
                    && matches!(variable.shape, Shape::Single | Shape::Array(_))
                    && !self.variables[id].is_parameter
                    && !construct.loops.is_empty()
                    && !construct.loops.iter().any(|it| it.may_be_empty())
                    && !construct.has(Loop)
                    && first != Distribute
                    && self.may_write_at_end(construct, id)
            }
            Clause::Reduction(id) => {
                let reduces = |leaf: &Leaf| !matches!(leaf, Target | Distribute | Single | Masked);
                variables[id].commutes()
                    && construct.leaves.iter().any(reduces)
                    && self.may_write_at_end(construct, id)
            }
            _ => true,
        }
    }

    fn may_write_at_end(&self, construct: &Construct, id: usize) -> bool {
        let state = self.variables[id];
        match construct.outermost() {
            Leaf::Task => state.access == Access::TaskReduction && self.in_taskgroup,
            Leaf::Taskloop | Leaf::Taskgroup => state.access == Access::Exclusive && !state.is_copy,
            Leaf::Loop if self.strictly_in_teams => false,
            _ if self.in_every_thread => {
                state.access == Access::BetweenBarriers && !construct.has_clause(Clause::Nowait)
            }
            _ => state.access == Access::Exclusive,
        }
    }
}
