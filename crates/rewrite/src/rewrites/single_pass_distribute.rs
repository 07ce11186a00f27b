//! For `teams distribute parallel for`, clang 22 deals the teams chunks of one iteration a thread,
//! and runs the whole parallel region, reduction included, for each chunk:
//!
//! ```text
//! distribute_static_init(&last, &lower, &upper, &stride, chunk)
//! for (; lower < count; lower += stride, upper += stride)
//!   parallel { for_static_init(&last, &first, &upper, &step)
//!              for (i = first; i <= upper; i += step) body;  reduce }
//! ```
//!
//! If the loop has no `dist_schedule` clause, each team now enters the region once, and its threads
//! step by the size of the grid. A loop with a reduction and a `schedule` or `lastprivate` clause gets
//! one chunk a team instead. A loop with no reduction is left alone if its body calls the runtime for
//! more than thread numbers.
//!
//! An explicit `dist_schedule` is always honoured. Without one, clang asks the hardware for the chunk
//! size, which no clause can spell: that call is the proof. OpenMPOpt folds the call to a constant,
//! so only objects that `cc` compiled are rewritten.

use abi::{entry, environment::ExecutionMode, schedule::Schedule};
use llvm::ir::{Editor, Function, Ir, Opcode, Value};

use crate::{
    analysis::{CallGraph, without_resizing},
    openmp::{
        calls::{
            DistributeStaticInit, ForStaticInit, Parallel, ParallelReduce, calls_in,
            require_only_calls,
        },
        kernel::{KernelEnvironment, RUNS_ONCE},
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "single-pass-distribute",
    summary: "Enter the parallel region of a combined loop with no `dist_schedule` once in each team.",
    without: "Each team enters the region, and runs its reduction, once for every chunk.",
    phase: Phase::Optimized,
    run,
};

/// Any further teams get no iterations, so that the size of the grid fits in 31 bits.
const MAX_WORKING_TEAMS: u64 = 1 << 20;
const LOOP_ENTRY_POINTS: [&str; 3] =
    ["__kmpc_for_static_", "omp_get_thread_num", "omp_get_num_threads"];

fn run(pass: &mut Pass<'_, '_>) {
    let graph = CallGraph::of(*pass.ir);
    for outer in DistributeStaticInit::all(*pass.ir) {
        pass.attempt(outer.call, |pass| single_pass(pass.ir, &graph, outer));
    }
}

fn single_pass<'m>(
    ir: Editor<'m>,
    graph: &CallGraph<'m>,
    outer: DistributeStaticInit<'m>,
) -> Result<(), Reason> {
    let teams = outer.call.function();
    require(
        DistributeStaticInit::only_in(teams).is_some(),
        "the region has several `distribute` loops",
    )?;
    require(!Parallel::all_in(teams).is_empty(), "the loop is not combined with `parallel for`")?;
    require_default_schedule(*ir, graph, outer)?;
    let parallel =
        Parallel::only_in(teams).ok_or("the region has several `parallel` constructs")?;
    let is_only_here = |it: &Function<'m>| it.only_user() == Some(parallel.call) && it.is_local();
    let region = parallel.region.as_function().filter(is_only_here).ok_or(Reason::UNRECOGNIZED)?;

    let reduces = !ParallelReduce::all_in(region).is_empty();
    let over_grid = require_like_teams(parallel).and_then(|()| {
        // With no reduction to save and a region that needs the runtime anyway, a longer-lived
        // counter costs registers for little.
        if !reduces {
            require_only_calls(graph, ("the loop", region), &LOOP_ENTRY_POINTS)?;
        }
        stride_over_grid(ir, outer, region)
    });
    if over_grid.is_err() && reduces {
        one_chunk_a_team(ir, outer);
        return Ok(());
    }
    over_grid
}

