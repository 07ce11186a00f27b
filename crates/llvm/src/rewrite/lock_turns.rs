//! Letting the lanes of an AMD wave hold a lock one after another.
//!
//! A wave runs in lockstep: the lane that wins a lock cannot go on to release it while the others
//! spin. So each region from taking a lock to releasing it becomes the body of this loop:
//!
//! ```text
//! waiting = ballot(true)
//! do { if (lane == lowest(waiting)) region;  wave_barrier();  waiting &= waiting - 1 } while (waiting)
//! ```
//!
//! The exit test is the same in all lanes, so no optimization can move the region out of the loop.

use std::collections::{HashMap, HashSet};

use super::{
    abi::calls_in,
    lock_regions::{Effects, Region, acquires},
};
use crate::edit::{Block, Builder, Ir, Opcode, Type, Value};

pub fn run(ir: Ir<'_>) -> Vec<Value<'_>> {
    let mut effects = Effects::default();
    let mut regions = Vec::new();
    for function in ir.functions() {
        // Clang's `critical` already takes turns, and starts by asking for the active lanes.
        let has_clang_critical =
            || !calls_in(function, "__kmpc_warp_active_thread_mask").is_empty();
        for call in function.instructions() {
            let Some(callee) = call.callee() else { continue };
            if callee.is_declaration() && !acquires(&callee.name())
                || callee.name().starts_with("__kmpc_critical") && has_clang_critical()
            {
                continue;
            }
            if effects.of_instruction(call) > Some(0) {
                regions.extend(effects.region(call));
            }
        }
    }
    // Only one lane at a time runs a region, so the locks inside it need no loop of their own.
    let nested: HashSet<_> = regions.iter().flat_map(|it| it.calls.iter().copied()).collect();
    regions.retain(|region| !nested.contains(&region.acquire));
    regions.iter().map(|region| take_turns(ir, region)).collect()
}

fn take_turns<'m>(ir: Ir<'m>, region: &Region<'m>) -> Value<'m> {
    let function = region.acquire.function();
    let before = ir.split_before(region.acquire);
    let following = |release: &Value<'m>| release.next().expect("a call does not end a block");
    let lasts: Vec<_> = region.releases.iter().map(|it| ir.split_before(following(it))).collect();
    let exits: Vec<_> = lasts.iter().map(|last| last.successors()[0]).collect();
    let first = region.acquire.block();
    let allocate = |ty| Builder::before(ir, function.blocks()[0].first()).alloca(ty);
    spill_results(ir, &blocks_until(first, &lasts), allocate);

    let (int, mask) = (ir.int(32), ir.int(64));
    let [header, latch, after] = [(); 3].map(|()| ir.append_block(function));
    let exit_taken = allocate(int);
    for (index, (&last, &exit)) in lasts.iter().zip(&exits).enumerate() {
        Builder::before(ir, last.terminator()).store(int.constant(index as u64), exit_taken);
        last.redirect(exit, latch);
    }

    let builder = Builder::before(ir, before.terminator());
    let (all, yes) = (int.constant(u32::MAX.into()), ir.int(1).constant(1));
    let active = builder.call("llvm.amdgcn.ballot.i64", mask, &[yes]);
    let lane = builder.call("llvm.amdgcn.mbcnt.lo", int, &[all, int.constant(0)]);
    let lane = builder.resize(builder.call("llvm.amdgcn.mbcnt.hi", int, &[all, lane]), mask);
    before.redirect(first, header);

    builder.move_to_end(header);
    let waiting = builder.phi(mask);
    let turn = builder.call("llvm.cttz.i64", mask, &[waiting, yes]);
    builder.branch(builder.equal(lane, turn), first, latch);

    builder.move_to_end(latch);
    builder.call("llvm.amdgcn.wave.barrier", ir.void(), &[]);
    let without_lowest = builder.binary(Opcode::LLVMSub, waiting, mask.constant(1));
    let rest = builder.binary(Opcode::LLVMAnd, waiting, without_lowest);
    builder.branch(builder.equal(rest, mask.constant(0)), after, header);
    waiting.add_incoming(active, before);
    waiting.add_incoming(rest, latch);

    builder.move_to_end(after);
    builder.switch(builder.load(int, exit_taken), &exits);
    function.add_attribute("convergent");
    function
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
fn spill_results<'m>(ir: Ir<'m>, blocks: &[Block<'m>], allocate: impl Fn(Type<'m>) -> Value<'m>) {
    let inside: HashSet<_> = blocks.iter().copied().collect();
    for value in blocks.iter().flat_map(|block| block.instructions()) {
        let mut outside = value.users();
        outside.retain(|user| !inside.contains(&user.block()));
        if outside.is_empty() {
            continue;
        }
        let slot = allocate(value.ty());
        Builder::before(ir, value.block().terminator()).store(value, slot);
        // One load for each place, since a phi that lists a block twice needs one value for it.
        let mut reloads = HashMap::new();
        for user in outside {
            let index = user.operands().iter().position(|&it| it == value).expect("it is a user");
            let reader = match user.has_opcode(Opcode::LLVMPHI) {
                true => user.incoming_block(index).terminator(),
                false => user,
            };
            let reload = || Builder::before(ir, reader).load(value.ty(), slot);
            user.set_operand(index, *reloads.entry(reader).or_insert_with(reload));
        }
    }
}
