//! The runtime cannot see a reduction's values, so it steers clang's helpers, which pass them between
//! warps four bytes and two barriers at a time. A reduction of up to four 32- or 64-bit scalars over a
//! whole team of an SPMD kernel becomes this instead:
//!
//! ```text
//! for (distance = warp_size / 2; distance; distance /= 2)
//!   value = thread + distance < threads ? value OP shuffle_down(value, distance) : value
//! if (warps == 1) return
//! if (lane == 0) slots[warp] = value
//! barrier
//! if (thread == 0) for (warp = warps - 1; warp; warp--) value = value OP slots[warp]
//! ```
//!
//! Arrays, structs and code compiled at `-O0` take the general way.

use abi::entry;
use llvm::ir::{Builder, Editor, Opcode, Value};

use crate::{
    analysis::Loops,
    openmp::{
        calls::ParallelReduce,
        combiner::{Update, updates},
        kernel::whole_team_call,
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "unrolled-reductions",
    summary: "Reduce scalars within a team with a shuffle tree and one barrier.",
    without: "The runtime cannot see the values, so it needs two barriers for every four bytes.",
    phase: Phase::Optimized,
    run,
};

/// Each variable has slots of its own, where the runtime's way shares four bytes a warp.
const MAX_VARIABLES: usize = 4;
/// With more to shuffle, straight-line code would be larger than the runtime's loop.
const MAX_UNROLLED_BYTES: u64 = 8;

fn run(pass: &mut Pass<'_, '_>) {
    for site in ParallelReduce::all(*pass.ir) {
        pass.attempt(site.call, |pass| unroll(pass, site));
    }
}

fn unroll<'m>(pass: &Pass<'_, 'm>, site: ParallelReduce<'m>) -> Result<(), Reason> {
    let (ir, call, warp_size) = (pass.ir, site.call, pass.target.warp_size);
    let region = call.function();
    let max_threads = whole_team_call(*ir, region)?.1.max_threads();
    let updates = updates(*ir, call)?;
    require(updates.len() <= MAX_VARIABLES, format!("it has more than {MAX_VARIABLES} variables"))?;
    let privates = updates.iter().map(|update| {
        let place = ir.place(update.contribution.operand(0));
        (place.base.is(Opcode::Alloca) && place.offset == 0).then_some(place.base)
    });
    let privates: Option<Vec<_>> = privates.collect();
    let privates =
        privates.ok_or("a variable is part of an array or a struct, or its address is taken")?;
    // Only the barrier that ends the region keeps a second round from the slots of the first.
    require(Loops::of(region).around(call.block()).is_none(), "it is inside a loop of its region")?;
    require(site.location.is_constant(), Reason::UNRECOGNIZED)?;

    let variables = updates.iter().zip(privates).map(|(update, private)| {
        let slots = update.old.ty().array(max_threads.div_ceil(warp_size).into()).undefined();
        let slots = ir.add_variable("reduction.slots", pass.address_spaces().shared, slots);
        Variable { update, private, slots }
    });
    let tree = Tree::new(ir, call, warp_size, variables.collect());
    tree.within_warp();
    ir.replace(call, tree.across_warps(site.location));
    Ok(())
}

struct Variable<'a, 'm> {
    update: &'a Update<'m>,
    private: Value<'m>,
    /// One for each warp.
    slots: Value<'m>,
}

/// Adds its code before `call`.
struct Tree<'a, 'm> {
    ir: Editor<'m>,
    call: Value<'m>,
    variables: Vec<Variable<'a, 'm>>,
    warp_size: u64,
    thread: Value<'m>,
    threads: Value<'m>,
}

impl<'a, 'm> Tree<'a, 'm> {
    fn new(
        ir: Editor<'m>,
        call: Value<'m>,
        warp_size: u32,
        variables: Vec<Variable<'a, 'm>>,
    ) -> Self {
        let [thread, threads] = ["omp_get_thread_num", "omp_get_num_threads"]
            .map(|name| ir.before(call).call(name, ir.int(32), &[]));
        Self { ir, call, variables, warp_size: warp_size.into(), thread, threads }
    }

