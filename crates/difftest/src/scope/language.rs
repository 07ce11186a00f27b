//! What a language can say, and its compiler can compile.

use super::Scope;
use crate::{
    Language,
    tree::{Construct, Field, Kind, Leaf, Loop, Operator, Scalar, Shape, Variable},
};

impl Language {
    pub(crate) fn has_variable(self, variable: &Variable) -> bool {
        // flang 22 implements neither `declare reduction` for types nor reductions of sections.
        self == Self::C
            || matches!(variable.shape, Shape::Single | Shape::Array(_))
                && matches!(variable.fields[..], [only] if fortran_has(only))
    }

    pub(crate) fn has_loop(self, each: &Loop) -> bool {
        self == Self::C || !each.counter.is_unsigned() && each.inclusive().is_valid()
    }
}

fn fortran_has(Field { scalar, operator }: Field) -> bool {
    match operator {
        Operator::Chain => scalar == Scalar::U32,
        _ if scalar.is_unsigned() || scalar == Scalar::F16 => false,
        Operator::Add => !scalar.wraps(),
        _ => scalar.is_integer() || !operator.is_logical(),
    }
}

impl Scope {
    pub(super) fn can_say(&self, kind: &Kind, variables: &[Variable]) -> bool {
        self.language == Language::C
            || match kind {
                Kind::Construct(construct) => {
                    !self.flang_refuses(construct, variables)
                        && construct.loops.iter().all(|it| self.language.has_loop(it))
                }
                Kind::Loop(_, only) => self.language.has_loop(only),
                // flang 22 leaves its `single` out.
                Kind::Broadcast(_) => false,
                _ => true,
            }
    }

    /// The table of flang's faults in `docs/openmp-support.md` has these.
    fn flang_refuses(&self, construct: &Construct, variables: &[Variable]) -> bool {
        use Leaf::*;
        let has = |leaf| construct.has(leaf);
        let reduces_an_array =
            construct.reductions().any(|id| variables[id].shape != Shape::Single);
        [Task, Taskloop, Taskgroup, Sections].into_iter().any(has)
            || construct.leaves == [Parallel, Loop]
            || construct.leaves == [Parallel, Masked] && self.strictly_in_teams
            || has(Teams) && has(Loop) && reduces_an_array
            || has(For) && has(Simd) && !has(Teams) && reduces_an_array
            || (has(Distribute) || construct.leaves == [Target, Simd])
                && construct.lastprivates().next().is_some()
    }
}
