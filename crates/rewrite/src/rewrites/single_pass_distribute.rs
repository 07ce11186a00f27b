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
//! step by the size of the grid. A loop with a reduction and a `lastprivate` clause or a schedule that is
//! not static gets one chunk a team instead, as does one with a reduction at `-O0`.
//!
//! An explicit `dist_schedule` is honoured. Without one, clang asks the hardware for the chunk
//! size, which no clause can spell: that call is the proof. OpenMPOpt folds the call to a constant,
//! so only objects that `cc` compiled are rewritten. Where `teams` stands apart there is no such call, and the
//! loop is rewritten only if [the program cannot tell](#spmd-teams).

use abi::{entry, environment::ExecutionMode, schedule::Schedule};
use llvm::ir::{Editor, Function, Ir, Opcode};

use crate::{
    analysis::{CallGraph, without_resizing},
    openmp::{
        calls::{DistributeStaticInit, ForStaticInit, Parallel, ParallelReduce},
        kernel::{
            FREE_SCHEDULE, KernelEnvironment, NOT_IN_KERNEL, STRIDES_OVER_GRID, whole_team_call,
        },
        numbers::{self, Worker},
        static_loop::{Sharing, StaticLoop, takes_bounds},
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "single-pass-distribute",
    summary: "Enter the parallel region of a combined loop with no `dist_schedule` once in each team.",
    without: "Each team enters the region, and runs its reduction, once for every chunk.",
    phase: Phase::Promoted,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let (ir, graph) = (pass.ir, CallGraph::of(*pass.ir));
    for outer in DistributeStaticInit::all(*ir) {
        let mut regions = Parallel::all_in(outer.call.function());
        regions.retain(|&it| takes_bounds(*ir, it, outer.lower));
        if !regions.is_empty() {
            pass.attempt(outer.call, |_| single_pass(ir, &graph, outer, &regions));
        }
    }
}

fn single_pass<'m>(
    ir: Editor<'m>,
    graph: &CallGraph<'m>,
    outer: DistributeStaticInit<'m>,
    regions: &[Parallel<'m>],
) -> Result<(), Reason> {
    let is_free = outer.call.has_mark(FREE_SCHEDULE);
    if !is_free {
        require_default_schedule(*ir, graph, outer)?;
    }
    let only = DistributeStaticInit::only_in(outer.call.function());
    require(only.is_some(), "the region has several `distribute` loops")?;
    let &[parallel] = regions else { return Err("the loop has an `if` clause".into()) };
    let is_only_here = |it: &Function<'m>| it.only_user() == Some(parallel.call) && it.is_local();
    let region = parallel.region.as_function().filter(is_only_here).ok_or(Reason::UNRECOGNIZED)?;

    let over_grid =
        require_like_teams(parallel).and_then(|()| stride_over_grid(ir, outer, region, is_free));
    if over_grid.is_err() && !is_free && !ParallelReduce::all_in(region).is_empty() {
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
    let is_chunked = outer.schedule.as_int() == Some(Schedule::DISTRIBUTE_CHUNKED.0.into());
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
        (false, false) => {
            "the loop does not start its kernel, and the program could tell which iterations a team has"
        }
        _ => "the loop has a dist_schedule clause",
    }))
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
    may_have_idle_teams: bool,
) -> Result<(), Reason> {
    let kernel = outer.call.function();
    let environment = KernelEnvironment::of(*ir, kernel).ok_or(NOT_IN_KERNEL)?;
    let inner = ForStaticInit::only_in(region).ok_or("the loop's schedule is not static")?;
    let loops = StaticLoop::of_teams(*ir, outer)
        .filter(StaticLoop::is_plain)
        .zip(StaticLoop::of_threads(*ir, inner));
    let (teams, threads) =
        loops.filter(|(teams, threads)| teams.ty() == threads.ty()).ok_or(Reason::UNRECOGNIZED)?;
    let is_whole = whole_team_call(*ir, region).is_ok();
    // Of a chunk as long as the team is large, `schedule(static)` too gives each thread one iteration.
    let suits = threads.sharing == Some(Sharing::Cyclic)
        || threads.sharing.is_some() && is_whole && !may_have_idle_teams;
    require(suits, "the loop has a schedule clause")?;
    require(
        !teams.needs_last(*ir) && !threads.needs_last(*ir),
        "the loop has a lastprivate or linear clause",
    )?;

    let (ty, size) = (threads.ty(), environment.grid_size(threads.is_signed()));
    let builder = ir.before(inner.call);
    let thread = if is_whole {
        numbers::thread_of_block(ir, &builder)
    } else {
        numbers::thread(ir, &builder)
    };
    let worker = numbers::team(ir, &builder).nested(&builder, thread, ty, ir.int(64), size);
    threads.share(ir, worker, Sharing::Cyclic);

    let mut has_work = ir.int(1).constant(1);
    // The host does not know the trip count of a loop that other code precedes.
    if may_have_idle_teams && is_whole {
        let builder = ir.before(outer.call);
        let first = Worker { number: ir.int(32).zero(), ..numbers::thread_of_block(ir, &builder) };
        let first =
            numbers::team(ir, &builder).nested(&builder, first, ty, ir.int(64), size).number;
        has_work = builder.below(
            first,
            builder.binary(Opcode::Add, builder.load(ty, outer.upper), ty.constant(1)),
        );
    }
    teams.pass_once(ir, has_work);
    ir.set_string_attribute(kernel, STRIDES_OVER_GRID, "");
    Ok(())
}

/// Makes the chunk a team's whole share. This suits any inner schedule, but costs a division.
fn one_chunk_a_team<'m>(ir: Editor<'m>, outer: DistributeStaticInit<'m>) {
    let (builder, counter) = (ir.before(outer.call), outer.chunk.ty());
    let upper = builder.load(counter, outer.upper);
    let teams = builder.resize(numbers::Number::Teams.ask(ir, &builder), counter);
    let share = builder.binary(Opcode::UDiv, upper, teams);
    let share = builder.binary(Opcode::Add, share, counter.constant(1));
    // Clang adds the stride, now the length of the range, to both bounds: leave room for that.
    let roomy = counter.constant(1 << (ir.size_of(counter) * 8 - 3));
    let chunk = builder.select(builder.below(upper, roomy), share, outer.chunk);
    ir.set_operand(outer.call, entry::DistributeStaticInit::POSITIONS.chunk, chunk);
}
