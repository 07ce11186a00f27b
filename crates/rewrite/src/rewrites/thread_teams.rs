//! A `teams` kernel that starts no parallel region works on one thread of each team. That is how clang
//! compiles `teams distribute`, `teams distribute simd`, and `teams loop` around a call.
//!
//! If the program cannot tell, each hardware thread becomes a team of its own, with its own variables.
//! Neighbouring threads take neighbouring iterations, and a block combines its threads' reductions before it
//! takes part in that across teams. The kernel stays as it is if it:
//!
//! - has a `num_teams` clause, or a `dist_schedule` clause with a chunk size;
//! - calls a routine of OpenMP, or code that cannot be seen, or uses a team's memory;
//! - allocates, which a full GPU's threads would do hundreds of times as much;
//! - synchronizes with `flush` or an ordered atomic, on a GPU whose lanes run in lockstep;
//! - prints or updates atomically outside its loops, which is done once for each team.
//!
//! `dist_schedule(static)` leaves no trace in the code. So where a team keeps a value from one iteration to the
//! next, each thread gets one run of iterations, as that clause promises.
//!
//! `OMP_NUM_TEAMS` then limits the blocks. A loop that is right only with one team needs `num_teams(1)`.

use abi::{entry, environment::ExecutionMode};
use llvm::ir::{AtomicOrdering, Editor, Function, Opcode, Slot, Value};

use crate::{
    analysis::Loops,
    flang,
    openmp::{
        calls::{DistributeStaticInit, Parallel, TargetInit, TeamsReduce},
        carried::carries_values,
        kernel::{KernelEnvironment, STRIDES_OVER_GRID, drop_sequential_barriers, require_blind},
        numbers::{self, Number, renumber},
        reach::{Reach, is_listed, require_direct},
        static_loop::{Sharing, distribute_loops},
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "thread-teams",
    summary: "Make each thread a team of its own, in a `teams` kernel that has no parallel region.",
    without: "The kernel works on one thread of each team.",
    phase: Phase::Promoted,
    run,
};

/// What the kernel's own code may ask of the runtime.
const OWN_CALLS: [&str; 9] = [
    entry::BARRIER,
    entry::TargetInit::NAME,
    entry::TARGET_DEINIT,
    entry::GLOBAL_THREAD_NUM,
    entry::HARDWARE_NUM_THREADS,
    "__kmpc_distribute_static_init_",
    entry::DISTRIBUTE_STATIC_FINI,
    entry::REDUCTION_BUFFER,
    entry::TeamsReduce::NAME,
];
/// How the names of the functions that may use the heap start.
const ALLOCATORS: [&str; 7] =
    ["malloc", "calloc", "realloc", "aligned_alloc", "_Znw", "_Zna", "_FortranA"];
const DEFAULT_WARPS: u32 = 4;

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for kernel in ir.definitions().into_iter().filter(|it| it.is_kernel()) {
        let reach = Reach::of("it", kernel);
        let Some(init) = reach.calls.iter().find_map(|&it| TargetInit::of(it)) else { continue };
        let distributes = |&call: &Value<'_>| {
            DistributeStaticInit::of(call).is_some() || Number::own(call) == Some(Number::Team)
        };
        if reach.calls.iter().any(distributes)
            && !reach.calls.iter().any(|&it| Parallel::of(it).is_some())
        {
            pass.attempt(init.call, |pass| spread(pass, kernel, &reach));
        }
    }
}