    /// Leaves the warp's results in its first lane's variables.
    fn within_warp(&self) {
        let Self { ir, call, .. } = *self;
        let (mut builder, int) = (ir.before(call), ir.int(32));
        let bytes: u64 = self.variables.iter().map(|it| ir.size_of(it.update.old.ty())).sum();
        if bytes <= MAX_UNROLLED_BYTES {
            let distances = (0..self.warp_size.ilog2()).rev().map(|power| int.constant(1 << power));
            return distances.for_each(|distance| self.combine_with_lane_above(&builder, distance));
        }
        let (before, round) = (ir.split_before(call), ir.append_block(call.function()));
        ir.redirect(before, call.block(), round);
        builder.move_to_end(round);
        let distance = builder.phi(int);
        self.combine_with_lane_above(&builder, distance);
        let half = builder.binary(Opcode::LShr, distance, int.constant(1));
        builder.branch(builder.equal(half, int.constant(0)), call.block(), round);
        ir.add_incoming(distance, int.constant(self.warp_size / 2), before);
        ir.add_incoming(distance, half, round);
        ir.keep_rolled(round);
    }

    fn combine_with_lane_above(&self, builder: &Builder<'m>, distance: Value<'m>) {
        let (ir, short) = (self.ir, self.ir.int(16));
        let threads_from_here = builder.binary(Opcode::Sub, self.threads, self.thread);
        let exists = builder.below(distance, threads_from_here);
        for &Variable { update, private, .. } in &self.variables {
            let (ty, bits) = (update.old.ty(), ir.size_of(update.old.ty()) as u32 * 8);
            let value = builder.load(ty, private);
            let sent = builder.bitcast(value, ir.int(bits));
            let arguments = [sent, builder.resize(distance, short), short.constant(self.warp_size)];
            let shuffle = if bits == 32 { entry::SHUFFLE_32 } else { entry::SHUFFLE_64 };
            let other = builder.call(shuffle, sent.ty(), &arguments);
            let combined = update.apply(ir, builder, value, builder.bitcast(other, ty));
            builder.store(builder.select(exists, combined, value), private);
        }
    }

    /// Leaves the team's results in thread 0's variables, and returns 1 there and 0 elsewhere.
    fn across_warps(&self, location: Value<'m>) -> Value<'m> {
        let Self { ir, call, thread, threads, .. } = *self;
        let (mut builder, int) = (ir.before(call), ir.int(32));
        let [zero, one, warp_size] = [0, 1, self.warp_size].map(|it| int.constant(it));
        let is_first = builder.equal(thread, zero);
        let result = builder.resize(is_first, int);
        let before = ir.split_before(call);
        let [test, start, publish, meet, count, gather] =
            [(); 6].map(|()| ir.append_block(call.function()));
        ir.redirect(before, call.block(), test);

        builder.move_to_end(test);
        builder.branch(builder.below(warp_size, threads), start, call.block());

        builder.move_to_end(start);
        let lane = builder.binary(Opcode::URem, thread, warp_size);
        builder.branch(builder.equal(lane, zero), publish, meet);

        builder.move_to_end(publish);
        let warp = builder.binary(Opcode::UDiv, thread, warp_size);
        for &Variable { update, private, slots } in &self.variables {
            let ty = update.old.ty();
            builder.store(builder.load(ty, private), builder.element(ty, slots, warp));
        }
        builder.jump(meet);

        builder.move_to_end(meet);
        let team = builder.call(entry::GLOBAL_THREAD_NUM, int, &[location]);
        builder.call(entry::BARRIER, ir.void(), &[location, team]);
        builder.branch(is_first, count, call.block());

        builder.move_to_end(count);
        let last_thread = builder.binary(Opcode::Sub, threads, one);
        let last_warp = builder.binary(Opcode::UDiv, last_thread, warp_size);
        builder.jump(gather);

        builder.move_to_end(gather);
        let warp = builder.phi(int);
        for &Variable { update, private, slots } in &self.variables {
            let ty = update.old.ty();
            let other = builder.load(ty, builder.element(ty, slots, warp));
            builder.store(update.apply(ir, &builder, builder.load(ty, private), other), private);
        }
        let previous = builder.binary(Opcode::Sub, warp, one);
        builder.branch(builder.equal(previous, zero), call.block(), gather);
        ir.add_incoming(warp, last_warp, count);
        ir.add_incoming(warp, previous, gather);
        ir.keep_rolled(gather);
        result
    }
}
