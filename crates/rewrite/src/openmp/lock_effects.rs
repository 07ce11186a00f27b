//! What each call does to the number of locks that its thread holds, and whether it may wait.
//!
//! Locks are counted, not matched. That covers nested and hand-over-hand locking, and needs no
//! alias analysis.

use std::collections::{HashMap, HashSet};

use abi::entry::{CRITICAL, END_CRITICAL};
use llvm::ir::{Block, Function, Ir, Opcode, Slot, Value};

use super::calls::describe;

const ACQUIRE: [&str; 4] =
    ["omp_set_lock", "omp_set_nest_lock", CRITICAL, "__kmpc_critical_with_hint"];
const RELEASE: [&str; 3] = ["omp_unset_lock", "omp_unset_nest_lock", END_CRITICAL];
/// These have taken the lock unless they return zero.
const TRY: [&str; 2] = ["omp_test_lock", "omp_test_nest_lock"];
/// How the entry points start that never wait for another thread. The others of these families may.
/// A task and a nested region run on the thread that meets them.
const INDEPENDENT: [&str; 23] = [
    "__kmpc_aligned_alloc",
    "__kmpc_alloc",
    CRITICAL,
    "__kmpc_destroy_allocator",
    "__kmpc_end_",
    "__kmpc_error",
    "__kmpc_flush",
    "__kmpc_free",
    "__kmpc_get_",
    "__kmpc_global_thread_num",
    "__kmpc_init_allocator",
    "__kmpc_masked",
    "__kmpc_master",
    "__kmpc_omp_",
    "__kmpc_ordered",
    "__kmpc_parallel_",
    "__kmpc_push_",
    "__kmpc_syncwarp",
    "__kmpc_task",
    "__kmpc_warp_active_thread_mask",
    "ompx_block_",
    "ompx_grid_",
    "ompx_thread_",
];

/// The bounds of a number of locks, or of a change in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Count {
    pub least: i32,
    pub most: i32,
}

impl Count {
    pub const ZERO: Self = Self::exactly(0);
    /// A bound this far from zero stands for none, so that going round a loop comes to an end.
    const UNBOUNDED: i32 = 16;

    const fn exactly(count: i32) -> Self {
        Self { least: count, most: count }
    }

    pub fn is_exact(self) -> bool {
        self.least == self.most && self.most.abs() < Self::UNBOUNDED
    }

    pub fn only_takes(self) -> bool {
        self.least >= 0 && self.most > 0
    }

    pub fn only_releases(self) -> bool {
        self.least < 0 && self.most <= 0
    }

    pub fn plus(self, other: Self) -> Self {
        let add = |left: i32, right: i32, none: i32| match left == none || right == none {
            true => none,
            false => (left + right).clamp(-Self::UNBOUNDED, Self::UNBOUNDED),
        };
        Self {
            least: add(self.least, other.least, -Self::UNBOUNDED),
            most: add(self.most, other.most, Self::UNBOUNDED),
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    /// Widens what `counts` has for `key` to include this count, and says whether that changed it.
    pub fn merge_into<K: Eq + std::hash::Hash>(
        self,
        counts: &mut HashMap<K, Self>,
        key: K,
    ) -> bool {
        let merged = counts.get(&key).map_or(self, |known| known.or(self));
        counts.insert(key, merged) != Some(merged)
    }
}

/// The change that a lock routine of this name makes, in C's or Fortran's spelling.
pub fn of_routine(name: &str) -> Option<Count> {
    match name.trim_end_matches('_') {
        name if ACQUIRE.contains(&name) => Some(Count::exactly(1)),
        name if RELEASE.contains(&name) => Some(Count::exactly(-1)),
        name if TRY.contains(&name) => Some(Count { least: 0, most: 1 }),
        _ => None,
    }
}

pub struct Effects<'m> {
    /// What a call through a pointer may call.
    address_taken: Vec<Function<'m>>,
    callers: HashMap<Function<'m>, Vec<Function<'m>>>,
    /// The functions that reach a lock routine, in the module's order.
    pub locking: Vec<Function<'m>>,
    /// Of those. It is `None` for one that does not return.
    changes: HashMap<Function<'m>, Option<Count>>,
    /// The functions that may wait for other threads, and why, as in "has a barrier".
    waits: HashMap<Function<'m>, String>,
}

impl<'m> Effects<'m> {
    /// `None` if the program has no locks.
    pub fn of(ir: Ir<'m>) -> Option<Self> {
        let functions = ir.functions();
        let routine = |it: &Function<'m>| Some((*it, Some(of_routine(&it.name())?)));
        let changes: HashMap<_, _> = functions.iter().filter_map(routine).collect();
        if changes.is_empty() {
            return None;
        }
        let address_taken = functions.iter().copied().filter(|&it| is_address_taken(it)).collect();
        let (callers, locking, waits) = Default::default();
        let mut effects = Self { address_taken, callers, locking, changes, waits };
        let mut waiting = Vec::new();
        for &function in &functions {
            waiting.extend(wait_of_declaration(function).map(|why| (function, why)));
            for call in function.instructions() {
                waiting.extend(wait_of_assembly(call).map(|why| (function, why)));
                for target in effects.targets(call) {
                    effects.callers.entry(target).or_default().push(function);
                }
            }
        }
        while let Some((function, why)) = waiting.pop() {
            if !effects.waits.contains_key(&function) {
                waiting.extend(effects.callers_of(function).iter().map(|&it| (it, why.clone())));
                effects.waits.insert(function, why);
            }
        }
        effects.find_changes();
        let is_locking = |it: &Function<'m>| effects.changes.contains_key(it);
        effects.locking = ir.definitions().into_iter().filter(is_locking).collect();
        Some(effects)
    }