fn require_default_schedule<'m>(
    ir: Ir<'m>,
    graph: &CallGraph<'m>,
    outer: DistributeStaticInit<'m>,
) -> Result<(), Reason> {
    let is_chunked = has_schedule(outer.schedule, Schedule::DISTRIBUTE_CHUNKED);
    if is_chunked && without_resizing(outer.chunk).is_call_to(entry::HARDWARE_NUM_THREADS) {
        return Ok(());
    }
    let callers = graph.reaching(outer.call.function()).into_iter();
    let environment = callers.filter_map(|it| KernelEnvironment::of(ir, it)).next();
    let is_spmd = environment.is_some_and(|it| it.mode() == ExecutionMode::SPMD);
    let may_be_folded =
        environment.is_some_and(|it| outer.chunk.as_int() == Some(it.max_threads().into()));
    Err(Reason::from(match (is_chunked, is_spmd) {
        (true, _) if may_be_folded => {
            "the loop has a dist_schedule clause, or `cc` did not compile it"
        }
        (false, false) => "the loop is not a `distribute parallel for` that starts its kernel",
        _ => "the loop has a dist_schedule clause",
    }))
}

fn has_schedule(argument: Value<'_>, schedule: Schedule) -> bool {
    argument.as_int() == Some(schedule.0.into())
}

/// A stride of the grid's size needs every team to have the same number of threads.
fn require_like_teams(parallel: Parallel<'_>) -> Result<(), Reason> {
    require(parallel.if_clause.as_int() == Some(1), "the loop has an `if` clause")?;
    let threads = without_resizing(parallel.num_threads);
    let is_uniform =
        threads.as_int().is_some() || threads.is_argument() && parallel.call.function().is_kernel();
    require(is_uniform, "the loop's num_threads may differ between teams")
}

/// Gives every team the whole range, through which each thread steps by the size of the grid.
/// With full teams that is the assignment of iterations that clang's two loops make.
fn stride_over_grid<'m>(
    ir: Editor<'m>,
    outer: DistributeStaticInit<'m>,
    region: Function<'m>,
) -> Result<(), Reason> {
    let inner = ForStaticInit::only_in(region).filter(|inner| {
        has_schedule(inner.schedule, Schedule::STATIC_CHUNKED) && inner.chunk.as_int() == Some(1)
    });
    let inner = inner.ok_or("the loop has a schedule clause")?;
    let counter = outer.chunk.ty();
    let is_unread = |call, result| loads(*ir, call, result).is_some_and(|loads| loads.is_empty());
    let needs_last = !is_unread(outer.call, outer.last) || !is_unread(inner.call, inner.last);
    require(!needs_last, "the loop has a lastprivate or linear clause")?;
    // A loop that reads its own `upper` is not of the form above.
    require(is_unread(inner.call, inner.upper), "the loop has a schedule clause")?;
    require(inner.chunk.ty() == counter, Reason::UNRECOGNIZED)?;
    // A 64-bit counter never gets near its limit.
    if counter.bits() == Some(32) {
        let is_signed = outer.call.callee().is_some_and(|it| entry::has_signed_counter(&it.name()));
        let steps = narrow_steps(*ir, inner).ok_or(Reason::UNRECOGNIZED)?;
        steps.into_iter().for_each(|step| keep_from_wrapping(ir, step, is_signed));
    }
    let (int, limit) = (ir.int(32), ir.int(32).constant(MAX_WORKING_TEAMS));

    let builder = ir.before(inner.call);
    let [team, teams, thread, team_size] =
        ["omp_get_team_num", "omp_get_num_teams", "omp_get_thread_num", "omp_get_num_threads"]
            .map(|name| builder.call(name, int, &[]));
    let team_start = builder.no_wrap(Opcode::Mul, team, team_size);
    let first = builder.no_wrap(Opcode::Add, team_start, thread);
    builder.store(builder.resize(first, counter), inner.lower);
    let teams = builder.call("llvm.umin.i32", int, &[teams, limit]);
    let grid_size = builder.no_wrap(Opcode::Mul, teams, team_size);
    builder.store(builder.resize(grid_size, counter), inner.stride);
    remove_loop_calls(ir, inner.call, entry::FOR_STATIC_FINI);

    // A working team keeps the whole range, and a stride of its length ends the outer loop.
    let builder = ir.before(outer.call);
    let upper = builder.load(counter, outer.upper);
    let length = builder.binary(Opcode::Add, upper, counter.constant(1));
    let is_working = builder.below(builder.call("omp_get_team_num", int, &[]), limit);
    builder.store(builder.select(is_working, counter.constant(0), length), outer.lower);
    builder.store(length, outer.stride);
    remove_loop_calls(ir, outer.call, entry::DISTRIBUTE_STATIC_FINI);
    ir.set_string_attribute(region, RUNS_ONCE, "");
    Ok(())
}

