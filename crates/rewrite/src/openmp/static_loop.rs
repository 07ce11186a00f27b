//! clang's loop around a static schedule, once its counter is promoted, and sharing it out anew.
//!
//! ```text
//! static_init(&last, &lower, &upper, &stride)
//! do                                     // only for some schedules with a chunk size
//!   for (counter = lower; counter <= bound; counter += step) body
//! while (lower += stride, lower <= bound)
//! ```

use std::collections::HashSet;

use abi::{entry, schedule::Schedule};
use llvm::ir::{Block, Builder, Editor, Function, Ir, Opcode, Type, Value};

use super::{
    calls::{DistributeStaticInit, ForStaticInit, Parallel},
    numbers::Worker,
};
use crate::analysis::{Dominators, natural_loop, without_resizing};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// One iteration each, in turn.
    Cyclic,
    /// The same among whole blocks, whose counter can then stay in a scalar register.
    CyclicByBlock,
    /// One run of iterations each.
    Blocks,
}

pub struct StaticLoop<'m> {
    pub call: Value<'m>,
    /// `None` for chunks of more than one iteration.
    pub sharing: Option<Sharing>,
    pub last: Value<'m>,
    pub lower: Value<'m>,
    pub upper: Value<'m>,
    pub stride: Value<'m>,
    /// `if(simd: …)` makes two.
    pub counters: Vec<Counter<'m>>,
}

pub struct Counter<'m> {
    pub phi: Value<'m>,
    /// Which of the phi's two operands it starts with.
    entry: usize,
}

macro_rules! of_site {
    ($name:ident, $site:ident, $whole:ident, $chunked:ident) => {
        pub fn $name(ir: Ir<'m>, site: $site<'m>) -> Option<Self> {
            let sharing = match Schedule(site.schedule.as_unsigned()? as u32).without_modifiers() {
                Schedule::$whole => Some(Sharing::Blocks),
                Schedule::$chunked => (site.chunk.as_int() == Some(1)).then_some(Sharing::Cyclic),
                _ => return None,
            };
            let (last, lower, upper, stride) = (site.last, site.lower, site.upper, site.stride);
            let counters =
                counters(ir, site.call, lower).filter(|_| site.increment.as_int() == Some(1))?;
            Some(Self { call: site.call, sharing, last, lower, upper, stride, counters })
        }
    };
}

impl<'m> StaticLoop<'m> {
    of_site!(of_threads, ForStaticInit, STATIC, STATIC_CHUNKED);
    of_site!(of_teams, DistributeStaticInit, DISTRIBUTE, DISTRIBUTE_CHUNKED);

