//! Reducing scalars within a team without the runtime.
//!
//! The runtime cannot see the values, so it steers clang's helpers, which pass them between warps
//! four bytes and two barriers at a time. Here the operator is known, and a reduction becomes:
//!
//! ```text
//! for (distance = warp_size / 2; distance; distance /= 2)
//!   value = thread + distance < threads ? value OP shuffle_down(value, distance) : value
//! if (warps == 1) return
//! if (lane == 0) slots[warp] = value
//! barrier
//! if (thread == 0) for (warp = warps - 1; warp; warp--) value = value OP slots[warp]
//! ```

use std::collections::HashSet;

use super::{
    abi::whole_team_call,
    combiner::{Update, updates},
};
use crate::edit::{Block, Builder, Ir, Opcode, Value};

const SHARED_MEMORY: u32 = 3;
/// Each variable has slots of its own, where the runtime's way shares four bytes a warp.
const MAX_VARIABLES: usize = 4;
/// With more to shuffle, straight-line code would be larger than the runtime's loop.
const MAX_UNROLLED_BYTES: u64 = 8;

pub fn run(ir: Ir<'_>, warp_size: u32) -> Vec<Value<'_>> {
    let calls = ir.calls_to("__kmpc_nvptx_parallel_reduce_nowait_v2").into_iter();
    calls.filter_map(|call| unroll(ir, call, warp_size)).collect()
}

fn unroll<'m>(ir: Ir<'m>, call: Value<'m>, warp_size: u32) -> Option<Value<'m>> {
    let region = call.function();
    let max_threads = whole_team_call(ir, region)?.1.max_threads();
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

    let variables = updates.iter().zip(privates).map(|(update, private)| {
        let slots = update.old.ty().array(max_threads.div_ceil(warp_size).into()).undefined();
        Variable {
            update,
            private,
            slots: ir.add_variable("reduction.slots", SHARED_MEMORY, slots),
        }
    });
    let tree = Tree::new(ir, call, warp_size, variables.collect());
    tree.within_warp();
    let is_first = tree.across_warps(location);
    call.replace_uses(is_first);
    call.erase();
    Some(region)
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

/// Adds its code before `call`.
struct Tree<'a, 'm> {
    ir: Ir<'m>,
    call: Value<'m>,
    variables: Vec<Variable<'a, 'm>>,
    warp_size: u64,
    thread: Value<'m>,
    threads: Value<'m>,
}

impl<'a, 'm> Tree<'a, 'm> {
    fn new(ir: Ir<'m>, call: Value<'m>, warp_size: u32, variables: Vec<Variable<'a, 'm>>) -> Self {
        let [thread, threads] = ["omp_get_thread_num", "omp_get_num_threads"]
            .map(|name| Builder::before(ir, call).call(name, ir.int(32), &[]));
        Self { ir, call, variables, warp_size: warp_size.into(), thread, threads }
    }

    /// Leaves the warp's results in its first lane's variables.
    fn within_warp(&self) {
        let Self { ir, call, .. } = *self;
        let (builder, int) = (Builder::before(ir, call), ir.int(32));
        let bytes: u64 = self.variables.iter().map(|it| ir.size_of(it.update.old.ty())).sum();
        if bytes <= MAX_UNROLLED_BYTES {
            let distances = (0..self.warp_size.ilog2()).rev().map(|power| int.constant(1 << power));
            return distances.for_each(|distance| self.combine_with_lane_above(&builder, distance));
        }
        let (before, round) = (ir.split_before(call), ir.append_block(call.function()));
        before.redirect(call.block(), round);
        builder.move_to_end(round);
        let distance = builder.phi(int);
        self.combine_with_lane_above(&builder, distance);
        let half = builder.binary(Opcode::LLVMLShr, distance, int.constant(1));
        builder.branch(builder.equal(half, int.constant(0)), call.block(), round);
        distance.add_incoming(int.constant(self.warp_size / 2), before);
        distance.add_incoming(half, round);
        ir.keep_rolled(round);
    }

    fn combine_with_lane_above(&self, builder: &Builder<'m>, distance: Value<'m>) {
        let (ir, short) = (self.ir, self.ir.int(16));
        let threads_from_here = builder.binary(Opcode::LLVMSub, self.threads, self.thread);
        let exists = builder.below(distance, threads_from_here);
        for &Variable { update, private, .. } in &self.variables {
            let (ty, bits) = (update.old.ty(), ir.size_of(update.old.ty()) as u32 * 8);
            let value = builder.load(ty, private);
            let sent = builder.reinterpret(value, ir.int(bits));
            let arguments = [sent, builder.resize(distance, short), short.constant(self.warp_size)];
            let other = builder.call(&format!("__kmpc_shuffle_int{bits}"), sent.ty(), &arguments);
            let combined = update.apply(builder, value, builder.reinterpret(other, ty));
            builder.store(builder.select(exists, combined, value), private);
        }
    }

    /// Leaves the team's results in thread 0's variables, and returns 1 there and 0 elsewhere.
    fn across_warps(&self, location: Value<'m>) -> Value<'m> {
        let Self { ir, call, thread, threads, .. } = *self;
        let (builder, int) = (Builder::before(ir, call), ir.int(32));
        let [zero, one, warp_size] = [0, 1, self.warp_size].map(|it| int.constant(it));
        let is_first = builder.equal(thread, zero);
        let result = builder.resize(is_first, int);
        let before = ir.split_before(call);
        let [test, start, publish, meet, count, gather] =
            [(); 6].map(|()| ir.append_block(call.function()));
        before.redirect(call.block(), test);

        builder.move_to_end(test);
        builder.branch(builder.below(warp_size, threads), start, call.block());

        builder.move_to_end(start);
        let lane = builder.binary(Opcode::LLVMURem, thread, warp_size);
        builder.branch(builder.equal(lane, zero), publish, meet);

        builder.move_to_end(publish);
        let warp = builder.binary(Opcode::LLVMUDiv, thread, warp_size);
        for &Variable { update, private, slots } in &self.variables {
            let ty = update.old.ty();
            builder.store(builder.load(ty, private), builder.element(ty, slots, warp));
        }
        builder.jump(meet);

        builder.move_to_end(meet);
        let team = builder.call("__kmpc_global_thread_num", int, &[location]);
        builder.call("__kmpc_barrier", ir.void(), &[location, team]);
        builder.branch(is_first, count, call.block());

        builder.move_to_end(count);
        let last_thread = builder.binary(Opcode::LLVMSub, threads, one);
        let last_warp = builder.binary(Opcode::LLVMUDiv, last_thread, warp_size);
        builder.jump(gather);

        builder.move_to_end(gather);
        let warp = builder.phi(int);
        for &Variable { update, private, slots } in &self.variables {
            let ty = update.old.ty();
            let other = builder.load(ty, builder.element(ty, slots, warp));
            builder.store(update.apply(&builder, builder.load(ty, private), other), private);
        }
        let previous = builder.binary(Opcode::LLVMSub, warp, one);
        builder.branch(builder.equal(previous, zero), call.block(), gather);
        warp.add_incoming(last_warp, count);
        warp.add_incoming(previous, gather);
        ir.keep_rolled(gather);
        result
    }
}
