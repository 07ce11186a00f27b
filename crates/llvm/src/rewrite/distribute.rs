//! Entering the parallel region of a combined loop once in each team.
//!
//! For `teams distribute parallel for`, clang deals the teams chunks of one iteration a thread
//! and runs the whole parallel region, reduction included, once for every chunk:
//!
//! ```text
//! distribute_static_init(&last, &lower, &upper, &stride, chunk)
//! for (; lower < count; lower += stride, upper += stride)
//!   parallel { for_static_init(&last, &first, &upper, &step)
//!              for (i = first; i <= upper; i += step) body;  reduce }
//! ```
//!
//! Without a `dist_schedule` clause the division among teams is ours to choose. Clang then asks
//! the hardware for the chunk size, which no clause can spell: that call is the proof. OpenMPOpt
//! folds it to a constant while compiling, unless it is told not to, as `cc` does.

use super::abi::{calls_in, calls_only};
use crate::edit::{Builder, Ir, Opcode, Value};

/// The attribute of a region whose outer loop is still there, but makes one pass.
pub const RUNS_ONCE: &str = "devicertl-runs-once";

const DISTRIBUTE_CHUNKED: i64 = 91;
const FOR_CHUNKED: i64 = 33;
/// Any further teams get no iterations, so that the size of the grid fits in 31 bits.
const MAX_WORKING_TEAMS: u64 = 1 << 20;

const LOOP_ENTRY_POINTS: [&str; 3] =
    ["__kmpc_for_static_", "omp_get_thread_num", "omp_get_num_threads"];

/// Each suffix of the static-loop entry points, and whether its counter is signed.
const COUNTERS: [(&str, bool); 4] = [("4", true), ("4u", false), ("8", true), ("8u", false)];

/// A call of `__kmpc_distribute_static_init_*` or `__kmpc_for_static_init_*`.
#[derive(Clone, Copy)]
struct StaticInit<'m> {
    call: Value<'m>,
    schedule: Option<i64>,
    last: Value<'m>,
    lower: Value<'m>,
    upper: Value<'m>,
    stride: Value<'m>,
    chunk: Value<'m>,
}

impl<'m> StaticInit<'m> {
    const CHUNK_ARGUMENT: usize = 8;

    /// The only call in `function` of an entry point that starts with `prefix`.
    fn only_in(function: Value<'m>, prefix: &str) -> Option<Self> {
        let [call] = calls_in(function, prefix)[..] else { return None };
        let [_, _, schedule, last, lower, upper, stride, _, chunk] = call.arguments()?;
        chunk.ty().bits()?;
        Some(Self { call, schedule: schedule.as_int(), last, lower, upper, stride, chunk })
    }

    /// The loads of one of the call's results, if nothing else can read it.
    fn loads(self, ir: Ir<'m>, result: Value<'m>) -> Option<Vec<Value<'m>>> {
        let local = Some(ir.place(result).base).filter(|it| it.has_opcode(Opcode::LLVMAlloca))?;
        let is_write = |it: &Value<'m>| {
            *it == self.call
                || it.has_opcode(Opcode::LLVMStore) && ir.place(it.operand(0)).base != local
        };
        let reads: Vec<_> = local.accesses().into_iter().filter(|it| !is_write(it)).collect();
        reads.iter().all(|it| it.has_opcode(Opcode::LLVMLoad)).then_some(reads)
    }

    fn ignores(self, ir: Ir<'m>, result: Value<'m>) -> bool {
        self.loads(ir, result).is_some_and(|loads| loads.is_empty())
    }

    fn remove(self, fini: &str) {
        calls_in(self.call.function(), fini).into_iter().for_each(Value::erase);
        self.call.erase();
    }
}

pub fn run(ir: Ir<'_>) -> Vec<Value<'_>> {
    let mut changed = Vec::new();
    for (suffix, signed) in COUNTERS {
        let calls = ir.calls_to(&format!("__kmpc_distribute_static_init_{suffix}"));
        let functions: Vec<_> = calls.into_iter().map(Value::function).collect();
        changed.extend(functions.into_iter().filter(|&it| single_pass(ir, it, signed).is_some()));
    }
    changed
}

fn single_pass<'m>(ir: Ir<'m>, teams: Value<'m>, signed: bool) -> Option<()> {
    let outer = StaticInit::only_in(teams, "__kmpc_distribute_static_init_")?;
    let is_default =
        outer.chunk.without_resizing().is_call_to("__kmpc_get_hardware_num_threads_in_block");
    if outer.schedule != Some(DISTRIBUTE_CHUNKED) || !is_default {
        return None;
    }
    let [parallel] = calls_in(teams, "__kmpc_parallel_")[..] else { return None };
    let [_, _, condition, threads, _, region, _, _, _, _] = parallel.arguments()?;
    if !region.is_function() || region.only_user() != Some(parallel) || !region.is_local() {
        return None;
    }
    let threads = threads.without_resizing();
    let teams_are_alike = condition.as_int() == Some(1)
        && (threads.as_int().is_some() || threads.is_argument() && teams.is_kernel());
    let reduces = !calls_in(region, "__kmpc_nvptx_parallel_reduce_").is_empty();
    // With no reduction to save and a region that needs the runtime anyway, a longer-lived counter
    // costs registers for little.
    let pays = reduces || calls_only(region, &LOOP_ENTRY_POINTS);
    if teams_are_alike && pays && stride_over_grid(ir, outer, region, signed).is_some() {
        return Some(());
    }
    reduces.then(|| one_chunk_a_team(ir, outer))
}