    pub fn ty(&self) -> Type<'m> {
        self.counters[0].phi.ty()
    }

    pub fn is_signed(&self) -> bool {
        self.call.callee().is_some_and(|it| entry::has_signed_counter(&it.name()))
    }

    /// Whether the code asks who ran the last iteration, as `lastprivate` and `linear` do.
    pub fn needs_last(&self, ir: Ir<'m>) -> bool {
        ir.place(self.last).base.accesses().iter().any(|it| it.is(Opcode::Load))
    }

    /// The blocks that run for each iteration.
    pub fn blocks(&self) -> HashSet<Block<'m>> {
        self.counters.iter().flat_map(Counter::blocks).collect()
    }

    /// Takes the loop out of the runtime's hands. `worker` has the counter's type.
    pub fn share(&self, ir: Editor<'m>, worker: Worker<'m>, sharing: Sharing) {
        let (builder, ty) = (ir.before(self.call), self.ty());
        let bits = ty.bits().expect("a counter is an integer");
        let intrinsic = |name: &str, left, right| {
            builder.call(&format!("llvm.{name}.i{bits}"), ty, &[left, right])
        };
        let (add, one) = (|left, right| builder.binary(Opcode::Add, left, right), ty.constant(1));
        let start = builder.load(ty, self.lower);
        let mut end = add(builder.load(ty, self.upper), one);
        if self.is_signed() {
            end = intrinsic("smax", end, start);
        }
        let may_wrap = bits == 32 && !self.is_signed();
        let advance = |builder: &Builder<'m>, from, by, saturates| match saturates {
            true => builder.call("llvm.uadd.sat.i32", ty, &[from, by]),
            false => builder.binary(Opcode::Add, from, by),
        };
        // A 64-bit counter never gets near its limit. Even a step that cannot wrap saturates, or the back
        // ends would keep a 64-bit counter for each array.
        let saturates =
            bits == 32 && sharing == Sharing::Cyclic || may_wrap && sharing != Sharing::Blocks;

        let (first, own_end, stride) = match sharing {
            Sharing::Cyclic => {
                (advance(&builder, start, worker.number, may_wrap), end, worker.count)
            }
            Sharing::CyclicByBlock => {
                // A longer stride could wrap a signed counter, and would leave out no iteration more.
                let longest = ty.constant(if may_wrap { u64::MAX } else { 1 << (bits - 1) });
                (
                    advance(&builder, start, worker.number, may_wrap),
                    end,
                    intrinsic("umin", worker.count, longest),
                )
            }
            Sharing::Blocks => {
                let length = builder.binary(Opcode::Sub, end, start);
                let [share, spare] =
                    [Opcode::UDiv, Opcode::URem].map(|it| builder.binary(it, length, worker.count));
                let before = builder.binary(Opcode::Mul, worker.number, share);
                let first = add(start, add(before, intrinsic("umin", worker.number, spare)));
                let extra = builder.resize(builder.below(worker.number, spare), ty);
                (first, add(add(first, share), extra), one)
            }
        };
        let has_work = builder.below(first, own_end);
        if self.needs_last(*ir) {
            let to_last = builder.binary(Opcode::Sub, builder.binary(Opcode::Sub, end, one), first);
            let meets = builder.equal(builder.binary(Opcode::URem, to_last, stride), ty.zero());
            let is_last = [meets, builder.equal(own_end, end)]
                .into_iter()
                .fold(has_work, |all, it| builder.binary(Opcode::And, all, it));
            builder.store(builder.resize(is_last, ir.int(32)), self.last);
        }
        self.leave_one_chunk(ir);
        for Counter { phi, entry } in &self.counters {
            let (test, latch) = (phi.block().terminator(), phi.incoming_blocks()[1 - entry]);
            ir.set_operand(*phi, *entry, first);
            ir.set_operand(
                *phi,
                1 - entry,
                advance(&ir.before(latch.terminator()), *phi, stride, saturates),
            );
            ir.set_operand(test, 0, ir.before(test).below(*phi, own_end));
            if sharing != Sharing::Blocks {
                ir.keep_scalar(latch);
            }
        }
        self.remove_calls(ir);
    }

    /// Has the loop over chunks, if there is one, make a single pass.
    fn leave_one_chunk(&self, ir: Editor<'m>) {
        let Counter { phi, entry } = self.counters[0];
        let tests = phi.operand(entry).users().into_iter().filter(|it| it.is(Opcode::ICmp));
        for test in Vec::from_iter(tests) {
            let (flag, builder) = (ir.int(1), ir.before(test));
            let is_first = ir.at_start(phi.function()).alloca(flag);
            ir.before(self.call).store(flag.constant(1), is_first);
            ir.replace_uses(test, builder.load(flag, is_first));
            builder.store(flag.zero(), is_first);
        }
    }

    /// The region that this `distribute` loop gives its chunks to, if it is combined with `parallel for`.
    pub fn combined_region(&self, ir: Ir<'m>) -> Option<Parallel<'m>> {
        let blocks = self.blocks();
        let mut inside = Parallel::all_in(self.call.function());
        inside.retain(|it| blocks.contains(&it.call.block()));
        let [parallel] = inside[..] else { return None };
        takes_bounds(ir, parallel, self.lower).then_some(parallel)
    }

    /// The edges that start another iteration.
    pub fn back_edges(&self) -> impl Iterator<Item = (Block<'m>, Block<'m>)> {
        self.counters.iter().map(|it| (it.phi.incoming_blocks()[1 - it.entry], it.phi.block()))
    }

    /// Whether [`Self::pass_once`] can cut it: it keeps nothing but its counter from pass to pass.
    pub fn is_plain(&self) -> bool {
        let [Counter { phi, .. }] = self.counters[..] else { return false };
        let phis = phi.block().instructions().into_iter().filter(|it| it.is(Opcode::Phi));
        phis.count() == 1 && !phi.block().successors()[1].first().is(Opcode::Phi)
    }

    /// Has the loop pass the whole range to its body once, if `condition` holds.
    pub fn pass_once(&self, ir: Editor<'m>, condition: Value<'m>) {
        let Counter { phi, entry } = self.counters[0];
        let (header, latch) = (phi.block(), phi.incoming_blocks()[1 - entry]);
        ir.remove_metadata(latch.terminator(), "llvm.loop");
        ir.redirect(latch, header, header.successors()[1]);
        ir.set_operand(header.terminator(), 0, condition);
        ir.replace(phi, phi.operand(entry));
        self.remove_calls(ir);
    }

    /// Each loop of a function has its own call of an entry point that ends it. Those do nothing.
    fn remove_calls(&self, ir: Editor<'m>) {
        let is_for = self.call.callee().is_some_and(|it| it.name().starts_with("__kmpc_for_"));
        let end = if is_for { entry::FOR_STATIC_FINI } else { entry::DISTRIBUTE_STATIC_FINI };
        let ends = super::calls::calls_in(self.call.function(), end);
        ends.into_iter().chain([self.call]).for_each(|call| ir.erase(call));
    }
}

