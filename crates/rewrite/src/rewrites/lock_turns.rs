//! The lanes of a warp run in lockstep on AMD's GPUs and before sm_70, so one that holds a lock cannot
//! release it while others wait. The code from `omp_set_lock` or `omp_test_lock` to the release of the
//! thread's last lock becomes the body of this loop:
//!
//! ```text
//! waiting = ballot(true)
//! do { if (lane == lowest(waiting)) region;  wave_barrier();  waiting &= waiting - 1 } while (waiting)
//! ```
//!
//! The exit test is the same in all lanes, so no optimization can move the region out of the loop.
//! This covers nestable, nested and hand-over-hand locks, several ways in and out, wrapper functions
//! and C++ guards, recursion, calls through pointers, and flang's `critical`.
//!
//! Code that can also run without the lock is copied. Where the number of locks held depends on the
//! path, each lane counts them; if that happens in a function that the region calls, the counts take
//! 2 KiB of shared memory.
//!
//! A lane's turn has to end before a barrier, a worksharing loop or a shuffle, which need the other
//! lanes. If it still holds a lock there, the link warns, and lanes of one warp that contend for that
//! lock trap with a message.

use std::collections::{BTreeMap, HashMap};

use llvm::ir::{Block, Builder, Editor, Function, IntPredicate, Linkage, Opcode, Slot, Value};
use targets::Family;

use crate::{
    blocks,
    openmp::{
        lock_count::Counter,
        lock_effects::{Count, Effects},
        lock_regions::{Pieces, Region, Set},
    },
    pass::{Pass, Phase, Rewrite},
    remark::Reason,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "lock-turns",
    summary: "Where lanes run in lockstep, have those of a warp hold a lock one after another.",
    without: "Lanes in lockstep cannot wait for each other, so a contended `omp_set_lock` traps.",
    phase: Phase::Optimized,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let (ir, arch) = (pass.ir, pass.target.arch);
    let Some(effects) = arch.runs_in_lockstep().then(|| Effects::of(*ir)).flatten() else { return };
    let mut counter = Counter::new(ir, &effects, pass.address_spaces().shared);
    for &function in &effects.locking {
        let pieces = Pieces::of(function, &effects);
        let (mut regions, outside) = pieces.regions();
        for region in &regions {
            let start = &pieces.0[region.start];
            if !region.body.is_empty() {
                pass.attempt(start.first, |_| Ok(()));
            }
            if let Some(obstacle) = &region.obstacle {
                pass.attempt(start.first, |_| Err(stops_short(obstacle)));
            } else if region.body.is_empty()
                && start.change.least > 0
                // The region of a function that returns with its lock starts where it is called.
                && effects.callers_of(function).is_empty()
            {
                pass.attempt(start.first, |_| Err("its function does not release the lock".into()));
            }
        }
        regions.retain(|region| !region.body.is_empty());
        if !regions.is_empty() {
            take_turns(ir, arch.family, &pieces, (&regions, &outside), &mut counter);
            ir.add_attribute(*function, Slot::Whole, "convergent");
        }
    }
    counter.finish();
}

fn stops_short(obstacle: &str) -> Reason {
    Reason::warning(format!(
        "the locked code {obstacle}, so threads of one warp that set the same lock will trap; \
         release the lock before that, or set it in only one thread of each warp"
    ))
}

/// The block of each piece of a region, and its first instruction.
type Body<'m> = BTreeMap<usize, (Block<'m>, Value<'m>)>;

fn take_turns<'m>(
    ir: Editor<'m>,
    family: Family,
    pieces: &Pieces<'m>,
    (regions, outside): (&[Region], &Set),
    counter: &mut Counter<'_, 'm>,
) {
    let function = pieces.0[0].first.function();
    let in_entry = pieces.0.iter().take_while(|it| it.first.block() == function.entry()).count();
    for piece in pieces.0.iter().filter(|it| it.first != it.first.block().first()) {
        ir.split_before(piece.first);
    }
    let originals = Vec::from_iter(pieces.0.iter().map(|piece| piece.first.block()));
    let entry = blocks::separate_entry(ir, &originals[..in_entry], function);
    let in_regions = Set::from_iter(regions.iter().flat_map(|it| &it.body).copied());
    blocks::isolate(ir, &Vec::from_iter(in_regions.iter().map(|&at| originals[at])));

    let mut taken = outside.clone();
    let mut own_block = |at: usize| {
        let (block, first) = (originals[at], pieces.0[at].first);
        if taken.insert(at) {
            return (at, (block, first));
        }
        let (copy, copies) = blocks::copy(ir, block);
        (at, (copy, copies.get(&first).copied().unwrap_or(copy.first())))
    };
    let bodies: Vec<Body<'m>> =
        regions.iter().map(|it| it.body.iter().map(|&at| own_block(at)).collect()).collect();

    // Outside a turn, a region is entered through its loop.
    let mut entrances = originals.clone();
    for region in regions {
        entrances[region.start] = ir.append_block(function);
        let mut sources = Vec::from_iter(outside.iter().map(|&at| originals[at]));
        sources.push(entry);
        for source in sources {
            ir.redirect(source, originals[region.start], entrances[region.start]);
        }
    }
    for (region, body) in regions.iter().zip(&bodies) {
        let turn = Turn { ir, function, pieces, region, body };
        turn.build(family, &originals, &entrances, counter);
    }
}

struct Turn<'a, 'm> {
    ir: Editor<'m>,
    function: Function<'m>,
    pieces: &'a Pieces<'m>,
    region: &'a Region,
    body: &'a Body<'m>,
}

