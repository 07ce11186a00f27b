//! In an SPMD kernel every thread is running already, and starting a parallel region only records
//! the team in shared memory, between barriers. A region of the whole team needs none of that if it has no more
//! than loops with a static schedule and no chunk size, `sections`, barriers, `single`, `masked`, `critical`,
//! `flush`, [unrolled reductions](#unrolled-reductions), and thread and team numbers.
//!
//! Those are written out with the hardware's numbers, and the kernel calls the region directly. The functions
//! that the region calls may print and allocate, but must have no construct.

use abi::entry::{self, direct};
use llvm::ir::{Block, Editor, Function, Ir, Opcode, Slot, Value};

use crate::{
    analysis::{Loops, reachable_blocks},
    flang,
    openmp::{
        calls::{ForStaticInit, Parallel, TeamsReduce, calls_in},
        combiner::combining_region,
        kernel::{KernelEnvironment, REPLICATED, runs_on_all_threads, whole_team_call},
        numbers::{self, Number, call_direct},
        reach::{Reach, STATELESS, is_listed, require_direct},
        replication::variables::object_of,
        static_loop::StaticLoop,
        variable_list::listed_variables,
    },
    pass::{Pass, Phase, Rewrite},
    remark::Reason,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "direct-regions",
    summary: "Call a region of an SPMD kernel directly, if it asks nothing of the runtime.",
    without: "Starting and ending a region costs barriers, and state in shared memory.",
    phase: Phase::Promoted,
    run,
};

/// What the region's own code may call beside the stateless ones. None that stays reads team state.
const WITHIN: [&str; 17] = [
    "omp_get_thread_num",
    "omp_get_num_threads",
    entry::HARDWARE_THREAD_ID,
    entry::HARDWARE_NUM_THREADS,
    entry::GLOBAL_THREAD_NUM,
    entry::BARRIER,
    "__kmpc_for_static_init_",
    entry::FOR_STATIC_FINI,
    "__kmpc_single",
    "__kmpc_master",
    "__kmpc_masked",
    ENDS[0],
    ENDS[1],
    ENDS[2],
    entry::REDUCTION_BUFFER,
    entry::CRITICAL,
    entry::END_CRITICAL,
];
/// These touch no memory of the program's but the caller's variables.
const UNORDERED: [&str; 9] = [
    entry::TargetInit::NAME,
    entry::TARGET_DEINIT,
    entry::GLOBAL_THREAD_NUM,
    entry::SEQUENTIAL_TEAM,
    entry::HARDWARE_NUM_THREADS,
    entry::REDUCTION_BUFFER,
    "__kmpc_distribute_static_init_",
    entry::DISTRIBUTE_STATIC_FINI,
    direct::BARRIER,
];
const ENDS: [&str; 3] = ["__kmpc_end_single", "__kmpc_end_master", "__kmpc_end_masked"];

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for parallel in Parallel::all(*ir) {
        let kernel = parallel.call.function();
        let is_spmd =
            KernelEnvironment::of(*ir, kernel).is_some_and(|it| runs_on_all_threads(it, kernel));
        if is_spmd && !kernel.has_attribute(Slot::Whole, "optnone") {
            pass.attempt(parallel.call, |pass| call_directly(pass, parallel));
        }
    }
}

fn call_directly<'m>(pass: &Pass<'_, 'm>, parallel: Parallel<'m>) -> Result<(), Reason> {
    let (ir, kernel) = (pass.ir, parallel.call.function());
    require_direct(pass.target)?;
    let region = parallel.region.as_function().ok_or(Reason::UNRECOGNIZED)?;
    whole_team_call(*ir, region)?;
    let parameters = region.parameters();
    let captured = parameters.get(2..).filter(|captured| {
        Some(captured.len() as i64) == parallel.capture_count.as_int()
            && captured.iter().all(|it| it.ty() == ir.pointer() || it.ty() == ir.int(64))
    });
    let captured = captured.ok_or(Reason::UNRECOGNIZED)?;
    Reach::of("the region", region).require_only(pass.target, |call, name| {
        // flang ends the region of a combined loop with the reduction across teams.
        let is_within = is_listed(name, &WITHIN) || name == entry::TeamsReduce::NAME;
        is_listed(name, &STATELESS) || call.function() == region && is_within
    })?;
    let mut loops = Vec::new();
    for site in ForStaticInit::all_in(region) {
        let each = StaticLoop::of_threads(*ir, site).ok_or(Reason::UNRECOGNIZED)?;
        loops.push((each.sharing.ok_or("a loop's schedule has a chunk size")?, each));
    }

    for (sharing, each) in loops {
        let builder = ir.before(each.call);
        each.share(
            ir,
            numbers::thread_of_block(ir, &builder).resized(&builder, each.ty()),
            sharing,
        );
    }
    region.instructions().into_iter().for_each(|it| write_out(ir, it));
    drop_last_barriers(ir, region);
    let needs_barriers = kernel.string_attribute(REPLICATED).is_none() && !is_alone(*ir, parallel);
    // What the two leading parameters point to is only passed on to the runtime.
    let unused = ir.at_start(kernel).alloca(ir.int(32));
    let builder = ir.before(parallel.call);
    builder.store(builder.call(entry::SEQUENTIAL_TEAM, ir.int(32), &[]), unused);
    let mut arguments = vec![builder.flatten(unused); 2];
    for (parameter, index) in captured.iter().zip(0..) {
        let slot = builder.element(ir.pointer(), parallel.captures, ir.int(32).constant(index));
        arguments.push(builder.load(parameter.ty(), slot));
    }
    let meet = || needs_barriers.then(|| call_direct(ir, &builder, direct::BARRIER, &[]));
    meet();
    ir.add_attribute(
        builder.call_through(*region, ir.void(), &arguments),
        Slot::Whole,
        "convergent",
    );
    meet();
    ir.add_attribute(*kernel, Slot::Whole, "convergent");
    if !region.has_attribute(Slot::Whole, "noinline") {
        ir.add_attribute(*region, Slot::Whole, "alwaysinline");
    }
    ir.erase(parallel.call);
    Ok(())
}

