//! A kernel with code around its parallel regions is a generic one: a main thread runs that code, and hands
//! each region to the others. OpenMPOpt makes many SPMD, but keeps every variable that a region uses in shared
//! memory, with a barrier after each store. This covers a reduction for each row, and `teams` written apart from
//! `distribute parallel for`.
//!
//! Every thread now runs the sequential part:
//!
//! - Each has a copy of a variable that the regions only read.
//! - So it has of one that they only reduce into, if the result merely goes on to be stored or reduced again.
//! - Any other variable is in shared memory.
//! - The first thread makes the stores to shared and global memory. A barrier stands only between accesses that
//!   could otherwise overtake each other.
//!
//! That code may call functions that only read. With any other call, or an atomic read, the kernel is left to
//! OpenMPOpt. Where the program cannot tell, teams take the iterations of `distribute` in turn, which needs no division.

use std::collections::{HashMap, HashSet};

use abi::{
    entry::{self, direct},
    environment::ExecutionMode,
};
use llvm::ir::{Editor, Function, Opcode, Slot, Value};

use crate::{
    openmp::{
        calls::{Parallel, TeamsReduce},
        carried::carries_values,
        combiner::combining_region,
        kernel::{
            FREE_SCHEDULE, KernelEnvironment, REPLICATED, drop_sequential_barriers, kernels,
            require_blind,
        },
        locals,
        numbers::{self, Number, call_direct},
        reach::require_direct,
        replication::{
            barriers,
            effects::{Effect, effect},
            variables::{Variable, classify},
        },
        static_loop::{Sharing, distribute_loops},
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "spmd-teams",
    summary: "Have every thread of a team run the code around its parallel regions.",
    without: "The variables that a region uses are in shared memory, and each store to one costs a barrier.",
    phase: Phase::Promoted,
    run,
};

/// Every GPU has this much for a team, with room to spare for the runtime.
const MAX_SHARED_BYTES: u64 = 32 << 10;

fn run(pass: &mut Pass<'_, '_>) {
    for (kernel, init, environment) in kernels(*pass.ir) {
        let is_optimized = !kernel.has_attribute(Slot::Whole, "optnone");
        if environment.mode() == ExecutionMode::GENERIC
            && is_optimized
            && !Parallel::all_in(kernel).is_empty()
        {
            pass.attempt(init.call, |pass| replicate(pass, kernel, environment));
        }
    }
}

fn replicate<'m>(
    pass: &Pass<'_, 'm>,
    kernel: Function<'m>,
    environment: KernelEnvironment<'m>,
) -> Result<(), Reason> {
    let ir = pass.ir;
    require_direct(pass.target)?;
    let mut first_only = HashSet::new();
    for reduce in TeamsReduce::all_in(kernel) {
        let (_, blocks) = combining_region(reduce.call).ok_or(Reason::UNRECOGNIZED)?;
        first_only.extend(blocks.into_iter().flat_map(|block| block.instructions()));
    }
    let variables = classify(*ir, kernel, &first_only);
    let sizes = sizes(ir, &variables)?;
    let mut effects = HashMap::new();
    for instruction in kernel.instructions().into_iter().filter(|it| !first_only.contains(it)) {
        effects.extend(effect(instruction, &variables)?.map(|effect| (instruction, effect)));
    }

    let loops = distribute_loops(*ir, kernel).unwrap_or_default();
    let is_blind = require_blind(pass.target, kernel, environment).is_ok();
    let in_blocks = loops.iter().filter(|it| it.sharing == Some(Sharing::Blocks));
    let (combined, mut by_teams): (Vec<_>, Vec<_>) =
        in_blocks.partition(|it| it.combined_region(*ir).is_some());
    // Loops of one length may rely on being shared out alike.
    if !is_blind || !combined.is_empty() || by_teams.iter().any(|it| carries_values(*ir, it)) {
        by_teams.clear();
    }
    let is_free = is_blind && variables.iter().all(|it| !it.is_shared);
    // A team has one block of a combined loop, and gives it to the region at once.
    let unused = Vec::from_iter(combined.iter().flat_map(|it| it.back_edges()));
    let meetings = barriers::needed(kernel, &effects, |from, to| unused.contains(&(from, to)));
    let regions = Parallel::all_in(kernel);
    let is_one_loop = is_free && combined.len() == 1 && regions.len() == 1 && loops.len() == 1;

    for each in by_teams {
        let builder = ir.before(each.call);
        each.share(
            ir,
            numbers::team(ir, &builder).resized(&builder, each.ty()),
            Sharing::CyclicByBlock,
        );
    }
    combined.iter().filter(|_| is_free).for_each(|it| ir.mark(it.call, FREE_SCHEDULE));
    for instruction in meetings {
        call_direct(ir, &ir.before(instruction), direct::BARRIER, &[]);
    }
    for write in
        kernel.instructions().into_iter().filter(|it| effects.get(it) == Some(&Effect::Write))
    {
        leave_to_first_thread(ir, write);
    }
    variables.iter().zip(sizes).for_each(|(variable, bytes)| place(pass, variable, bytes));
    drop_sequential_barriers(ir, kernel);
    regions.into_iter().for_each(|parallel| drop_wrapper(ir, parallel));
    environment
        .make_spmd(ir, if is_one_loop { ExecutionMode::SPMD } else { ExecutionMode::GENERIC_SPMD });
    ir.set_string_attribute(kernel, REPLICATED, "");
    Ok(())
}

