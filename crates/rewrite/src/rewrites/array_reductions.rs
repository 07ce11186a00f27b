//! flang reduces an array, or an allocatable scalar, through its descriptor. Its helpers for that have
//! three faults, which this mends:
//!
//! - The descriptor for another thread's or team's values gets their address and nothing else. It now
//!   gets the bounds and strides of the thread's own.
//! - To take over another thread's values, a helper copies their address, which is on its own stack. It
//!   now copies the values.
//! - The buffer between teams is sized for a pointer to each array. It now holds the arrays.

use llvm::ir::{Editor, Function, Ir, Opcode, Type, TypeKind, Value};

use crate::{
    analysis::{Dominators, forwarded},
    flang,
    openmp::{
        calls::{ParallelReduce, TeamsReduce},
        kernel::KernelEnvironment,
    },
    pass::{Pass, Phase, Rewrite},
    remark::Reason,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "array-reductions",
    summary: "Mend flang's helpers for a reduction of an array or an allocatable variable.",
    without: "Such a reduction gives wrong results, or writes out of bounds.",
    phase: Phase::Outlined,
    run,
};

const REFUSAL: &str = "flang 22 compiles a reduction of an array wrongly, and this one is already \
    optimized; compile its file with `devicertl cc`, or reduce scalars";

/// A descriptor that a helper makes for values that are not the thread's.
struct Temporary<'m> {
    descriptor: Value<'m>,
    /// The store of the values' address.
    filling: Value<'m>,
    /// Its place in a list of variables.
    slot: Value<'m>,
}

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    let within =
        ParallelReduce::all(*ir).into_iter().map(|it| (it.call, it.shuffle_and_reduce, None));
    let across =
        TeamsReduce::all(*ir).into_iter().map(|it| (it.call, it.shuffle_and_reduce, Some(it)));
    for (call, shuffle, teams) in Vec::from_iter(within.chain(across)) {
        let Some(shuffle) = shuffle.as_function().filter(|&it| flang::is_fortran(it)) else {
            continue;
        };
        let is_described = |it: &Value<'_>| {
            it.is(Opcode::GetElementPtr) && is_descriptor(*ir, it.source_element_type())
        };
        if shuffle.instructions().iter().any(is_described) {
            pass.attempt(call, |_| mend(ir, shuffle, teams).ok_or(Reason::refusal(REFUSAL)));
        }
    }
}

fn mend<'m>(ir: Editor<'m>, shuffle: Function<'m>, teams: Option<TeamsReduce<'m>>) -> Option<()> {
    // Each helper, and which of its parameters is the thread's own list.
    let mut helpers = vec![(shuffle, 0)];
    let mut buffer = None;
    if let Some(teams) = teams {
        helpers.extend(
            [teams.reduce_to_slot.as_function()?, teams.reduce_from_slot.as_function()?]
                .map(|it| (it, 2)),
        );
        let environment = KernelEnvironment::around(*ir, teams.call.function())?;
        buffer = Some((environment, slot_bytes(*ir, teams.copy_to_slot.as_function()?)?));
    }
    let all = Vec::from_iter(helpers.iter().map(|&(helper, _)| temporaries(*ir, helper)));
    let copies = all[0].iter().map(|it| Some((address_copy(*ir, it)?, values_of(*ir, it)?)));
    let copies: Vec<_> = copies.collect::<Option<_>>()?;
    if copies.is_empty() || all.iter().any(|it| it.len() != copies.len()) {
        return None;
    }

    for ((helper, own_list), temporaries) in helpers.into_iter().zip(all) {
        temporaries.iter().for_each(|it| complete(ir, it, helper.parameters()[own_list]));
    }
    for (store, values) in copies {
        let builder = ir.before(store);
        let own = builder.load(ir.pointer(), store.operand(1));
        builder.copy_bytes(own, builder.flatten(values), ir.size_of(values.allocated_type()));
        ir.erase(store);
    }
    if let Some((environment, bytes)) = buffer {
        environment.set_reduction_bytes(ir, bytes.max(environment.reduction_bytes()));
    }
    Some(())
}

/// It starts as `CFI_cdesc_t` does: an address, a length, a version and four bytes.
fn is_descriptor<'m>(ir: Ir<'m>, ty: Type<'m>) -> bool {
    let header = [ir.pointer(), ir.int(64), ir.int(32), ir.int(8), ir.int(8), ir.int(8), ir.int(8)];
    ty.kind() == TypeKind::Struct
        && Vec::from_iter(ir.fields(ty).into_iter().map(|(_, field)| field)).starts_with(&header)
}

fn temporaries<'m>(ir: Ir<'m>, helper: Function<'m>) -> Vec<Temporary<'m>> {
    let locals = helper.instructions().into_iter().filter(|it| it.is(Opcode::Alloca));
    let descriptors = locals.filter(|it| is_descriptor(ir, it.allocated_type()));
    let temporary = |descriptor: Value<'m>| {
        let stores =
            Vec::from_iter(descriptor.accesses().into_iter().filter(|it| it.is(Opcode::Store)));
        let with = |index| stores.iter().find(|it| ir.place(it.operand(index)).base == descriptor);
        Some(Temporary { descriptor, filling: *with(1)?, slot: with(0)?.operand(1) })
    };
    descriptors.filter_map(temporary).collect()
}

/// The shuffle's room for another thread's values.
fn values_of<'m>(ir: Ir<'m>, temporary: &Temporary<'m>) -> Option<Value<'m>> {
    Some(ir.place(temporary.filling.operand(0)).base).filter(|it| it.is(Opcode::Alloca))
}

/// The store that gives the thread's own descriptor the address in `temporary`.
fn address_copy<'m>(ir: Ir<'m>, temporary: &Temporary<'m>) -> Option<Value<'m>> {
    let slot = ir.place(temporary.slot);
    let is_read = |it: &Value<'m>| it.is(Opcode::Load) && ir.place(it.operand(0)) == slot;
    let descriptor = slot.base.accesses().into_iter().find(is_read)?;
    let address = descriptor.only_user().filter(|it| it.is(Opcode::Load))?;
    address.only_user().filter(|it| it.is(Opcode::Store) && it.operand(0) == address)
}

fn slot_bytes<'m>(ir: Ir<'m>, copier: Function<'m>) -> Option<u64> {
    let (dominators, buffer) = (Dominators::of(copier), *copier.parameters().first()?);
    let slot = copier.instructions().into_iter().find(|it| {
        it.is(Opcode::GetElementPtr) && forwarded(ir, &dominators, it.operand(0)) == buffer
    })?;
    Some(ir.size_of(slot.source_element_type()))
}

fn complete<'m>(ir: Editor<'m>, temporary: &Temporary<'m>, own_list: Value<'m>) {
    let (builder, offset) = (ir.before(temporary.filling), ir.place(temporary.slot).offset);
    let entry = builder.element(ir.int(8), own_list, ir.int(64).constant(offset as u64));
    let (own, ty) = (builder.load(ir.pointer(), entry), temporary.descriptor.allocated_type());
    builder.store(builder.load(ty, own), temporary.descriptor);
}
