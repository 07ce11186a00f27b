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
    openmp::calls::{DistributeForLoop, DistributeLoop, ForLoop},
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

/// The routines that give a worker its number, and the number of workers.
type Level = [&'static str; 2];
const TEAMS: Level = ["omp_get_team_num", "omp_get_num_teams"];
const THREADS: Level = ["omp_get_thread_num", "omp_get_num_threads"];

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
    let (number, count) = place_among(ir, &ir.before(before.terminator()), each.levels, trips);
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
    ir.erase(each.call);
}

/// The caller's number and the number of workers, each at most the largest that `trips` could be.
fn place_among<'m>(
    ir: Editor<'m>,
    builder: &Builder<'m>,
    levels: &[Level],
    trips: Value<'m>,
) -> (Value<'m>, Value<'m>) {
    let wide = ir.int(64);
    let (mut number, mut count) = (wide.zero(), wide.constant(1));
    for level in levels {
        let [own, all] =
            level.map(|name| builder.resize(builder.call(name, ir.int(32), &[]), wide));
        number = builder.no_wrap(Opcode::Add, builder.no_wrap(Opcode::Mul, number, all), own);
        count = builder.no_wrap(Opcode::Mul, count, all);
    }
    let largest = builder.resize(trips.ty().constant(u64::MAX), wide);
    let narrow =
        |it| builder.resize(builder.call("llvm.umin.i64", wide, &[it, largest]), trips.ty());
    (narrow(number), narrow(count))
}