/// The size of each variable that has to move.
fn sizes<'m>(ir: Editor<'m>, variables: &[Variable<'m>]) -> Result<Vec<Option<u64>>, Reason> {
    let (mut sizes, mut shared_bytes) = (Vec::new(), 0u64);
    for Variable { value, is_shared, .. } in variables {
        let bytes = locals::size_of(*ir, *value).ok_or("a local array has a variable length")?;
        let moves = *is_shared || !value.is(Opcode::Alloca);
        require(!moves || locals::flat_addresses(*value).is_some(), Reason::UNRECOGNIZED)?;
        shared_bytes = shared_bytes.saturating_add(if *is_shared { bytes } else { 0 });
        sizes.push(moves.then_some(bytes));
    }
    let too_much = format!(
        "the variables that its threads share take more than {} KiB",
        MAX_SHARED_BYTES >> 10
    );
    require(shared_bytes <= MAX_SHARED_BYTES, too_much).map(|()| sizes)
}

fn leave_to_first_thread<'m>(ir: Editor<'m>, write: Value<'m>) {
    let builder = ir.before(write);
    let is_first = builder.equal(Number::Thread.of_block(ir, &builder), ir.int(32).zero());
    ir.before(ir.if_then(is_first, write).1.terminator()).take(write);
}

fn place<'m>(
    pass: &Pass<'_, 'm>,
    Variable { value, uses, is_shared }: &Variable<'m>,
    bytes: Option<u64>,
) {
    let (ir, kernel, Some(bytes)) = (pass.ir, value.function(), bytes) else { return };
    let alignment = locals::alignment_of(*value, bytes, uses);
    let address = if *is_shared {
        let shared = ir.add_variable(
            abi::entry::TEAM_VARIABLE,
            pass.address_spaces().shared,
            ir.int(8).array(bytes).undefined(),
        );
        ir.set_alignment(shared, alignment);
        let start = locals::start_of_code(kernel);
        locals::hide_accesses(ir, shared, start);
        ir.before(start).flatten(shared)
    } else {
        locals::add_private(ir, kernel, bytes, alignment)
    };
    locals::replace_variable(ir, *value, address, uses);
}

/// No worker will call it, so the runtime is the region's only caller.
fn drop_wrapper<'m>(ir: Editor<'m>, parallel: Parallel<'m>) {
    ir.set_operand(parallel.call, entry::Parallel::POSITIONS.wrapper, parallel.wrapper.ty().zero());
    let wrapper =
        parallel.wrapper.as_function().filter(|it| it.is_local() && it.users().is_empty());
    let instructions = wrapper.into_iter().flat_map(Function::instructions);
    instructions.filter(|it| it.called() == Some(parallel.region)).for_each(|call| ir.erase(call));
}