/// Replaces a call of the runtime with what it does for a whole block.
fn write_out<'m>(ir: Editor<'m>, call: Value<'m>) {
    let Some(name) = call.callee().map(|it| it.name()) else { return };
    let builder = ir.before(call);
    let is_thread = |number| {
        builder.resize(builder.equal(Number::Thread.of_block(ir, &builder), number), call.ty())
    };
    let value = match (name.as_str(), Number::own(call), Number::asked(call)) {
        (_, Some(number), _) => number.of_block(ir, &builder),
        (_, _, Some(number)) => number.of_block_for_program(ir, &builder),
        (entry::HARDWARE_THREAD_ID, ..) => Number::Thread.of_block(ir, &builder),
        (entry::HARDWARE_NUM_THREADS, ..) => Number::Threads.of_block(ir, &builder),
        (entry::GLOBAL_THREAD_NUM, ..) => builder.call(entry::SEQUENTIAL_TEAM, call.ty(), &[]),
        (entry::BARRIER, ..) => call_direct(ir, &builder, direct::BARRIER, &[]),
        ("__kmpc_single" | "__kmpc_master", ..) => is_thread(ir.int(32).zero()),
        ("__kmpc_masked", ..) => {
            let thread = Number::Thread.of_block_for_program(ir, &builder);
            builder.resize(builder.equal(thread, call.operand(2)), call.ty())
        }
        // clang lets one thread at a time come here, so no lane can hold up another.
        (entry::CRITICAL, ..) if !flang::is_fortran(call.function()) => {
            builder.call(direct::CRITICAL, ir.void(), &[call.operand(2)])
        }
        _ if ENDS.contains(&name.as_str()) => return ir.erase(call),
        _ => return,
    };
    ir.replace(call, value);
}

/// Whoever calls the region orders what follows it.
fn drop_last_barriers<'m>(ir: Editor<'m>, region: Function<'m>) {
    let combining = combining_blocks(region);
    let is_last = |barrier: &Value<'m>| {
        let later = reachable_blocks(barrier.block().successors());
        let later = later.into_iter().filter(|it| !combining.contains(it));
        let rest_of_block = std::iter::successors(barrier.next(), |it| it.next());
        let mut rest = rest_of_block.chain(later.flat_map(|it| it.instructions()));
        rest.all(|it| needs_no_order(*ir, it))
    };
    let mut barriers = calls_in(region, direct::BARRIER);
    barriers.retain(is_last);
    barriers.into_iter().for_each(|it| ir.erase(it));
}

/// Whether the region runs once, and the kernel's own code needs no barrier between it and the region.
fn is_alone<'m>(ir: Ir<'m>, parallel: Parallel<'m>) -> bool {
    let (kernel, combining) =
        (parallel.call.function(), combining_blocks(parallel.call.function()));
    let mut others =
        kernel.instructions().into_iter().filter(|it| !combining.contains(&it.block()));
    others.all(|it| it == parallel.call || needs_no_order(ir, it))
        && Loops::of(kernel).around(parallel.call.block()).is_none()
}

/// The result of a reduction across teams is written by the thread that already holds it.
fn combining_blocks(function: Function<'_>) -> Vec<Block<'_>> {
    let regions =
        TeamsReduce::all_in(function).into_iter().filter_map(|it| combining_region(it.call));
    regions.flat_map(|(_, blocks)| blocks).collect()
}

/// Whether `instruction` touches no memory but the thread's own stack.
fn needs_no_order<'m>(ir: Ir<'m>, instruction: Value<'m>) -> bool {
    let is_own =
        |it: Value<'m>| it.ty().address_space().is_none() || object_of(it).is(Opcode::Alloca);
    if let Some(reduce) = TeamsReduce::of(instruction) {
        return listed_variables(ir, reduce.list).is_some_and(|all| all.into_iter().all(is_own));
    }
    match (instruction.opcode(), instruction.callee()) {
        (_, Some(callee)) if callee.is_reserved() => {
            !callee.has_attribute(Slot::Whole, "convergent")
                && instruction.arguments().into_iter().all(is_own)
        }
        (_, Some(callee)) => {
            Number::own(instruction).is_some() || is_listed(&callee.name(), &UNORDERED)
        }
        (Some(Opcode::Load), _) => is_own(instruction.operand(0)),
        (Some(Opcode::Store), _) => is_own(instruction.operand(1)),
        (opcode, _) => !matches!(
            opcode,
            Some(Opcode::Call | Opcode::AtomicRMW | Opcode::AtomicCmpXchg | Opcode::Fence)
        ),
    }
}