impl<'m> Counter<'m> {
    /// `starts` are the loads of the chunk's lower bound.
    fn of(
        ir: Ir<'m>,
        phi: Value<'m>,
        starts: &[Value<'m>],
        dominators: &Dominators<'m>,
    ) -> Option<Self> {
        let sources = phi.incoming_blocks();
        let is_entry = |&from: &Block<'m>| !dominators.dominates(phi.block(), from);
        let entry = sources.iter().position(is_entry).filter(|_| sources.len() == 2)?;
        let (step, branch) = (phi.operand(1 - entry), phi.block().terminator());
        let is_stride =
            |it: Value<'m>| it.is(Opcode::Load) && ir.place(it.operand(0)).base.is(Opcode::Alloca);
        let adds = step.is(Opcode::Add)
            && step.operand(0) == phi
            && (step.operand(1).as_int() == Some(1) || is_stride(step.operand(1)));
        // A combined loop's `distribute` goes from one chunk's start to the next.
        let steps = starts.contains(&phi.operand(entry)) && (adds || starts.contains(&step));
        let test = (branch.is(Opcode::Br) && phi.block().successors().len() == 2)
            .then(|| branch.operand(0))?;
        let tests = test.is(Opcode::ICmp) && without_resizing(test.operand(0)) == phi;
        let counter = Self { phi, entry };
        (steps && tests && counter.blocks().contains(&phi.block().successors()[0]))
            .then_some(counter)
    }

    fn blocks(&self) -> HashSet<Block<'m>> {
        natural_loop(self.phi.block(), self.phi.incoming_blocks()[1 - self.entry])
    }
}

/// The counters that start at what `init` leaves in `lower`, if all are of the known form.
fn counters<'m>(ir: Ir<'m>, init: Value<'m>, lower: Value<'m>) -> Option<Vec<Counter<'m>>> {
    let variable = Some(ir.place(lower).base).filter(|it| it.is(Opcode::Alloca))?;
    let (mut starts, dominators) = (variable.accesses(), Dominators::of(variable.function()));
    // The two versions of a loop with `if(simd: …)` may each have a call, but share the variable.
    starts.retain(|&it| it.is(Opcode::Load) && dominators.precedes(init, it));
    let mut found: Vec<Counter<'m>> = Vec::new();
    for phi in starts.iter().flat_map(|it| it.users()).filter(|it| it.is(Opcode::Phi)) {
        if found.iter().all(|it| it.phi != phi) {
            found.push(Counter::of(ir, phi, &starts, &dominators)?);
        }
    }
    (!found.is_empty()).then_some(found)
}

/// The region of a combined loop has the chunk's lower bound as its first capture.
pub fn takes_bounds<'m>(ir: Ir<'m>, parallel: Parallel<'m>, lower: Value<'m>) -> bool {
    let list = ir.place(parallel.captures);
    let is_first = |it: &Value<'m>| it.is(Opcode::Store) && ir.place(it.operand(1)) == list;
    let stores = list.base.accesses().into_iter().filter(is_first);
    let (mut pending, mut seen) =
        (Vec::from_iter(stores.map(|store| store.operand(0))), HashSet::new());
    while let Some(value) = pending.pop() {
        if value.is(Opcode::Load) {
            if ir.place(value.operand(0)) == ir.place(lower) {
                return true;
            }
        } else if value.is_instruction() && !value.is(Opcode::Phi) && seen.insert(value) {
            pending.extend(value.operands());
        }
    }
    false
}

/// All the `distribute` loops of `function`, unless one is of no known form.
pub fn distribute_loops<'m>(ir: Ir<'m>, function: Function<'m>) -> Option<Vec<StaticLoop<'m>>> {
    let sites = DistributeStaticInit::all_in(function).into_iter();
    sites.map(|site| StaticLoop::of_teams(ir, site)).collect()
}
