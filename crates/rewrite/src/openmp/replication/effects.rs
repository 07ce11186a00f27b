//! What each instruction of a sequential part does to memory that the team's threads share.

use abi::entry;
use llvm::ir::{Function, Opcode, Slot, Value};

use super::variables::{Variable, object_of, written_by};
use crate::{
    analysis::Action,
    openmp::{
        calls::{Parallel, TeamsReduce, describe},
        reach::{Reach, is_listed, is_vendor_math},
    },
    remark::{Reason, demangle, require},
};

/// These give every thread the same answer, and write only the caller's variables.
const NEUTRAL: [&str; 12] = [
    entry::BARRIER,
    entry::TargetInit::NAME,
    entry::TARGET_DEINIT,
    entry::GLOBAL_THREAD_NUM,
    entry::HARDWARE_NUM_THREADS,
    entry::AllocShared::NAME,
    entry::FreeShared::NAME,
    entry::REDUCTION_BUFFER,
    "__kmpc_distribute_static_init_",
    entry::DISTRIBUTE_STATIC_FINI,
    "omp_get_team_num",
    "omp_get_num_teams",
];
const SUBJECT: &str = "the code around its parallel regions";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Every thread reads.
    Read,
    /// It has to be left to the first thread.
    Write,
    /// The first thread reads and writes for a reduction across teams, which all have to call.
    Reduce,
    /// Every thread may read and write.
    Region,
}

/// The effect of `instruction`, if it has one, or why the threads cannot all run it.
pub fn effect<'m>(
    instruction: Value<'m>,
    variables: &[Variable<'m>],
) -> Result<Option<Effect>, Reason> {
    let is_own =
        |address| variables.iter().any(|it| !it.is_shared && it.value == object_of(address));
    let is_constant = |address| {
        Some(object_of(address)).is_some_and(|it| it.is_variable() && it.is_constant_variable())
    };
    let reads = |address| (!is_own(address) && !is_constant(address)).then_some(Effect::Read);
    let unsteady = || format!("{SUBJECT} reads memory atomically, or a volatile variable");
    if let Some(address) = written_by(instruction) {
        require(instruction.users().is_empty(), unsteady())?;
        let source = instruction
            .callee()
            .map(|_| instruction.operand(1))
            .filter(|it| it.ty().address_space().is_some());
        return Ok(if is_own(address) { source.and_then(reads) } else { Some(Effect::Write) });
    }
    match instruction.opcode() {
        Some(Opcode::Load) if instruction.is_simple_access() => Ok(reads(instruction.operand(0))),
        Some(Opcode::Load | Opcode::AtomicCmpXchg | Opcode::Fence | Opcode::VAArg) => {
            Err(unsteady().into())
        }
        Some(Opcode::Call) if Parallel::of(instruction).is_some() => Ok(Some(Effect::Region)),
        Some(Opcode::Call) if TeamsReduce::of(instruction).is_some() => {
            let is_reduced = |it: &Variable<'m>| {
                it.uses
                    .all
                    .iter()
                    .any(|it| it.action == Action::Reduce && it.instruction == instruction)
            };
            Ok(variables.iter().any(|it| it.is_shared && is_reduced(it)).then_some(Effect::Reduce))
        }
        Some(Opcode::Call) => of_call(instruction),
        _ => Ok(None),
    }
}

fn of_call(call: Value<'_>) -> Result<Option<Effect>, Reason> {
    let unknown = || format!("{SUBJECT} has a call through a pointer, or inline assembly");
    let callee = call.callee().ok_or_else(unknown)?;
    if is_listed(&callee.name(), &NEUTRAL) || changes_nothing(call) {
        return Ok(None);
    }
    require(!callee.is_declaration(), format!("{SUBJECT} {}", describe(&callee.name())))?;
    let reach = Reach::of(SUBJECT, callee);
    let only_reads = reach.functions.iter().all(|&it| writes_only_its_locals(it))
        && reach.calls.iter().all(|&it| changes_nothing(it) || written_by(it).is_some());
    require(
        only_reads,
        format!("{SUBJECT} calls `{}`, which may change memory", demangle(&callee.name())),
    )?;
    Ok(Some(Effect::Read))
}

fn changes_nothing(call: Value<'_>) -> bool {
    const HINTS: [&str; 3] =
        ["llvm.assume", "llvm.experimental.noalias.scope.decl", "llvm.invariant.start.p0"];
    call.callee().is_some_and(|callee| {
        let takes_pointers = call.arguments().iter().any(|it| it.ty().address_space().is_some());
        let is_portable =
            ["llvm.amdgcn.", "llvm.nvvm."].iter().all(|it| !callee.name().starts_with(it));
        call.is_lifetime_marker()
            || HINTS.contains(&callee.name().as_str())
            || is_vendor_math(callee) && !takes_pointers
            || callee.is_reserved()
                && is_portable
                && callee.attribute_number(Slot::Whole, "memory") == Some(0)
    })
}

fn writes_only_its_locals(function: Function<'_>) -> bool {
    function.instructions().into_iter().all(|it| {
        !matches!(it.opcode(), Some(Opcode::AtomicRMW | Opcode::AtomicCmpXchg | Opcode::Fence))
            && (!it.is(Opcode::Load) || it.is_simple_access())
            && written_by(it).is_none_or(|address| object_of(address).is(Opcode::Alloca))
    })
}
