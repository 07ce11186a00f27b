//! The lanes of an AMD wave run in lockstep, so one that holds a lock cannot release it while others
//! wait. The code from `omp_set_lock` to the matching `omp_unset_lock` becomes the body of this loop:
//!
//! ```text
//! waiting = ballot(true)
//! do { if (lane == lowest(waiting)) region;  wave_barrier();  waiting &= waiting - 1 } while (waiting)
//! ```
//!
//! The exit test is the same in all lanes, so no optimization can move the region out of the loop.
//! This covers nestable, nested and hand-over-hand locks, several ways out, wrapper functions and C++
//! guards, and flang's `critical`.
//!
//! A region is left alone if the number of locks held depends on the path through it, or if it holds a
//! barrier, another construct that may wait, `omp_test_lock`, or an indirect or recursive call. If lanes
//! of one wave then contend for the lock, the runtime traps with a message.

use std::collections::{HashMap, HashSet};

use abi::entry::ACTIVE_LANES;
use llvm::ir::{Block, Editor, Opcode, Slot, Type, Value};
use targets::Family;

use crate::{
    openmp::{
        calls::calls_in,
        lock_regions::{Effects, Region, acquires},
    },
    pass::{Pass, Phase, Rewrite},
    remark::Reason,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "lock-turns",
    summary: "On AMDGPU, have the lanes of a wave hold a lock one after another.",
    without: "Lanes in lockstep cannot wait for each other, so a contended `omp_set_lock` traps.",
    phase: Phase::Optimized,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    if !pass.target.arch.runs_in_lockstep() {
        return;
    }
    let mut effects = Effects::default();
    let mut found = Vec::new();
    for function in pass.ir.definitions() {
        // Clang's `critical` already takes turns, and starts by asking for the active lanes.
        let has_clang_critical = || !calls_in(function, ACTIVE_LANES).is_empty();
        for call in function.instructions() {
            let Some(callee) = call.callee() else { continue };
            if callee.is_declaration() && !acquires(&callee.name())
                || callee.name().starts_with("__kmpc_critical") && has_clang_critical()
                || !effects.of_function(callee).is_ok_and(|taken| taken > 0)
            {
                continue;
            }
            let region = effects.region(call);
            // The region of a function that returns with its lock starts where it is called.
            if region.is_ok() || !effects.of_function(function).is_ok_and(|taken| taken > 0) {
                found.push((call, region));
            }
        }
    }
    // Only one lane at a time runs a region, so the locks inside it need no loop of their own.
    let regions = found.iter().filter_map(|(_, region)| region.as_ref().ok());
    let nested: HashSet<_> = regions.flat_map(|it| it.calls.iter().copied()).collect();
    for (acquire, region) in found.into_iter().filter(|(call, _)| !nested.contains(call)) {
        pass.attempt(acquire, |pass| match pass.target.arch.family {
            Family::Amdgpu => region.map(|region| take_turns(pass.ir, &region)),
            Family::Nvptx => Err(Reason::from("it is only written for AMD's waves")),
        });
    }
}

fn take_turns<'m>(ir: Editor<'m>, region: &Region<'m>) {
    let function = region.acquire.function();
    let before = ir.split_before(region.acquire);
    let following = |release: &Value<'m>| release.next().expect("a call does not end a block");
    let lasts: Vec<_> = region.releases.iter().map(|it| ir.split_before(following(it))).collect();
    let exits: Vec<_> = lasts.iter().map(|last| last.successors()[0]).collect();
    let first = region.acquire.block();
    let allocate = |ty| ir.at_start(function).alloca(ty);
    spill_results(ir, &blocks_until(first, &lasts), allocate);

    let (int, mask) = (ir.int(32), ir.int(64));
    let [header, latch, after] = [(); 3].map(|()| ir.append_block(function));
    let exit_taken = allocate(int);
    for (index, (&last, &exit)) in lasts.iter().zip(&exits).enumerate() {
        ir.before(last.terminator()).store(int.constant(index as u64), exit_taken);
        ir.redirect(last, exit, latch);
    }

    let mut builder = ir.before(before.terminator());
    let (all, yes) = (int.constant(u32::MAX.into()), ir.int(1).constant(1));
    let active = builder.call("llvm.amdgcn.ballot.i64", mask, &[yes]);
    let lane = builder.call("llvm.amdgcn.mbcnt.lo", int, &[all, int.constant(0)]);
    let lane = builder.resize(builder.call("llvm.amdgcn.mbcnt.hi", int, &[all, lane]), mask);
    ir.redirect(before, first, header);

    builder.move_to_end(header);
    let waiting = builder.phi(mask);
    let turn = builder.call("llvm.cttz.i64", mask, &[waiting, yes]);
    builder.branch(builder.equal(lane, turn), first, latch);

    builder.move_to_end(latch);
    builder.call("llvm.amdgcn.wave.barrier", ir.void(), &[]);
    let without_lowest = builder.binary(Opcode::Sub, waiting, mask.constant(1));
    let rest = builder.binary(Opcode::And, waiting, without_lowest);
    builder.branch(builder.equal(rest, mask.constant(0)), after, header);
    ir.add_incoming(waiting, active, before);
    ir.add_incoming(waiting, rest, latch);

    builder.move_to_end(after);
    builder.switch(builder.load(int, exit_taken), &exits);
    ir.add_attribute(*function, Slot::Whole, "convergent");
}

/// The blocks on the way from `first` to one of `lasts`, both included.
fn blocks_until<'m>(first: Block<'m>, lasts: &[Block<'m>]) -> Vec<Block<'m>> {
    let (mut blocks, mut seen, mut done) = (vec![first], HashSet::from([first]), 0);
    while let Some(&block) = blocks.get(done) {
        if !lasts.contains(&block) {
            blocks.extend(block.successors().into_iter().filter(|&next| seen.insert(next)));
        }
        done += 1;
    }
    blocks
}

/// Passes the values that are made in `blocks` and used after them through local variables,
/// since those blocks will no longer dominate what follows.
fn spill_results<'m>(
    ir: Editor<'m>,
    blocks: &[Block<'m>],
    allocate: impl Fn(Type<'m>) -> Value<'m>,
) {
    let inside: HashSet<_> = blocks.iter().copied().collect();
    for value in blocks.iter().flat_map(|block| block.instructions()) {
        let mut outside = value.users();
        outside.retain(|user| !inside.contains(&user.block()));
        if outside.is_empty() {
            continue;
        }
        let slot = allocate(value.ty());
        ir.before(value.block().terminator()).store(value, slot);
        // One load for each place, since a phi that lists a block twice needs one value for it.
        let mut reloads = HashMap::new();
        for user in outside {
            let index = user.operands().iter().position(|&it| it == value).expect("it is a user");
            let reader = match user.is(Opcode::Phi) {
                true => user.incoming_blocks()[index].terminator(),
                false => user,
            };
            let reload = || ir.before(reader).load(value.ty(), slot);
            ir.set_operand(user, index, *reloads.entry(reader).or_insert_with(reload));
        }
    }
}
