//! What stock clang is known to get wrong, and only `cc` can cure.

use crate::{
    Build, Kernel, Language, Link,
    scope::{Access, Scope},
    tree::{Construct, Guard, Kind, Leaf, Scalar, Shape, Statement, Variable},
};

#[derive(Debug)]
pub struct Feature {
    pub name: &'static str,
    is_at: fn(&Place, Build) -> bool,
}

/// A kernel that has one of these in a build is not given to stock clang. docs/difftest.md says why.
pub const CC_ONLY: &[Feature] = &[
    Feature {
        name: "blocking-lock",
        is_at: |place, build| {
            build.arch.runs_in_lockstep()
                && matches!(place.guard(), Some(Guard::Lock | Guard::NestLock))
        },
    },
    Feature {
        name: "critical-with-g",
        is_at: |place, Build { level, .. }| {
            level.has_debug_info
                && level.optimization > 0
                && place
                    .guard()
                    .is_some_and(|it| !matches!(it, Guard::Atomic | Guard::SeqCstAtomic))
        },
    },
    Feature {
        name: "worksharing-reduction-with-g",
        is_at: |place, Build { level, .. }| {
            level.has_debug_info
                && level.optimization > 0
                && place.scope.in_every_thread
                && place.reduces(|_, _| true)
        },
    },
    Feature {
        name: "odd-size-reduction",
        is_at: |place, _| {
            place.reduces(|_, it| {
                (it.is_struct() || it.shape != Shape::Single) && it.bytes() % 4 != 0
            })
        },
    },
    Feature {
        name: "half-reduction",
        is_at: |place, _| {
            place.reduces(|_, it| it.fields.iter().any(|it| it.scalar == Scalar::F16))
        },
    },
    Feature {
        name: "pointer-reduction",
        is_at: |place, build| {
            build.level.optimization == 0 && place.reduces(|id, it| place.scope.is_pointer(id, it))
        },
    },
    Feature {
        name: "simd-section",
        is_at: |place, _| {
            let is_passed = |id| {
                let passes = |it: &Statement| {
                    matches!(it.kind, Kind::Call { .. }) && it.variables().contains(&id)
                };
                place.statement.all().into_iter().any(passes)
            };
            place.is(|it| it.has(Leaf::Simd))
                && place.reduces(|id, it| place.scope.is_pointer(id, it) && is_passed(id))
        },
    },
    Feature {
        name: "shared-team-copy",
        is_at: |place, _| match place.statement.kind {
            Kind::Update(id) => {
                let state = place.scope.variables[id];
                state.is_copy && (place.guard().is_some() || state.copy_level < place.scope.level)
            }
            _ => false,
        },
    },
    Feature {
        name: "cleared-team-copy",
        is_at: |Place { statement, scope, kernel }, build| {
            let Kind::Update(id) = statement.kind else { return false };
            let variable = &kernel.variables[id];
            build.level.optimization > 0
                && scope.level == 0
                && scope.variables[id].is_copy
                && (variable.is_struct() || variable.shape != Shape::Single)
                && kernel.root.holds_region()
        },
    },
    Feature {
        name: "distribute-lastprivate",
        is_at: |place, _| {
            place.is(|it| {
                it.has(Leaf::Distribute) && it.has(Leaf::For) && it.lastprivates().next().is_some()
            })
        },
    },
    Feature {
        name: "team-copy-with-g",
        is_at: |Place { statement, scope, .. }, build| {
            let uses_copy = statement.variables().iter().any(|id| scope.variables[*id].is_copy);
            let lets_it_escape =
                statement.starts_region() || matches!(statement.kind, Kind::Call { .. });
            build.level.has_debug_info && scope.level == 0 && lets_it_escape && uses_copy
        },
    },
    Feature {
        name: "split-teams-loop",
        is_at: |place, _| place.is(|it| it.leaves == [Leaf::Teams, Leaf::Loop]),
    },
    Feature {
        name: "region-in-teams-loop",
        is_at: |place, _| {
            place.is(|it| it.has(Leaf::Teams) && it.has(Leaf::Loop))
                && place.statement.holds_region()
        },
    },
    Feature {
        name: "local-across-files",
        is_at: |Place { statement, scope, kernel }, build| {
            let is_local =
                |id: &usize| kernel.variables[*id].is_local || scope.variables[*id].is_copy;
            build.level.optimization > 0
                && scope.level == 0
                && matches!(statement.kind, Kind::Call { in_other_file: true })
                && statement.variables().iter().any(is_local)
        },
    },
    Feature {
        name: "complex-atomic",
        is_at: |place, build| {
            let has_complex = |id: &usize| {
                place.kernel.variables[*id].fields.iter().any(|it| it.scalar == Scalar::ComplexF32)
            };
            build.arch.runs_in_lockstep()
                && matches!(place.guard(), Some(Guard::Atomic | Guard::SeqCstAtomic))
                && place.statement.variables().iter().any(has_complex)
        },
    },
    Feature {
        name: "simd-array",
        is_at: |place, build| {
            let is_array = |id: &usize| place.kernel.variables[*id].shape != Shape::Single;
            build.level.optimization > 0
                && place
                    .is(|it| it.has(Leaf::Simd) && it.loops.iter().any(|it| it.counter.bits() < 32))
                && place.statement.variables().iter().any(is_array)
        },
    },
];

struct Place<'a> {
    statement: &'a Statement,
    scope: Scope,
    kernel: &'a Kernel,
}

impl Place<'_> {
    fn is(&self, test: impl Fn(&Construct) -> bool) -> bool {
        self.statement.construct().is_some_and(test)
    }

    /// Whether it combines such a variable across threads or teams.
    fn reduces(&self, test: impl Fn(usize, &Variable) -> bool) -> bool {
        self.is(|it| it.reductions().any(|id| test(id, &self.kernel.variables[id])))
    }

    /// The guard that the statement takes.
    fn guard(&self) -> Option<Guard> {
        let Kind::Update(id) = self.statement.kind else { return None };
        self.kernel.variables[id]
            .guard
            .filter(|_| self.scope.variables[id].access != Access::Exclusive)
    }
}

impl Kernel {
    pub fn has(&self, feature: &Feature, build: Build) -> bool {
        let mut places = self.places().into_iter().flatten();
        places.any(|(statement, scope)| {
            (feature.is_at)(&Place { statement, scope, kernel: self }, build)
        })
    }

    /// Whether it is expected to pass in this build.
    pub fn suits(&self, build: Build) -> bool {
        // Without `cc`, flang gets too much wrong for a list.
        build.link == Link::Cc
            || self.language == Language::C
                && !CC_ONLY.iter().any(|feature| self.has(feature, build))
    }
}