/// Gives every team the whole range, through which each thread steps by the size of the grid.
/// With full teams that is the assignment of iterations that clang's two loops make.
fn stride_over_grid<'m>(
    ir: Ir<'m>,
    outer: StaticInit<'m>,
    region: Value<'m>,
    signed: bool,
) -> Option<()> {
    let inner = StaticInit::only_in(region, "__kmpc_for_static_init_")?;
    let counter = outer.chunk.ty();
    let round_robin = inner.schedule == Some(FOR_CHUNKED) && inner.chunk.as_int() == Some(1);
    // `lastprivate` reads `last`; a loop that reads its own `upper` is not of the form above.
    let unread = outer.ignores(ir, outer.last)
        && inner.ignores(ir, inner.last)
        && inner.ignores(ir, inner.upper);
    if !round_robin || !unread || inner.chunk.ty() != counter {
        return None;
    }
    // A 64-bit counter never gets near its limit.
    if counter.bits() == Some(32) {
        narrow_steps(ir, inner)?.into_iter().for_each(|step| keep_from_wrapping(ir, step, signed));
    }
    let (int, limit) = (ir.int(32), ir.int(32).constant(MAX_WORKING_TEAMS));

    let builder = Builder::before(ir, inner.call);
    let [team, teams, thread, team_size] =
        ["omp_get_team_num", "omp_get_num_teams", "omp_get_thread_num", "omp_get_num_threads"]
            .map(|name| builder.call(name, int, &[]));
    let team_start = builder.exact(Opcode::LLVMMul, team, team_size);
    let first = builder.exact(Opcode::LLVMAdd, team_start, thread);
    builder.store(builder.resize(first, counter), inner.lower);
    let teams = builder.call("llvm.umin.i32", int, &[teams, limit]);
    let grid_size = builder.exact(Opcode::LLVMMul, teams, team_size);
    builder.store(builder.resize(grid_size, counter), inner.stride);
    inner.remove("__kmpc_for_static_fini");

    // A working team keeps the whole range, and a stride of its length ends the outer loop.
    let builder = Builder::before(ir, outer.call);
    let upper = builder.load(counter, outer.upper);
    let length = builder.binary(Opcode::LLVMAdd, upper, counter.constant(1));
    let is_working = builder.below(builder.call("omp_get_team_num", int, &[]), limit);
    builder.store(builder.select(is_working, counter.constant(0), length), outer.lower);
    builder.store(length, outer.stride);
    outer.remove("__kmpc_distribute_static_fini");
    region.add_string_attribute(RUNS_ONCE);
    Some(())
}

/// The last step of a 32-bit counter, now as long as the grid, must not wrap round into the range.
fn keep_from_wrapping<'m>(ir: Ir<'m>, step: Value<'m>, signed: bool) {
    let builder = Builder::before(ir, step);
    for widened in step.users().into_iter().filter(|&user| is_widening(user)) {
        // Widened afresh: given a plain 64-bit counter, the back ends keep one for each array.
        let [left, right] = [0, 1].map(|it| builder.resize(step.operand(it), widened.ty()));
        widened.replace_uses(builder.exact(Opcode::LLVMAdd, left, right));
        widened.erase();
    }
    let saturating = if signed { "llvm.sadd.sat.i32" } else { "llvm.uadd.sat.i32" };
    step.replace_uses(builder.call(saturating, step.ty(), &step.operands()));
    step.erase();
}

fn is_widening(value: Value<'_>) -> bool {
    matches!(value.opcode(), Some(Opcode::LLVMSExt | Opcode::LLVMZExt))
}

/// The 32-bit addition of the inner loop's stride, if there is one and the stride has no other
/// narrow use.
fn narrow_steps<'m>(ir: Ir<'m>, inner: StaticInit<'m>) -> Option<Vec<Value<'m>>> {
    let users = inner.loads(ir, inner.stride)?.into_iter().flat_map(Value::users);
    let steps: Vec<_> = users.filter(|&user| !is_widening(user)).collect();
    (steps.len() <= 1 && steps.iter().all(|it| it.has_opcode(Opcode::LLVMAdd))).then_some(steps)
}

/// Makes the chunk a team's whole share. This suits any inner schedule, but costs a division.
fn one_chunk_a_team<'m>(ir: Ir<'m>, outer: StaticInit<'m>) {
    let (builder, counter) = (Builder::before(ir, outer.call), outer.chunk.ty());
    let upper = builder.load(counter, outer.upper);
    let teams = builder.resize(builder.call("omp_get_num_teams", ir.int(32), &[]), counter);
    let share = builder.binary(Opcode::LLVMUDiv, upper, teams);
    let share = builder.binary(Opcode::LLVMAdd, share, counter.constant(1));
    // Clang adds the stride, now the length of the range, to both bounds: leave room for that.
    let roomy = counter.constant(1 << (ir.size_of(counter) * 8 - 3));
    let chunk = builder.select(builder.below(upper, roomy), share, outer.chunk);
    outer.call.set_operand(StaticInit::CHUNK_ARGUMENT, chunk);
}
