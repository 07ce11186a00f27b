//! Directives, which read alike in each language.

use super::Place;
use crate::tree::{Clause, Condition, Construct, Count, Leaf, ScheduleKind, VariableId};

/// The parts of a directive that are the language's own.
pub trait Spelling {
    /// What the worksharing loop is called.
    const FOR: &str;

    /// `value`, in a form that is no constant.
    fn at_run_time(value: u32) -> String;

    fn condition(condition: Condition, key: &str) -> String;

    /// The operator and the list item.
    fn reduction(&self, id: VariableId, place: &Place) -> (&str, String);

    fn leaf(leaf: Leaf) -> String {
        if leaf == Leaf::For { Self::FOR.into() } else { format!("{leaf:?}").to_lowercase() }
    }

    fn name(construct: &Construct) -> String {
        Vec::from_iter(construct.leaves.iter().map(|leaf| Self::leaf(*leaf))).join(" ")
    }

    /// The name and the clauses of statement `id`, except those for the data of its body.
    fn directive(&self, id: u32, construct: &Construct, place: &Place) -> Vec<String> {
        let mut words = vec![Self::name(construct)];
        words.extend(construct.clauses.iter().map(|it| self.clause(*it, id, construct, place)));
        if construct.loops.len() > 1 {
            words.push(format!("collapse({})", construct.loops.len()));
        }
        if construct.leaves[0] == Leaf::Loop {
            words.push(match &place.scope {
                scope if scope.strictly_in_teams => "bind(teams)".into(),
                scope if scope.in_every_thread => "bind(parallel)".into(),
                _ => "bind(thread)".into(),
            });
        }
        words
    }

    fn clause(&self, clause: Clause, id: u32, construct: &Construct, place: &Place) -> String {
        let count = |Count { value, is_constant }| match is_constant {
            true => value.to_string(),
            false => Self::at_run_time(value),
        };
        let chunked =
            |chunk: Option<Count>| chunk.map_or(String::new(), |it| format!(", {}", count(it)));
        match clause {
            Clause::NumTeams(it) => format!("num_teams({})", count(it)),
            Clause::ThreadLimit(it) => format!("thread_limit({})", count(it)),
            Clause::NumThreads(it) => format!("num_threads({})", count(it)),
            Clause::Grainsize(it) => format!("grainsize({})", count(it)),
            Clause::NumTasks(it) => format!("num_tasks({})", count(it)),
            Clause::If(leaf, condition) => {
                format!("if({} : {})", Self::leaf(leaf), Self::condition(condition, &place.key))
            }
            Clause::Schedule(ScheduleKind::MonotonicDynamic, chunk) => {
                format!("schedule(monotonic : dynamic{})", chunked(chunk))
            }
            Clause::Schedule(kind, chunk) => {
                format!("schedule({}{})", format!("{kind:?}").to_lowercase(), chunked(chunk))
            }
            Clause::DistSchedule(chunk) => format!("dist_schedule(static{})", chunked(chunk)),
            Clause::Ordered => "ordered".into(),
            Clause::Nowait => "nowait".into(),
            Clause::Private => format!("private(p{id})"),
            Clause::Firstprivate => format!("firstprivate(f{id})"),
            Clause::Lastprivate(variable) => format!("lastprivate(v{variable})"),
            Clause::Reduction(variable) => {
                let prefix = match construct.outermost() {
                    Leaf::Taskgroup => "task_",
                    Leaf::Task => "in_",
                    _ => "",
                };
                let (operator, item) = self.reduction(variable, place);
                format!("{prefix}reduction({operator} : {item})")
            }
        }
    }
}
