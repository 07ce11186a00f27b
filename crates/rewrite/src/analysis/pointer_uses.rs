//! Everything that a program does with one variable, through calls and through other variables that
//! hold its address.

use std::collections::HashSet;

use abi::entry;
use llvm::ir::{Function, Ir, Linkage, Opcode, Slot, TypeKind, Value};

/// How many variables in a row may hold the address of the next before it counts as escaped.
const MAX_HOLDERS: usize = 6;
/// Entry points and library functions that keep no pointer that they are given. A name that ends in
/// `_` stands for all that start with it.
const BORROWERS: [&str; 22] = [
    "__kmpc_dispatch_",
    "__kmpc_distribute_static_init_",
    "__kmpc_for_static_init_",
    "__kmpc_doacross_",
    "__kmpc_get_shared_variables",
    "omp_get_schedule",
    "memchr",
    "memcmp",
    "memcpy",
    "memmove",
    "memset",
    "strcat",
    "strchr",
    "strcmp",
    "strcpy",
    "strlen",
    "strncat",
    "strncmp",
    "strncpy",
    "strnlen",
    "strrchr",
    "strstr",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    Atomic,
    /// The address is compared, or its low bits are looked at.
    Observe,
    /// It is a thread's copy in a reduction.
    Reduce,
    /// It is passed to a function or a region, where the uses go on.
    Pass,
    Free,
    /// Anything may happen to it from here on.
    Escape,
    /// The instruction is one that the caller asked not to be followed.
    Excluded,
}

#[derive(Clone, Copy)]
pub struct Use<'m> {
    pub action: Action,
    pub instruction: Value<'m>,
    /// Inside a parallel region: the store of the capture through which the address got there.
    pub capture: Option<Value<'m>>,
    /// The alignment that this use relies on.
    pub alignment: u64,
}

/// A pointer into the variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Alias<'m> {
    value: Value<'m>,
    offset: Option<i64>,
    capture: Option<Value<'m>>,
    /// Whether it is in a region inside that region.
    is_nested: bool,
}

/// Picks instructions of a region, though not of one nested in it, to be [`Action::Excluded`].
pub type Exclusion<'a, 'm> = &'a dyn Fn(Value<'m>) -> bool;

pub struct PointerUses<'m> {
    pub all: Vec<Use<'m>>,
    /// The variables that hold its address, at any remove.
    pub holders: Vec<Value<'m>>,
}

impl<'m> PointerUses<'m> {
    /// `variable` is a global, an `alloca` or a call of `__kmpc_alloc_shared`.
    pub fn of(ir: Ir<'m>, variable: Value<'m>, exclusion: Exclusion<'_, 'm>) -> Self {
        let walk = Walk::from(ir, variable, exclusion, 0);
        Self {
            all: walk.found.into_iter().map(|(found, _)| found).collect(),
            holders: walk.holders,
        }
    }

    pub fn any(&self, action: Action) -> bool {
        self.all.iter().any(|it| it.action == action)
    }

    pub fn in_regions(&self) -> impl Iterator<Item = &Use<'m>> {
        self.all.iter().filter(|it| it.capture.is_some())
    }
}

pub fn is_local_variable(value: Value<'_>) -> bool {
    value.is(Opcode::Alloca) || value.is_call_to(entry::AllocShared::NAME)
}

struct Walk<'a, 'm> {
    ir: Ir<'m>,
    exclusion: Exclusion<'a, 'm>,
    depth: usize,
    seen: HashSet<Alias<'m>>,
    pending: Vec<Alias<'m>>,
    /// Each use, and the alias that it uses.
    found: Vec<(Use<'m>, Alias<'m>)>,
    holders: Vec<Value<'m>>,
}

impl<'a, 'm> Walk<'a, 'm> {
    fn from(ir: Ir<'m>, variable: Value<'m>, exclusion: Exclusion<'a, 'm>, depth: usize) -> Self {
        let (seen, pending, found, holders) = Default::default();
        let mut walk = Self { ir, exclusion, depth, seen, pending, found, holders };
        walk.follow(Alias { value: variable, offset: Some(0), capture: None, is_nested: false });
        while let Some(alias) = walk.pending.pop() {
            let mut visited = HashSet::new();
            for user in alias.value.users().into_iter().filter(|&user| visited.insert(user)) {
                walk.visit(alias, user);
            }
        }
        walk
    }

