//! Reducing scalars within a team without the runtime.
//!
//! The runtime cannot see the values, so it steers clang's helpers, which pass them between warps
//! four bytes and two barriers at a time. Here the operator is known, and a reduction becomes:
//!
//! ```text
//! for (distance = warp_size / 2; distance; distance /= 2)
//!   value = thread + distance < threads ? value OP shuffle_down(value, distance) : value
//! if (lane == 0) slots[warp] = value
//! barrier
//! if (thread == 0) for (warp = 1; warp < warps; warp++) value = value OP slots[warp]
//! ```

use std::collections::HashSet;

use super::{
    abi::{KernelEnvironment, Mode},
    combiner::{Update, updates},
};
use crate::edit::{Block, Builder, Ir, Opcode, Value};

const SHARED_MEMORY: u32 = 3;
/// Each variable has a tree of its own, so with more the runtime's one loop is smaller.
const MAX_VARIABLES: usize = 4;

pub fn run(ir: Ir<'_>, warp_size: u32) -> Vec<Value<'_>> {
    let calls = ir.calls_to("__kmpc_nvptx_parallel_reduce_nowait_v2").into_iter();
    calls.filter_map(|call| unroll(ir, call, warp_size)).collect()
}

fn unroll<'m>(ir: Ir<'m>, call: Value<'m>, warp_size: u32) -> Option<Value<'m>> {
    let region = call.function();
    let max_threads = whole_team_size(ir, region)?;
    let [location, _, _, _, _] = call.arguments()?;
    let updates = updates(ir, call).filter(|updates| updates.len() <= MAX_VARIABLES)?;
    let privates = updates.iter().map(|update| {
        let place = ir.place(update.contribution.operand(0));
        (place.base.has_opcode(Opcode::LLVMAlloca) && place.offset == 0).then_some(place.base)
    });
    let privates: Vec<_> = privates.collect::<Option<_>>()?;
    // Only the barrier that ends the region keeps a second round from the slots of the first.
    if is_in_loop(call.block()) || !location.is_constant() {
        return None;
    }

    let builder = Builder::before(ir, call);
    let tree = Tree::new(ir, &builder, warp_size);
    let mut variables = Vec::new();
    for (update, private) in updates.iter().zip(privates) {
        let ty = update.old.ty();
        let slots = ty.array(max_threads.div_ceil(warp_size).into()).undefined();
        let slots = ir.add_variable("reduction.slots", SHARED_MEMORY, slots);
        let value = tree.within_warp(update, builder.load(ty, private));
        builder.store(value, private);
        variables.push(Variable { update, private, slots });
    }
    let is_first = tree.across_warps(call, location, &variables);
    call.replace_uses(is_first);
    call.erase();
    Some(region)
}

/// The most threads that run `region`, if it is run by all the threads of an SPMD kernel's team.
fn whole_team_size<'m>(ir: Ir<'m>, region: Value<'m>) -> Option<u32> {
    let parallel = region.only_user().filter(|it| it.is_call_to("__kmpc_parallel_60"))?;
    let [_, _, condition, threads, _, _, _, _, _, _] = parallel.arguments()?;
    let environment = KernelEnvironment::of(ir, parallel.function())?;
    let is_whole = condition.as_int() == Some(1) && threads.as_int() == Some(-1);
    (region.is_local() && is_whole && environment.mode() == Some(Mode::Spmd))
        .then(|| environment.max_threads())
}

fn is_in_loop(block: Block<'_>) -> bool {
    let (mut seen, mut pending) = (HashSet::new(), block.successors());
    while let Some(next) = pending.pop() {
        if seen.insert(next) {
            pending.extend(next.successors());
        }
    }
    seen.contains(&block)
}

struct Variable<'a, 'm> {
    update: &'a Update<'m>,
    private: Value<'m>,
    /// One for each warp.
    slots: Value<'m>,
}

struct Tree<'a, 'm> {
    ir: Ir<'m>,
    builder: &'a Builder<'m>,
    warp_size: u64,
    thread: Value<'m>,
    threads: Value<'m>,
}

impl<'a, 'm> Tree<'a, 'm> {
    fn new(ir: Ir<'m>, builder: &'a Builder<'m>, warp_size: u32) -> Self {
        let [thread, threads] = ["omp_get_thread_num", "omp_get_num_threads"]
            .map(|name| builder.call(name, ir.int(32), &[]));
        Self { ir, builder, warp_size: warp_size.into(), thread, threads }
    }

    /// The warp's result, in its first lane.
    fn within_warp(&self, update: &Update<'m>, mut value: Value<'m>) -> Value<'m> {
        let Self { ir, builder, .. } = *self;
        let bits = ir.size_of(value.ty()) as u32 * 8;
        let (word, short) = (ir.int(bits), ir.int(16));
        let threads_from_here = builder.binary(Opcode::LLVMSub, self.threads, self.thread);
        for distance in (0..self.warp_size.ilog2()).rev().map(|power| 1 << power) {
            let sent = builder.reinterpret(value, word);
            let arguments = [sent, short.constant(distance), short.constant(self.warp_size)];
            let other = builder.call(&format!("__kmpc_shuffle_int{bits}"), word, &arguments);
            let combined = update.apply(builder, value, builder.reinterpret(other, value.ty()));
            let exists = builder.below(ir.int(32).constant(distance), threads_from_here);
            value = builder.select(exists, combined, value);
        }
        value
    }

    /// Leaves the team's results in thread 0's variables, and returns 1 there and 0 elsewhere.
    fn across_warps(
        &self,
        call: Value<'m>,
        location: Value<'m>,
        variables: &[Variable<'_, 'm>],
    ) -> Value<'m> {
        let Self { ir, builder, thread, threads, .. } = *self;
        let (int, region) = (ir.int(32), call.function());
        let (zero, one, warp_size) =
            (int.constant(0), int.constant(1), int.constant(self.warp_size));
        let is_first = builder.equal(thread, zero);
        let result = builder.resize(is_first, int);
        let before = ir.split_before(call);
        let [start, publish, meet, test, gather] = [(); 5].map(|()| ir.append_block(region));
        before.redirect(call.block(), start);

        builder.move_to_end(start);
        let lane = builder.binary(Opcode::LLVMURem, thread, warp_size);
        builder.branch(builder.equal(lane, zero), publish, meet);

        builder.move_to_end(publish);
        let warp = builder.binary(Opcode::LLVMUDiv, thread, warp_size);
        for Variable { update, private, slots } in variables {
            let ty = update.old.ty();
            builder.store(builder.load(ty, *private), builder.element(ty, *slots, warp));
        }
        builder.jump(meet);

        builder.move_to_end(meet);
        let team = builder.call("__kmpc_global_thread_num", int, &[location]);
        builder.call("__kmpc_barrier", ir.void(), &[location, team]);
        builder.branch(is_first, test, call.block());

        builder.move_to_end(test);
        let warp = builder.phi(int);
        let exists = builder.below(builder.binary(Opcode::LLVMMul, warp, warp_size), threads);
        builder.branch(exists, gather, call.block());

        builder.move_to_end(gather);
        for Variable { update, private, slots } in variables {
            let ty = update.old.ty();
            let other = builder.load(ty, builder.element(ty, *slots, warp));
            builder.store(update.apply(builder, builder.load(ty, *private), other), *private);
        }
        warp.add_incoming(one, meet);
        warp.add_incoming(builder.binary(Opcode::LLVMAdd, warp, one), gather);
        builder.jump(test);
        result
    }
}