    /// A recursive call starts out as one that does not return, and the bounds widen from there.
    fn find_changes(&mut self) {
        let routines = Vec::from_iter(self.changes.keys().copied());
        let mut pending =
            Vec::from_iter(routines.iter().flat_map(|&it| self.callers_of(it)).copied());
        let mut stale = Vec::new();
        while let Some(function) = pending.pop() {
            if let std::collections::hash_map::Entry::Vacant(entry) = self.changes.entry(function) {
                entry.insert(None);
                pending.extend(self.callers_of(function));
                stale.push(function);
            }
        }
        while let Some(function) = stale.pop() {
            let change = self.change_of_body(function);
            if self.changes.insert(function, change) != Some(change) {
                stale.extend(HashSet::<&Function<'m>>::from_iter(self.callers_of(function)));
            }
        }
    }

    fn change_of_body(&self, function: Function<'m>) -> Option<Count> {
        let mut counts = HashMap::<Block<'m>, _>::from([(function.entry(), Count::ZERO)]);
        let (mut pending, mut at_return) = (vec![function.entry()], None::<Count>);
        while let Some(block) = pending.pop() {
            let mut changes = block.instructions().into_iter().map(|it| self.change(it));
            let after = changes.try_fold(counts[&block], |count, it| Some(count.plus(it?)));
            let Some(after) = after else { continue };
            if block.terminator().is(Opcode::Return) {
                at_return = Some(at_return.map_or(after, |it| it.or(after)));
            }
            let successors = block.successors().into_iter();
            pending.extend(successors.filter(|&next| after.merge_into(&mut counts, next)));
        }
        at_return
    }

    /// `None` for a call that is known not to return.
    pub fn change(&self, instruction: Value<'m>) -> Option<Count> {
        let change = self.changes_by_target(instruction).reduce(Count::or);
        change.or_else(|| self.targets(instruction).is_empty().then_some(Count::ZERO))
    }

    /// One for each function that an instruction may call and that returns.
    pub fn changes_by_target(&self, instruction: Value<'m>) -> impl Iterator<Item = Count> {
        let of_target = |it| self.changes.get(&it).copied().unwrap_or(Some(Count::ZERO));
        self.targets(instruction).into_iter().filter_map(of_target)
    }

    /// Why an instruction may wait for other threads, if it may.
    pub fn wait(&self, instruction: Value<'m>) -> Option<String> {
        let of_target =
            || self.targets(instruction).iter().find_map(|it| self.waits.get(it).cloned());
        wait_of_assembly(instruction).or_else(of_target)
    }

    pub fn callers_of(&self, function: Function<'m>) -> &[Function<'m>] {
        self.callers.get(&function).map_or(&[], Vec::as_slice)
    }

    /// What an instruction may call.
    pub fn targets(&self, instruction: Value<'m>) -> Vec<Function<'m>> {
        if !instruction.is(Opcode::Call) || instruction.is_assembly_call() {
            return Vec::new();
        }
        let fits = |it: &Function<'m>| it.value_type() == instruction.called_type();
        let by_type = || self.address_taken.iter().copied().filter(fits).collect();
        instruction.callee().map_or_else(by_type, |callee| vec![callee])
    }
}

/// Handing a region or a task to the runtime does not count, since only the runtime calls it.
fn is_address_taken(function: Function<'_>) -> bool {
    let keeps_no_address = |user: Value<'_>| {
        user.callee().is_some_and(|callee| {
            callee.name().starts_with("__kmpc_") || !user.arguments().contains(&function)
        })
    };
    !function.is_kernel() && !function.users().into_iter().all(keeps_no_address)
}

fn wait_of_declaration(function: Function<'_>) -> Option<String> {
    let name = function.is_declaration().then(|| function.name())?;
    let may_wait = if function.is_reserved() {
        function.has_attribute(Slot::Whole, "convergent")
    } else {
        (name.starts_with("__kmpc_") || name.starts_with("ompx_"))
            && !INDEPENDENT.iter().any(|prefix| name.starts_with(prefix))
    };
    may_wait.then(|| describe(&name))
}

fn wait_of_assembly(instruction: Value<'_>) -> Option<String> {
    let text = instruction.called()?.assembly()?;
    let may_wait = ["bar", ".sync"].iter().any(|word| text.contains(word));
    may_wait.then(|| "has inline assembly that synchronizes".into())
}