    fn follow(&mut self, alias: Alias<'m>) {
        // A value that is reached at two offsets, as in a loop, may have any.
        let anywhere = Alias { offset: None, ..alias };
        let first_visit = Alias { offset: Some(i64::MIN), ..alias };
        let alias = if self.seen.contains(&alias) || self.seen.insert(first_visit) {
            alias
        } else {
            anywhere
        };
        if !self.seen.contains(&anywhere) && self.seen.insert(alias) {
            self.pending.push(alias);
        }
    }

    fn note(&mut self, action: Action, instruction: Value<'m>, alias: Alias<'m>) {
        let is_access = instruction.is(Opcode::Load) || instruction.is(Opcode::Store);
        let alignment =
            if is_access && action != Action::Escape { instruction.alignment() } else { 1 };
        self.found.push((Use { action, instruction, capture: alias.capture, alignment }, alias));
    }

    fn visit(&mut self, alias: Alias<'m>, user: Value<'m>) {
        use Opcode::*;
        if alias.capture.is_some() && !alias.is_nested && (self.exclusion)(user) {
            return self.note(Action::Excluded, user, alias);
        }
        match user.opcode() {
            Some(AddrSpaceCast | Freeze | Phi | Select | IntToPtr) => {
                self.follow(Alias { value: user, ..alias })
            }
            Some(GetElementPtr) if user.operand(0) == alias.value => {
                let [from, to] = [alias.value, user].map(|it| self.ir.place(it));
                let step = (from.base == to.base).then(|| to.offset.wrapping_sub(from.offset));
                let offset = alias.offset.zip(step).map(|(offset, step)| offset.wrapping_add(step));
                self.follow(Alias { value: user, offset, ..alias });
            }
            Some(Load) if user.scope_id().is_some() => self.note(Action::Atomic, user, alias),
            Some(Load) => self.note(Action::Read, user, alias),
            Some(Store) if user.operand(0) == alias.value => self.stored(alias, user),
            Some(Store) if user.scope_id().is_none() => self.note(Action::Write, user, alias),
            Some(Store) => self.note(Action::Atomic, user, alias),
            Some(AtomicRMW | AtomicCmpXchg) if !user.operands()[1..].contains(&alias.value) => {
                self.note(Action::Atomic, user, alias);
            }
            Some(ICmp) => self.note(Action::Observe, user, alias),
            Some(PtrToInt) if user.users().into_iter().all(forgets_the_address) => {
                self.note(Action::Observe, user, alias);
            }
            Some(Call) => self.passed(alias, user),
            Some(Return) if is_only_called(user.function()) => {
                for call in user.function().calls() {
                    self.follow(Alias { value: call, ..alias });
                }
            }
            _ => self.note(Action::Escape, user, alias),
        }
    }

    fn passed(&mut self, alias: Alias<'m>, call: Value<'m>) {
        let Some(callee) = call.callee() else { return self.note(Action::Escape, call, alias) };
        let (name, parameters) = (callee.name(), callee.parameters());
        let is_named = |it: &&str| name == **it || it.ends_with('_') && name.starts_with(*it);
        let arguments = call.arguments().into_iter().enumerate();
        for (index, _) in arguments.filter(|&(_, argument)| argument == alias.value) {
            let action = match parameters.get(index) {
                _ if call.is_lifetime_marker() => continue,
                None => Action::Escape,
                Some(_) if callee.has_attribute(Slot::Parameter(index), "byval") => Action::Read,
                Some(_) if is_known(callee) && callee.value_type() == call.called_type() => {
                    self.enter(callee, index, call, alias);
                    continue;
                }
                Some(_) if name == entry::FreeShared::NAME => Action::Free,
                Some(_) if name.starts_with("llvm.mem") && index == 1 => Action::Read,
                Some(_) if name.starts_with("llvm.mem") => Action::Write,
                Some(_) if BORROWERS.iter().any(is_named) => {
                    if call.ty().address_space().is_some() {
                        self.follow(Alias { value: call, offset: None, ..alias });
                    }
                    Action::Write
                }
                // What becomes of the variables in these lists is for `stored` to say.
                Some(_) if list_position(&name) == Some(index) => Action::Pass,
                Some(_) => Action::Escape,
            };
            self.note(action, call, alias);
        }
    }