/// The loads of one of the results of `call`, if nothing else can read it.
fn loads<'m>(ir: Ir<'m>, call: Value<'m>, result: Value<'m>) -> Option<Vec<Value<'m>>> {
    let local = Some(ir.place(result).base).filter(|it| it.is(Opcode::Alloca))?;
    let is_write = |it: &Value<'m>| {
        *it == call || it.is(Opcode::Store) && ir.place(it.operand(0)).base != local
    };
    let reads: Vec<_> = local.accesses().into_iter().filter(|it| !is_write(it)).collect();
    reads.iter().all(|it| it.is(Opcode::Load)).then_some(reads)
}

fn remove_loop_calls<'m>(ir: Editor<'m>, init: Value<'m>, fini: &str) {
    calls_in(init.function(), fini).into_iter().chain([init]).for_each(|call| ir.erase(call));
}

/// The last step of a 32-bit counter, now as long as the grid, must not wrap round into the range.
fn keep_from_wrapping<'m>(ir: Editor<'m>, step: Value<'m>, is_signed: bool) {
    let builder = ir.before(step);
    for widened in step.users().into_iter().filter(|&user| is_widening(user)) {
        // Widened afresh: given a plain 64-bit counter, the back ends keep one for each array.
        let [left, right] = [0, 1].map(|it| builder.resize(step.operand(it), widened.ty()));
        ir.replace(widened, builder.no_wrap(Opcode::Add, left, right));
    }
    let saturating = if is_signed { "llvm.sadd.sat.i32" } else { "llvm.uadd.sat.i32" };
    ir.replace(step, builder.call(saturating, step.ty(), &step.operands()));
}

fn is_widening(value: Value<'_>) -> bool {
    matches!(value.opcode(), Some(Opcode::SExt | Opcode::ZExt))
}

/// The 32-bit addition of the inner loop's stride, if there is one and the stride has no other
/// narrow use.
fn narrow_steps<'m>(ir: Ir<'m>, inner: ForStaticInit<'m>) -> Option<Vec<Value<'m>>> {
    let users = loads(ir, inner.call, inner.stride)?.into_iter().flat_map(Value::users);
    let steps: Vec<_> = users.filter(|&user| !is_widening(user)).collect();
    (steps.len() <= 1 && steps.iter().all(|it| it.is(Opcode::Add))).then_some(steps)
}

/// Makes the chunk a team's whole share. This suits any inner schedule, but costs a division.
fn one_chunk_a_team<'m>(ir: Editor<'m>, outer: DistributeStaticInit<'m>) {
    let (builder, counter) = (ir.before(outer.call), outer.chunk.ty());
    let upper = builder.load(counter, outer.upper);
    let teams = builder.resize(builder.call("omp_get_num_teams", ir.int(32), &[]), counter);
    let share = builder.binary(Opcode::UDiv, upper, teams);
    let share = builder.binary(Opcode::Add, share, counter.constant(1));
    // Clang adds the stride, now the length of the range, to both bounds: leave room for that.
    let roomy = counter.constant(1 << (ir.size_of(counter) * 8 - 3));
    let chunk = builder.select(builder.below(upper, roomy), share, outer.chunk);
    ir.set_operand(outer.call, entry::DistributeStaticInit::POSITIONS.chunk, chunk);
}
