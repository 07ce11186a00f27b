//! flang hands the runtime the body of each `do` and `distribute` loop as a function to call. That hides
//! it from the other rewrites, and the runtime cannot tell which loop an `ordered` or a `critical`
//! construct is in, so one of those slows every loop of the program.
//!
//! Each loop is written out where it stands, with the same iterations for each thread. Only a loop whose
//! own body can reach an `ordered` construct runs its iterations in turn.

use abi::entry;
use llvm::ir::{Builder, Editor, Function, Opcode, Value};

use crate::{
    analysis::CallGraph,
    openmp::{
        calls::{DistributeForLoop, DistributeLoop, ForLoop},
        kernel::{KernelEnvironment, STRIDES_OVER_GRID},
        numbers::{GridSize, Number, Worker},
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "fortran-loops",
    summary: "Write flang's loops out in the program, in the place of the runtime's calls of their bodies.",
    without: "An `ordered` or `critical` construct slows all loops, and a region in `distribute` has one thread.",
    phase: Phase::Outlined,
    run,
};

/// What gives a worker its number, and the number of workers.
type Level = [Number; 2];
const TEAMS: Level = [Number::Team, Number::Teams];
const THREADS: Level = [Number::Thread, Number::Threads];

struct Loop<'m> {
    call: Value<'m>,
    /// The location, the body, its captures and the trip count.
    common: [Value<'m>; 4],
    chunks: Vec<Value<'m>>,
    /// Those that share the iterations, outermost first.
    levels: &'static [Level],
}

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    macro_rules! all {
        ($site:ident, $levels:expr, $($chunk:ident),+) => {
            $site::all(*ir).into_iter().map(|it| Loop {
                call: it.call,
                common: [it.location, it.body, it.captures, it.trips],
                chunks: vec![$(it.$chunk),+],
                levels: $levels,
            })
        };
    }
    let loops = all!(ForLoop, &[THREADS], chunk)
        .chain(all!(DistributeLoop, &[TEAMS], chunk))
        .chain(all!(DistributeForLoop, &[TEAMS, THREADS], team_chunk, thread_chunk));
    let graph = CallGraph::of(*ir);
    for each in Vec::from_iter(loops) {
        pass.attempt(each.call, |_| {
            let body = each.common[1].as_function().ok_or(Reason::UNRECOGNIZED)?;
            let has_chunk = each.chunks.iter().any(|chunk| chunk.as_int() != Some(0));
            require(!has_chunk, "the loop has a chunk size")?;
            write_out(
                ir,
                &each,
                body,
                each.levels == [THREADS] && may_be_ordered(ir, &graph, body),
            );
            Ok(())
        });
    }
}

fn may_be_ordered<'m>(ir: Editor<'m>, graph: &CallGraph<'m>, body: Function<'m>) -> bool {
    ir.function(entry::ORDERED).is_some_and(|ordered| {
        graph.reachable_from(body).into_iter().any(|it| it == ordered || graph.has_unknown_call(it))
    })
}

fn write_out<'m>(ir: Editor<'m>, each: &Loop<'m>, body: Function<'m>, is_ordered: bool) {
    let [location, _, captures, trips] = each.common;
    let (counter, function) = (trips.ty(), each.call.function());
    let before = ir.split_before(each.call);
    let [head, step] = [(); 2].map(|()| ir.append_block(function));
    let after = each.call.block();
    // Built beside the call, so that they have its source location, and then moved.
    let mut builder = ir.before(each.call);
    let Worker { number, count } = place_among(ir, &ir.before(before.terminator()), each);
    let (first, stride) =
        if is_ordered { (counter.zero(), counter.constant(1)) } else { (number, count) };
    ir.redirect(before, after, head);

    builder.move_to_end(head);
    let index = builder.phi(counter);
    builder.branch(builder.below(index, trips), step, after);
    builder.move_to_end(step);
    let call = builder.call(&body.name(), ir.void(), &[index, captures]);
    let bits = counter.bits().expect("a trip count is an integer");
    let next = builder.call(&format!("llvm.uadd.sat.i{bits}"), counter, &[index, stride]);
    builder.jump(head);
    ir.add_incoming(index, first, before);
    ir.add_incoming(index, next, step);

    // flang does not pass `nowait` on, and emits no barrier of its own.
    if each.levels == [THREADS] {
        let builder = ir.before(if is_ordered { next } else { each.call });
        let thread = builder.call(entry::GLOBAL_THREAD_NUM, ir.int(32), &[location]);
        builder.call(entry::BARRIER, ir.void(), &[location, thread]);
    }
    if is_ordered {
        let builder = ir.before(call);
        let is_own = builder.equal(builder.binary(Opcode::URem, index, count), number);
        ir.before(ir.if_then(is_own, call).1.terminator()).take(call);
    }
    let kernel = KernelEnvironment::kernel_around(*ir, function);
    if let Some(kernel) = kernel.filter(|_| each.levels == [TEAMS, THREADS]) {
        ir.set_string_attribute(kernel, STRIDES_OVER_GRID, "");
    }
    let arguments = each.call.arguments();
    ir.erase(each.call);
    // flang asks for the team's size only to pass it on.
    let is_unused = |it: &Value<'m>| it.is_instruction() && it.users().is_empty();
    for mut argument in arguments {
        if is_unused(&argument) && argument.is(Opcode::ZExt) {
            let narrow = argument.operand(0);
            ir.erase(argument);
            argument = narrow;
        }
        if is_unused(&argument) && Number::asked(argument).is_some() {
            ir.erase(argument);
        }
    }
}

/// The caller's place among those that share the loop, in the type of its counter.
fn place_among<'m>(ir: Editor<'m>, builder: &Builder<'m>, each: &Loop<'m>) -> Worker<'m> {
    let counter = each.common[3].ty();
    let worker = |level: &Level| Worker {
        number: level[0].ask(ir, builder),
        count: level[1].ask(ir, builder),
    };
    let [teams, threads] = each.levels else {
        return worker(&each.levels[0]).resized(builder, counter);
    };
    let environment = KernelEnvironment::around(*ir, each.call.function());
    let size = environment.map_or(GridSize::Any, |it| it.grid_size(is_of_one_loop(each.common[3])));
    worker(teams).nested(builder, worker(threads), counter, ir.int(64), size)
}

/// Whether `trips` is `upper < lower ? 0 : (upper - lower) / step + 1`, which is at most 2³¹ for default
/// integers. That of collapsed loops is a product.
fn is_of_one_loop(trips: Value<'_>) -> bool {
    let steps = [(Opcode::Select, 2), (Opcode::Add, 0), (Opcode::UDiv, 0)];
    let mut operands = steps.into_iter();
    let distance =
        operands.try_fold(trips, |it, (opcode, index)| it.is(opcode).then(|| it.operand(index)));
    distance.is_some_and(|it| it.is(Opcode::Sub))
}