    fn enter(&mut self, function: Function<'m>, index: usize, call: Value<'m>, alias: Alias<'m>) {
        let alignment = function.attribute_number(Slot::Parameter(index), "align").unwrap_or(1);
        let passed =
            Use { action: Action::Pass, instruction: call, capture: alias.capture, alignment };
        self.found.push((passed, alias));
        self.follow(Alias { value: function.parameters()[index], ..alias });
    }

    /// Follows the address out of the variable that `store` puts it in.
    fn stored(&mut self, alias: Alias<'m>, store: Value<'m>) {
        let slot = self.ir.place(store.operand(1));
        if !is_local_variable(slot.base) || self.depth == MAX_HOLDERS {
            return self.note(Action::Escape, store, alias);
        }
        let holder = Walk::from(self.ir, slot.base, self.exclusion, self.depth + 1);
        self.holders.extend(holder.holders.into_iter().chain([slot.base]));
        for (Use { action, instruction, .. }, through) in holder.found {
            let is_nested = alias.is_nested
                || through.is_nested
                || alias.capture.and(through.capture).is_some();
            let there = Alias { capture: alias.capture.or(through.capture), is_nested, ..alias };
            let is_the_slot = through.offset.is_none_or(|offset| offset == slot.offset);
            match action {
                Action::Write | Action::Observe | Action::Free => {}
                Action::Read if instruction.is(Opcode::Load) => match instruction.ty().kind() {
                    TypeKind::Pointer { .. } | TypeKind::Integer { bits: 64 } if is_the_slot => {
                        self.follow(Alias { value: instruction, ..there });
                    }
                    TypeKind::Pointer { .. } | TypeKind::Integer { bits: ..=64 } => {}
                    TypeKind::Half | TypeKind::BFloat | TypeKind::Float | TypeKind::Double => {}
                    _ => self.note(Action::Escape, instruction, there),
                },
                Action::Pass if instruction.arguments().contains(&through.value) => {
                    self.listed(there, store, slot.offset, instruction);
                }
                // The holder is itself in a list, and its loads in the region are among these uses.
                Action::Pass => {}
                Action::Excluded => self.note(Action::Excluded, instruction, there),
                Action::Read | Action::Atomic | Action::Reduce | Action::Escape => {
                    self.note(Action::Escape, instruction, there);
                }
            }
        }
    }

    /// The address is `offset` bytes into a list that `call` is given.
    fn listed(&mut self, alias: Alias<'m>, store: Value<'m>, offset: i64, call: Value<'m>) {
        let name = call.callee().map(|callee| callee.name()).unwrap_or_default();
        if name == entry::Parallel::NAME {
            let region = call.operand(entry::Parallel::POSITIONS.region).as_function();
            // Two thread numbers precede the captures.
            let index = usize::try_from(offset / 8 + 2).unwrap_or(usize::MAX);
            let inside = Alias {
                capture: alias.capture.or(Some(store)),
                is_nested: alias.capture.is_some(),
                ..alias
            };
            match region.filter(|&it| is_known(it) && index < it.parameters().len()) {
                Some(region) => self.enter(region, index, call, inside),
                None => self.note(Action::Escape, call, inside),
            }
        } else if list_position(&name).is_some() {
            self.note(Action::Reduce, call, alias);
        }
    }
}

/// Which argument of an entry point is a list of variables.
fn list_position(name: &str) -> Option<usize> {
    match name {
        entry::Parallel::NAME => Some(entry::Parallel::POSITIONS.captures),
        entry::ParallelReduce::NAME => Some(entry::ParallelReduce::POSITIONS.list),
        entry::TeamsReduce::NAME => Some(entry::TeamsReduce::POSITIONS.list),
        _ => None,
    }
}

/// Whether the body that is here is the one that will run.
fn is_known(function: Function<'_>) -> bool {
    !function.is_declaration()
        && !matches!(function.linkage(), Linkage::WeakAny | Linkage::LinkOnceAny)
}

fn is_only_called(function: Function<'_>) -> bool {
    function.calls().len() == function.users().len()
}

/// Whether no address can be made again from the result of this operation on one.
fn forgets_the_address(operation: Value<'_>) -> bool {
    let is_small = |value: Value<'_>| value.as_unsigned().is_some_and(|it| it <= u32::MAX.into());
    match operation.opcode() {
        Some(Opcode::ICmp) => true,
        Some(Opcode::Sub) => operation.operands().iter().all(|it| it.is(Opcode::PtrToInt)),
        Some(Opcode::And | Opcode::URem | Opcode::SRem) => is_small(operation.operand(1)),
        _ => false,
    }
}
