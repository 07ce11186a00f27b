//! Proposes a statement with a body, by what is worth testing in its place.

use super::{Generator, MAX_ITERATIONS, construct::any_loop, one_of, weighted};
use crate::{
    scope::Scope,
    tree::{Handoff, Kind, Leaf, Loop, Query, Reader, Sharing},
};

#[derive(Clone, Copy)]
enum Sort {
    AnyConstruct,
    Distribution,
    Region,
    BareRegion,
    Tasks,
    SequentialLoop,
    LoopByNumber,
    If,
    Local,
    Gather,
    Broadcast,
    Routines,
    Call,
}

impl Generator {
    pub(super) fn any(&mut self, scope: &Scope) -> Kind {
        use Sort::*;
        let anywhere = [(2, SequentialLoop), (2, If), (1, Routines), (3, Call)];
        let here: &[_] = match (scope.in_every_team, scope.in_every_thread) {
            (true, false) if self.style.is_everyday() => &[(60, Distribution), (3, BareRegion)],
            (false, false) if self.style.has_rows() && scope.level == 0 => {
                &[(100, Region), (150, Local)]
            }
            (false, false) if self.style.is_everyday() && scope.level == 0 => {
                &[(30, Region), (4, BareRegion), (40, Local), (15, SequentialLoop)]
            }
            (false, false) if self.style.has_rows() => {
                &[(40, Local), (20, SequentialLoop), (20, If)]
            }
            (false, false) if self.style.is_everyday() => &[(2, AnyConstruct), (6, Local)],
            (true, false) => &[(60, AnyConstruct), (12, BareRegion), (3, LoopByNumber)],
            (true, true) => &[(40, AnyConstruct), (15, LoopByNumber), (30, Gather), (2, Broadcast)],
            (false, true) => &[(100, AnyConstruct), (5, LoopByNumber), (4, Gather), (4, Broadcast)],
            (false, false) if scope.level == 0 => &[
                (10, AnyConstruct),
                (22, Region),
                (8, BareRegion),
                (3, Tasks),
                (40, Local),
                (2, Gather),
            ],
            (false, false) => &[(25, AnyConstruct), (8, Tasks), (4, Local)],
        };
        let rng = &mut self.rng;
        match weighted(rng, &[&anywhere, here].concat()) {
            AnyConstruct => self.construct(scope, |_| true),
            Distribution => self.construct(scope, |it| it[0] == Leaf::Distribute),
            Region => self.construct(scope, |it| it[0] == Leaf::Parallel),
            BareRegion => self.construct(scope, |it| it == [Leaf::Parallel]),
            Tasks => self.construct(scope, |it| {
                matches!(it, [Leaf::Task | Leaf::Taskloop | Leaf::Taskgroup])
            }),
            SequentialLoop => Kind::Loop(Sharing::Sequential, any_loop(scope.language, rng, 4)),
            LoopByNumber => {
                let sharing = if scope.in_every_team {
                    Sharing::ByTeamNumber
                } else {
                    Sharing::ByThreadNumber
                };
                let Loop { trips, bound, .. } = any_loop(scope.language, rng, MAX_ITERATIONS);
                Kind::Loop(sharing, Loop::plain(trips, bound))
            }
            If => Kind::If,
            Local => Kind::Local(self.variables.len() - 1 - usize::from(rng.bool())),
            Gather => {
                use Handoff::*;
                let reader = one_of(rng, &[Reader::Masked, Reader::Single, Reader::LastThread]);
                Kind::Gather(
                    reader,
                    one_of(
                        rng,
                        &[Flush, Flush, ReleaseAndAcquireFlush, AcqRelAtomic, SeqCstAtomic],
                    ),
                )
            }
            Broadcast => Kind::Broadcast(one_of(rng, &[1, 2, 3, 17])),
            Routines => {
                use Query::*;
                Kind::Query(one_of(rng, &[Level, AncestorThreadNumber, TeamSize]))
            }
            Call => Kind::Call { in_other_file: rng.u32(..3) > 0 },
        }
    }
}
