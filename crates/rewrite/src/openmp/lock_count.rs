//! Counting at run time the locks that a thread holds.

use std::collections::HashSet;

use abi::entry::HARDWARE_THREAD_ID;
use llvm::ir::{Builder, Editor, Function, IntPredicate, Opcode, Type, Value};

use super::lock_effects::{Count, Effects, of_routine};

const LARGEST_TEAM: u64 = 1024;

/// Tells by how much a call changed the number. Where that depends on the path through a function,
/// each thread keeps a tally in shared memory.
pub struct Counter<'e, 'm> {
    ir: Editor<'m>,
    effects: &'e Effects<'m>,
    shared_space: u32,
    tallies: Option<Value<'m>>,
    /// The functions whose calls are measured by the tally.
    measured: Vec<Function<'m>>,
}

impl<'e, 'm> Counter<'e, 'm> {
    pub fn new(ir: Editor<'m>, effects: &'e Effects<'m>, shared_space: u32) -> Self {
        Self { ir, effects, shared_space, tallies: None, measured: Vec::new() }
    }

    pub fn ty(&self) -> Type<'m> {
        self.ir.int(16)
    }

    /// Adds to the local variable `held` what `call` does, which is within `change`.
    pub fn count(&mut self, call: Value<'m>, change: Count, held: Value<'m>) {
        let (after, ty) = (self.after(call), self.ty());
        let change = if change.is_exact() || routine(call).is_some() {
            self.known_change(&after, call, change)
        } else {
            self.measured.extend(self.effects.targets(call));
            // A caller may be measuring too, so the tally keeps its sum.
            let before = self.ir.before(call);
            let tally = self.tally(&before);
            let earlier = before.load(ty, tally);
            before.store(ty.zero(), tally);
            let change = after.load(ty, tally);
            after.store(after.binary(Opcode::Add, earlier, change), tally);
            change
        };
        after.store(after.binary(Opcode::Add, after.load(ty, held), change), held);
    }

    /// Makes the lock routines that a measured call can reach keep the tally.
    pub fn finish(mut self) {
        let mut seen = HashSet::new();
        while let Some(function) = self.measured.pop() {
            if !self.effects.locking.contains(&function) || !seen.insert(function) {
                continue;
            }
            for call in function.instructions() {
                self.measured.extend(self.effects.targets(call));
                let Some(change) = routine(call) else { continue };
                let after = self.after(call);
                let (tally, change) = (self.tally(&after), self.known_change(&after, call, change));
                after.store(after.binary(Opcode::Add, after.load(self.ty(), tally), change), tally);
            }
        }
    }

    fn after(&self, call: Value<'m>) -> Builder<'m> {
        self.ir.before(call.next().expect("a call does not end a block"))
    }

    /// A routine whose change is not exact has taken its lock unless it returns zero.
    fn known_change(&self, builder: &Builder<'m>, call: Value<'m>, change: Count) -> Value<'m> {
        if change.is_exact() {
            return self.ty().constant(u64::from(change.most as u16));
        }
        builder.resize(builder.compare(IntPredicate::NE, call, call.ty().zero()), self.ty())
    }

    fn tally(&mut self, builder: &Builder<'m>) -> Value<'m> {
        let (ir, ty, space) = (self.ir, self.ty(), self.shared_space);
        let add = || ir.add_variable("lock_tallies", space, ty.array(LARGEST_TEAM).undefined());
        let thread = builder.call(HARDWARE_THREAD_ID, ir.int(32), &[]);
        builder.element(ty, *self.tallies.get_or_insert_with(add), thread)
    }
}

fn routine(call: Value<'_>) -> Option<Count> {
    of_routine(&call.callee()?.name())
}