impl<'m> Turn<'_, 'm> {
    fn build(
        &self,
        family: Family,
        originals: &[Block<'m>],
        entrances: &[Block<'m>],
        counter: &mut Counter<'_, 'm>,
    ) {
        let Self { ir, function, pieces, region, body } = *self;
        let (int, exits) = (ir.int(32), pieces.exits(region));
        let [header, latch, after] = [(); 3].map(|()| ir.append_block(function));
        let exit_taken = ir.at_start(function).alloca(int);
        let mut ways_out = HashMap::new();
        for (&exit, index) in exits.iter().zip(0..) {
            let builder = ir.at_end(*ways_out.entry(exit).or_insert(ir.append_block(function)));
            builder.store(int.constant(index), exit_taken);
            builder.jump(latch);
        }
        let gate = entrances[region.start];
        let held = (!region.possible_ends.is_empty()).then(|| {
            let held = ir.at_start(function).alloca(counter.ty());
            ir.at_end(gate).store(counter.ty().zero(), held);
            held
        });

        for (at, &(block, first)) in body {
            let piece = &pieces.0[*at];
            if let Some(held) = held.filter(|_| piece.change != Count::ZERO) {
                counter.count(first, piece.change, held);
            }
            for next in &piece.successors {
                let inside = body.get(next).filter(|_| !region.ends.contains(at));
                let target = match (inside, held.filter(|_| region.possible_ends.contains(at))) {
                    (None, _) => ways_out[next],
                    (Some(&(inside, _)), None) => inside,
                    (Some(&(inside, _)), Some(held)) => {
                        let (test, ty) = (ir.append_block(function), counter.ty());
                        let builder = ir.at_end(test);
                        let goes_on =
                            builder.compare(IntPredicate::SGT, builder.load(ty, held), ty.zero());
                        builder.branch(goes_on, inside, ways_out[next]);
                        test
                    }
                };
                ir.redirect(block, originals[*next], target);
            }
            if block.terminator().is(Opcode::Unreachable) {
                keep_in_loop(ir, block, latch);
            }
        }

        let mut builder = ir.at_end(gate);
        let (active, lane) = lanes(ir, &builder, family);
        builder.jump(header);

        builder.move_to_end(header);
        let (mask, waiting) = (active.ty(), builder.phi(active.ty()));
        let lowest = format!("llvm.cttz.{mask}");
        let turn = builder.call(&lowest, mask, &[waiting, ir.int(1).constant(1)]);
        builder.branch(builder.equal(lane, turn), body[&region.start].0, latch);

        builder.move_to_end(latch);
        match family {
            Family::Amdgpu => builder.call("llvm.amdgcn.wave.barrier", ir.void(), &[]),
            Family::Nvptx => builder.call("llvm.nvvm.bar.warp.sync", ir.void(), &[active]),
        };
        let without_lowest = builder.binary(Opcode::Sub, waiting, mask.constant(1));
        let rest = builder.binary(Opcode::And, waiting, without_lowest);
        builder.branch(builder.equal(rest, mask.constant(0)), after, header);
        ir.add_incoming(waiting, active, gate);
        ir.add_incoming(waiting, rest, latch);

        builder.move_to_end(after);
        let exits = Vec::from_iter(exits.iter().map(|&exit| entrances[exit]));
        builder.switch(builder.load(int, exit_taken), &exits);
    }
}

/// The mask of the active lanes, and this lane's number in the same type.
fn lanes<'m>(ir: Editor<'m>, builder: &Builder<'m>, family: Family) -> (Value<'m>, Value<'m>) {
    let int = ir.int(32);
    match family {
        Family::Amdgpu => {
            let (all, yes) = (int.constant(u32::MAX.into()), ir.int(1).constant(1));
            let active = builder.call("llvm.amdgcn.ballot.i64", ir.int(64), &[yes]);
            let low = builder.call("llvm.amdgcn.mbcnt.lo", int, &[all, int.constant(0)]);
            let lane = builder.call("llvm.amdgcn.mbcnt.hi", int, &[all, low]);
            (active, builder.resize(lane, active.ty()))
        }
        Family::Nvptx => (
            builder.call("llvm.nvvm.activemask", int, &[]),
            builder.call("llvm.nvvm.read.ptx.sreg.laneid", int, &[]),
        ),
    }
}

/// A block that ends in a failed `assert` or the like is outside the loop, and may run only after
/// it: the next lane would then find the lock taken. So the optimizer must think that it goes on.
fn keep_in_loop<'m>(ir: Editor<'m>, block: Block<'m>, latch: Block<'m>) {
    let [.., call, end] = block.instructions()[..] else { return };
    if !call.is(Opcode::Call) {
        return;
    }
    let variables = call.operands().into_iter().enumerate();
    let variables = variables.filter(|(_, it)| it.is_instruction() || it.is_argument());
    let (positions, arguments): (Vec<_>, Vec<_>) = variables.unzip();
    let types = Vec::from_iter(arguments.iter().map(|it| it.ty()));
    let stop = ir.add_function("stop_holding_lock", ir.void().function(&types));
    ir.set_linkage(*stop, Linkage::Internal);
    for attribute in ["convergent", "noinline", "nounwind", "optnone"] {
        ir.add_attribute(*stop, Slot::Whole, attribute);
    }
    for key in ["target-cpu", "target-features"] {
        let value = block.function().string_attribute(key);
        value.into_iter().for_each(|value| ir.set_string_attribute(stop, key, &value));
    }
    ir.before(call).call(&stop.name(), ir.void(), &arguments);
    ir.before(end).jump(latch);
    let inside = ir.at_end(ir.append_block(stop));
    for moved in [call, end] {
        inside.take(moved);
        ir.remove_metadata(moved, "dbg");
    }
    for (position, parameter) in positions.into_iter().zip(stop.parameters()) {
        ir.set_operand(call, position, parameter);
    }
}
