//! The steps that make a kernel simpler. Each names its statement by id, so that steps which were
//! tried apart can be taken together.

use crate::tree::{
    Bound, Clause, Construct, Field, Guard, Handoff, Kernel, Kind, Leaf, Loop, Operator, Reader,
    Scalar, Shape, Statement, Variable, VariableId,
};

#[derive(Clone, Copy)]
pub enum Edit {
    Statement(u32, StatementEdit),
    Variable(VariableId, VariableEdit),
}

#[derive(Clone, Copy)]
pub enum StatementEdit {
    Remove,
    ReplaceByBody,
    /// Of a whole nest, such as `parallel` with `for`, since neither is valid without the other.
    ReplaceByInnerBodies,
    DropLeaves(&'static [Leaf]),
    DropClause(Clause),
    DropLoop(usize),
    PlainCounter(usize),
    ConstantBound(usize),
    Trips(usize, u32),
    PlainestKind,
}

#[derive(Clone, Copy)]
pub enum VariableEdit {
    Remove,
    Single,
    DropField(usize),
    Sums,
    Ints,
    Guard(Option<Guard>),
}

const LEAF_GROUPS: &[&[Leaf]] = {
    use Leaf::*;
    &[&[Teams, Distribute], &[Parallel, For], &[Teams], &[Simd]]
};

impl Kernel {
    /// Steps to try, roughly those that remove most first. Many of them will not apply.
    pub(crate) fn edits(&self) -> Vec<Edit> {
        use {StatementEdit::*, VariableEdit as V};
        let (statements, variables) = (self.root.all(), self.root.variables());
        let mut edits = Vec::from_iter(variables.iter().map(|id| Edit::Variable(*id, V::Remove)));
        for edit in [Remove, ReplaceByInnerBodies, ReplaceByBody, PlainestKind] {
            edits.extend(statements.iter().map(|it| Edit::Statement(it.id, edit)));
        }
        for statement in statements {
            let mut own = Vec::from_iter(LEAF_GROUPS.iter().map(|leaves| DropLeaves(leaves)));
            own.extend(
                statement.construct().iter().flat_map(|it| &it.clauses).map(|it| DropClause(*it)),
            );
            for index in (0..statement.loops().len()).rev() {
                own.extend([
                    DropLoop(index),
                    PlainCounter(index),
                    ConstantBound(index),
                    Trips(index, 2),
                    Trips(index, 65),
                ]);
            }
            edits.extend(own.into_iter().map(|edit| Edit::Statement(statement.id, edit)));
        }
        for id in variables {
            let fields = (0..self.variables[id].fields.len()).rev().map(V::DropField);
            let rest = [V::Single, V::Sums, V::Ints, V::Guard(None), V::Guard(Some(Guard::Atomic))];
            edits.extend(fields.chain(rest).map(|edit| Edit::Variable(id, edit)));
        }
        edits
    }

    /// The result of `edit`, if that is another kernel and a valid one.
    pub(crate) fn edited(&self, edit: Edit) -> Option<Self> {
        let mut kernel = self.clone();
        let mut top = vec![kernel.root];
        match edit {
            Edit::Statement(id, edit) => {
                rewrite(&mut top, &|it| if it.id == id { edit.apply(it) } else { vec![it] })
            }
            Edit::Variable(id, VariableEdit::Remove) => {
                rewrite(&mut top, &|it| without_variable(it, id))
            }
            Edit::Variable(id, edit) => edit.apply(&mut kernel.variables[id]),
        }
        [kernel.root] = top.try_into().ok()?;
        (kernel != *self && kernel.is_valid()).then_some(kernel)
    }
}

fn rewrite(block: &mut Vec<Statement>, replace: &impl Fn(Statement) -> Vec<Statement>) {
    for mut statement in std::mem::take(block) {
        rewrite(&mut statement.body, replace);
        rewrite(&mut statement.then, replace);
        block.extend(replace(statement));
    }
}

fn without_variable(mut statement: Statement, id: VariableId) -> Vec<Statement> {
    match &mut statement.kind {
        Kind::Update(it) | Kind::Local(it) if *it == id => return contents(statement),
        Kind::Construct(it) => {
            it.clauses.retain(|it| *it != Clause::Reduction(id) && *it != Clause::Lastprivate(id))
        }
        _ => {}
    }
    vec![statement]
}

fn contents(statement: Statement) -> Vec<Statement> {
    [statement.body, statement.then].concat()
}

impl StatementEdit {
    fn apply(self, mut statement: Statement) -> Vec<Statement> {
        match (self, &mut statement.kind) {
            (Self::Remove, _) => return Vec::new(),
            (Self::ReplaceByBody, _) => return contents(statement),
            (Self::ReplaceByInnerBodies, _) => {
                let open = |it: Statement| if it.body.is_empty() { vec![it] } else { contents(it) };
                return contents(statement).into_iter().flat_map(open).collect();
            }
            (Self::PlainestKind, Kind::Call { in_other_file }) => *in_other_file = false,
            (Self::PlainestKind, Kind::Broadcast(words)) => *words = 1,
            (Self::PlainestKind, kind @ Kind::Gather(..)) => {
                *kind = Kind::Gather(Reader::Masked, Handoff::Flush)
            }
            (Self::DropLeaves(leaves), Kind::Construct(construct)) => {
                drop_leaves(construct, leaves)
            }
            (Self::DropClause(clause), Kind::Construct(construct)) => {
                construct.clauses.retain(|it| *it != clause)
            }
            (Self::DropLoop(index), Kind::Construct(construct))
                if index < construct.loops.len() =>
            {
                construct.loops.remove(index);
            }
            (_, Kind::Construct(construct)) => self.apply_to_loop(&mut construct.loops),
            (_, Kind::Loop(_, only)) => self.apply_to_loop(std::slice::from_mut(only)),
            _ => {}
        }
        vec![statement]
    }

    fn apply_to_loop(self, loops: &mut [Loop]) {
        for (index, it) in loops.iter_mut().enumerate() {
            match self {
                Self::PlainCounter(chosen) if chosen == index => {
                    *it = Loop::plain(it.trips, it.bound)
                }
                Self::ConstantBound(chosen) if chosen == index => it.bound = Bound::Constant,
                Self::Trips(chosen, most) if chosen == index => it.trips = it.trips.min(most),
                _ => {}
            }
        }
    }
}

/// The clauses and loops that no other leaf takes go with them.
fn drop_leaves(construct: &mut Construct, leaves: &[Leaf]) {
    if !leaves.iter().all(|leaf| construct.has(*leaf)) {
        return;
    }
    construct.leaves.retain(|leaf| !leaves.contains(leaf));
    construct.clauses.retain(|clause| clause.leaf().is_none_or(|leaf| !leaves.contains(&leaf)));
    if !construct.leaves.iter().any(|leaf| leaf.has_loop()) {
        construct.loops.clear();
    }
}

impl VariableEdit {
    fn apply(self, variable: &mut Variable) {
        let fields = &mut variable.fields;
        match self {
            Self::Single => variable.shape = Shape::Single,
            Self::DropField(index) if fields.len() > index.max(1) => _ = fields.remove(index),
            Self::Sums => {
                fields.iter_mut().for_each(|it| *it = Field { operator: Operator::Add, ..*it })
            }
            Self::Ints => fields.iter_mut().for_each(|it| it.scalar = Scalar::I32),
            Self::Guard(guard) if variable.guard.is_some() => variable.guard = guard,
            _ => {}
        }
    }
}
