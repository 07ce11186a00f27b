//! In an SPMD kernel every thread runs the code around the region, so each has its own copy of a
//! variable that OpenMP gives the team one of: one in a `private`, `firstprivate`, `lastprivate` or
//! `reduction` clause of `target` or `teams`. That is harmless while the region only reads it, or
//! reduces into it.
//!
//! Where the region may do more, the first thread's copy is put in memory that the team can read, and
//! every thread's region is given that one. Only that thread then copies a `lastprivate` variable out.

use abi::entry;
use llvm::ir::{Builder, Function, Opcode, Value};

use crate::{
    analysis::{Action, CallGraph, PointerUses, is_local_variable},
    openmp::{
        calls::{DistributeStaticInit, Parallel},
        combiner::combining_instructions,
        contexts::SequentialCode,
        locals::{self, is_first_thread},
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "team-variables",
    summary: "Give a team of an SPMD kernel one copy of each variable that its threads share and change.",
    without: "Each thread changes a copy of its own, so the other threads' changes are lost.",
    phase: Phase::AsCompiled,
    run,
};

/// Shared memory limits how many teams run at once, so a larger variable is left to the runtime.
const MAX_STATIC_BYTES: u64 = 1024;

struct Variable<'m> {
    value: Value<'m>,
    uses: PointerUses<'m>,
}

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    let sequential = SequentialCode::of(*ir, &CallGraph::of(*ir));
    let combining = combining_instructions(*ir);
    let functions = ir.definitions().into_iter().filter(|it| sequential.spmd.contains(it));
    let locals = functions.flat_map(Function::instructions).filter(|&it| is_local_variable(it));
    let variables = locals.map(|value| Variable {
        value,
        uses: PointerUses::of(*ir, value, &|it| combining.contains(&it)),
    });
    let mut variables =
        Vec::from_iter(variables.filter(|it| it.uses.in_regions().next().is_some()));

    // A region finds a changed variable through those that point to it, so these are the team's too.
    let changed = variables.iter().filter(|it| may_change(&it.uses));
    let shared =
        Vec::from_iter(changed.flat_map(|it| it.uses.holders.iter().copied().chain([it.value])));
    variables.retain(|it| shared.contains(&it.value));

    for parallel in
        Parallel::all(*ir).into_iter().filter(|it| sequential.spmd.contains(&it.call.function()))
    {
        let is_its = |capture: Value<'_>| capture.function() == parallel.call.function();
        let own = Vec::from_iter(
            variables
                .extract_if(.., |it| it.uses.all.iter().filter_map(|it| it.capture).any(is_its)),
        );
        if !own.is_empty() {
            pass.attempt(parallel.call, |pass| share(pass, parallel, &own));
        }
    }
}

fn may_change(uses: &PointerUses<'_>) -> bool {
    let does = |action| uses.in_regions().any(|it| it.action == action);
    [Action::Write, Action::Atomic, Action::Reduce].into_iter().any(does)
        || uses.any(Action::Escape)
        || does(Action::Excluded) && does(Action::Read)
}

fn share<'m>(
    pass: &Pass<'_, 'm>,
    parallel: Parallel<'m>,
    variables: &[Variable<'m>],
) -> Result<(), Reason> {
    let ir = pass.ir;
    let doubt = "the threads of a team change a variable of which each has its own copy; give it a \
                 fixed size and compile with `cc`, or map it";
    let sizes: Option<Vec<_>> = variables.iter().map(|it| locals::size_of(*ir, it.value)).collect();
    let sizes = sizes.ok_or(Reason::warning(doubt))?;
    require(
        variables.iter().all(|it| locals::flat_addresses(it.value).is_some()),
        Reason::warning(doubt),
    )?;

    let mut captures = Vec::new();
    for (variable, bytes) in variables.iter().zip(sizes) {
        for capture in variable.uses.all.iter().filter_map(|it| it.capture) {
            if !captures.contains(&capture) {
                captures.push(capture);
            }
        }
        move_first_copy(pass, variable, bytes);
    }
    // With `if(simd: …)` clang starts the region in two places.
    for start in Parallel::all_in(parallel.call.function()) {
        let list = ir.place(start.captures).base;
        let mut its = captures.clone();
        its.retain(|capture| ir.place(capture.operand(1)).base == list);
        broadcast(pass, start, &its);
    }
    let is_read = |it: Value<'m>| ir.place(it).base.accesses().iter().any(|it| it.is(Opcode::Load));
    let loops = DistributeStaticInit::all_in(parallel.call.function()).into_iter();
    for distribute in loops.filter(|it| is_read(it.last)) {
        let builder = ir.before(distribute.call.next().expect("a call does not end a block"));
        let (int, is_first) = (ir.int(32), is_first_thread(ir, distribute.call));
        let is_last = builder.select(is_first, builder.load(int, distribute.last), int.constant(0));
        builder.store(is_last, distribute.last);
    }
    Ok(())
}

/// Every thread still constructs and destroys a copy, so none needs to know whose is the team's.
fn move_first_copy<'m>(pass: &Pass<'_, 'm>, Variable { value, uses }: &Variable<'m>, bytes: u64) {
    let (ir, function) = (pass.ir, value.function());
    let alignment = locals::alignment_of(*value, bytes, uses);
    let own = locals::add_private(ir, function, bytes, alignment);
    let address = if bytes <= MAX_STATIC_BYTES {
        let teams = ir.add_variable(
            entry::TEAM_VARIABLE,
            pass.address_spaces().shared,
            ir.int(8).array(bytes).undefined(),
        );
        ir.set_alignment(teams, alignment);
        let start = locals::after_variables(function.entry());
        let (builder, is_first) = (ir.before(start), is_first_thread(ir, start));
        // Or every thread would load from both, and race with the first one's stores.
        builder.select(is_first, locals::disguise(ir, teams, start), own)
    } else {
        locals::allocate_for_first_thread(ir, own, bytes, alignment)
    };
    locals::replace_variable(ir, *value, address, uses);
}

/// Gives every thread the first one's values of these captures.
fn broadcast<'m>(pass: &Pass<'_, 'm>, parallel: Parallel<'m>, captures: &[Value<'m>]) {
    let (ir, pointer) = (pass.ir, pass.ir.pointer());
    let slots = ir.add_variable(
        "team.captures",
        pass.address_spaces().shared,
        pointer.array(captures.len() as u64).undefined(),
    );
    let slot = |builder: &Builder<'m>, index: usize| {
        builder.element(pointer, slots, ir.int(32).constant(index as u64))
    };
    let (_, then) = ir.if_then(is_first_thread(ir, parallel.call), parallel.call);
    let (sender, receiver) = (ir.before(then.terminator()), ir.before(parallel.call));
    locals::hide_accesses(ir, slots, parallel.call);
    // The region's own barriers keep the next round from the slots.
    receiver.call(entry::ALIGNED_BARRIER, ir.void(), &[parallel.location, parallel.thread]);
    for (index, capture) in captures.iter().enumerate() {
        let place = ir.place(capture.operand(1));
        let in_list = |builder: &Builder<'m>| {
            builder.element(ir.int(8), parallel.captures, ir.int(64).constant(place.offset as u64))
        };
        sender.store(sender.load(pointer, in_list(&sender)), slot(&sender, index));
        receiver.store(receiver.load(pointer, slot(&receiver, index)), in_list(&receiver));
    }
}