fn spread<'m>(pass: &Pass<'_, 'm>, kernel: Function<'m>, reach: &Reach<'m>) -> Result<(), Reason> {
    let ir = pass.ir;
    require_direct(pass.target)?;
    let environment = KernelEnvironment::of(*ir, kernel);
    let environment = environment.filter(|_| !kernel.has_attribute(Slot::Whole, "optnone"));
    let environment = environment.filter(|_| {
        reach
            .functions
            .iter()
            .all(|&it| it == kernel || DistributeStaticInit::all_in(it).is_empty())
    });
    let environment =
        environment.ok_or("it is compiled at -O0, or its loop is in a function that it calls")?;
    // For `distribute simd` clang makes an SPMD kernel of one thread a team.
    let is_serial = environment.mode() == ExecutionMode::GENERIC || environment.max_threads() == 1;
    require(is_serial, Reason::UNRECOGNIZED)?;
    require_blind(pass.target, kernel, environment)?;
    reach.require_only(pass.target, |call, name| {
        name == entry::FLUSH
            || call.function() == kernel
                && (matches!(Number::own(call), Some(Number::Team | Number::Teams))
                    || is_listed(name, &OWN_CALLS))
    })?;
    reach.require_no_shared(*ir, pass.address_spaces().shared, |_| false)?;
    let mut names = reach.calls.iter().filter_map(|it| it.callee()).map(|it| it.name());
    let allocates = names.any(|name| ALLOCATORS.iter().any(|it| name.starts_with(it)));
    require(!allocates, "it may allocate memory, for which all threads together could lack room")?;
    require(!counts_teams(kernel), "each team prints or updates atomically outside its loop")?;
    let may_wait = reach.functions.iter().flat_map(|it| it.instructions()).any(acquires);
    let waiting = "its teams may wait for each other, which the lanes of this GPU cannot";
    require(!(may_wait && pass.target.arch.runs_in_lockstep()), waiting)?;
    let loops = distribute_loops(*ir, kernel).ok_or(Reason::UNRECOGNIZED)?;
    require(loops.iter().all(|it| it.sharing.is_some()), "the loop has a dist_schedule clause")?;

    let is_signed = !flang::is_fortran(kernel)
        && loops.iter().all(|it| it.is_signed() || it.ty().bits() == Some(64));
    // Loops of one length may rely on being shared out alike.
    let keeps = loops.iter().any(|it| carries_values(*ir, it));
    for each in &loops {
        let builder = ir.before(each.call);
        let team = numbers::team(ir, &builder).resized(&builder, each.ty());
        each.share(ir, team, each.sharing.filter(|_| keeps).unwrap_or(Sharing::Cyclic));
    }
    number_threads_as_teams(ir, kernel, environment, is_signed);
    for reduce in TeamsReduce::all_in(kernel) {
        let arguments = [reduce.bytes, reduce.list, reduce.shuffle_and_reduce];
        let call = ir.before(reduce.call).call(entry::BlockReduce::NAME, ir.void(), &arguments);
        ir.add_attribute(call, Slot::Whole, "convergent");
    }
    drop_sequential_barriers(ir, kernel);
    environment.make_spmd(ir, ExecutionMode::SPMD);
    if environment.max_threads() == 1 {
        environment.set_team_size(ir, kernel, DEFAULT_WARPS * pass.target.warp_size);
        ir.set_string_attribute(kernel, crate::launch::LIFTS_THREAD_LIMIT, "");
    }
    ir.set_string_attribute(kernel, STRIDES_OVER_GRID, "");
    Ok(())
}

/// Whether it could be part of a lock or a flag that the program has made of atomics.
fn acquires(instruction: Value<'_>) -> bool {
    use AtomicOrdering::{Acquire, AcquireRelease, SequentiallyConsistent};
    let is_ordered =
        || matches!(instruction.ordering(), Acquire | AcquireRelease | SequentiallyConsistent);
    match instruction.opcode() {
        Some(Opcode::Load) => instruction.is_volatile() || is_ordered(),
        Some(Opcode::AtomicRMW | Opcode::AtomicCmpXchg) => {
            is_ordered() && !instruction.users().is_empty()
        }
        Some(Opcode::Fence) => true,
        _ => instruction.is_call_to(entry::FLUSH),
    }
}

/// Whether the code outside the kernel's loops has an effect that adds up over the teams.
fn counts_teams(kernel: Function<'_>) -> bool {
    let adds_up = |it: Value<'_>| {
        let is_library = |it: Function<'_>| {
            it.is_declaration() && ["print", "put"].iter().any(|part| it.name().contains(part))
        };
        it.is(Opcode::AtomicRMW)
            || it.is(Opcode::AtomicCmpXchg)
            || it.callee().is_some_and(is_library)
    };
    let loops = Loops::of(kernel);
    let mut outside =
        kernel.instructions().into_iter().filter(|it| loops.around(it.block()).is_none());
    outside.any(|it| {
        let called =
            it.callee().filter(|it| !it.is_declaration()).map(|it| Reach::of("it", it).functions);
        adds_up(it) || called.into_iter().flatten().flat_map(Function::instructions).any(adds_up)
    })
}

fn number_threads_as_teams<'m>(
    ir: Editor<'m>,
    kernel: Function<'m>,
    environment: KernelEnvironment<'m>,
    is_signed: bool,
) {
    for question in kernel.instructions() {
        let Some(number) = Number::own(question) else { continue };
        renumber(ir, question, |builder, ty| {
            let (team, thread) =
                (numbers::team(ir, builder), numbers::thread_of_block(ir, builder));
            let all =
                team.nested(builder, thread, ty, ir.int(64), environment.grid_size(is_signed));
            if number == Number::Team { all.number } else { all.count }
        });
    }
}
