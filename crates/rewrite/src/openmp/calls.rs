//! Calls of the runtime.

use std::ops::Deref;

use abi::entry;
use llvm::ir::{Function, Ir, Value};

use crate::remark::demangle;

/// A call of an entry point, which dereferences to its named arguments.
#[derive(Clone, Copy)]
pub struct Site<'m, C> {
    pub call: Value<'m>,
    arguments: C,
}

impl<C> Deref for Site<'_, C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.arguments
    }
}

impl<'m, C: abi::Call<Value<'m>>> Site<'m, C> {
    pub fn of(call: Value<'m>) -> Option<Self> {
        let is_named = C::NAMES.contains(&call.callee()?.name().as_str());
        Some(Self { call, arguments: is_named.then(|| C::from_arguments(&call.arguments()))?? })
    }

    pub fn all(ir: Ir<'m>) -> Vec<Self> {
        C::NAMES.iter().flat_map(|name| ir.calls_to(name)).filter_map(Self::of).collect()
    }

    pub fn all_in(function: Function<'m>) -> Vec<Self> {
        function.instructions().into_iter().filter_map(Self::of).collect()
    }

    /// `None` unless there is exactly one.
    pub fn only_in(function: Function<'m>) -> Option<Self> {
        let mut all = Self::all_in(function);
        all.pop().filter(|_| all.is_empty())
    }
}

pub type TargetInit<'m> = Site<'m, entry::TargetInit<Value<'m>>>;
pub type Parallel<'m> = Site<'m, entry::Parallel<Value<'m>>>;
pub type ForStaticInit<'m> = Site<'m, entry::ForStaticInit<Value<'m>>>;
pub type DistributeStaticInit<'m> = Site<'m, entry::DistributeStaticInit<Value<'m>>>;
pub type DispatchNext<'m> = Site<'m, entry::DispatchNext<Value<'m>>>;
pub type ForLoop<'m> = Site<'m, entry::ForLoop<Value<'m>>>;
pub type DistributeLoop<'m> = Site<'m, entry::DistributeLoop<Value<'m>>>;
pub type DistributeForLoop<'m> = Site<'m, entry::DistributeForLoop<Value<'m>>>;
pub type ParallelReduce<'m> = Site<'m, entry::ParallelReduce<Value<'m>>>;
pub type BlockReduce<'m> = Site<'m, entry::BlockReduce<Value<'m>>>;
pub type TeamsReduce<'m> = Site<'m, entry::TeamsReduce<Value<'m>>>;
pub type Copyprivate<'m> = Site<'m, entry::Copyprivate<Value<'m>>>;
pub type AllocShared<'m> = Site<'m, entry::AllocShared<Value<'m>>>;

/// The calls in `function` of the function `name`.
pub fn calls_in<'m>(function: Function<'m>, name: &str) -> Vec<Value<'m>> {
    function.instructions().into_iter().filter(|it| it.is_call_to(name)).collect()
}

/// What a call of the function `name` is in the source, as in "has a `critical` construct".
pub fn describe(name: &str) -> String {
    const CONSTRUCTS: [(&str, &str); 20] = [
        ("parallel_reduce", "a reduction that is left to the runtime"),
        ("teams_reduce", "a reduction that is left to the runtime"),
        ("reduction_get_fixed_buffer", "a reduction across teams"),
        ("parallel_", "a `parallel` construct"),
        ("dispatch_", "a loop whose schedule is not static"),
        ("for_static_", "a `for` or `sections` construct"),
        ("distribute_", "a `distribute` construct"),
        ("doacross_", "an `ordered` construct"),
        ("ordered", "an `ordered` construct"),
        ("critical", "a `critical` construct"),
        ("warp_active", "a `critical` construct"),
        ("barrier", "a barrier"),
        ("flush", "a `flush` construct"),
        ("single", "a `single` construct"),
        ("copyprivate", "a `copyprivate` clause"),
        ("master", "a `master` construct"),
        ("masked", "a `masked` construct"),
        ("task", "a task"),
        ("_shared", "a local variable that other threads may reach"),
        ("cancel", "a `cancel` construct"),
    ];
    let entry_point = name.strip_prefix("__kmpc_").unwrap_or_default();
    match CONSTRUCTS.iter().find(|(part, _)| entry_point.contains(part)) {
        Some((_, construct)) => format!("has {construct}"),
        None if ["ompx_thread_id", "ompx_block_dim"].contains(&name) => {
            "asks for its thread numbers".into()
        }
        None => format!("calls `{}`", demangle(name)),
    }
}
