//! The runtime cannot see a reduction's values, so it steers the compiler's helpers, which pass them between
//! warps one word and two barriers at a time. A reduction of up to 256 bytes of scalars, arrays and structs
//! over a whole block becomes this instead:
//!
//! ```text
//! for (distance = 1; distance < warp_size; distance *= 2)
//!   value = value OP shuffle_down(value, distance)
//! if (warps == 1) return
//! if (lane == 0) slots[warp] = value
//! barrier
//! if (thread == 0) for (warp = 1; warp < warps; warp++) value = value OP slots[warp]
//! ```
//!
//! The slots take no more shared memory than the runtime's, or than one value. If they are too few, the
//! warps take turns at them. Fortran's arrays, and code compiled at `-O0`, take the general way.

use llvm::ir::{Function, Ir, Opcode, Slot, Type, TypeKind, Value};

use crate::{
    analysis::Loops,
    flang,
    openmp::{
        calls::{BlockReduce, ParallelReduce},
        kernel::{KernelEnvironment, NOT_IN_KERNEL, whole_team_call},
        reach::require_direct,
        tree::{Shape, Tree, Variable},
        variable_list::listed_variables,
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "unrolled-reductions",
    summary: "Reduce within a team with a shuffle tree and one barrier.",
    without: "The runtime cannot see the values, so it needs two barriers for every word.",
    phase: Phase::Promoted,
    run,
};

/// Two copies of the variables are kept in registers.
const MAX_BYTES: u64 = 256;

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for site in ParallelReduce::all(*ir) {
        pass.attempt(site.call, |pass| {
            let (_, environment) = whole_team_call(*ir, site.call.function())?;
            // However the region is started, there is a barrier between two runs of it.
            let repeats = may_repeat(site.call);
            let is_first = unroll(
                pass,
                site.call,
                [site.list, site.shuffle_and_reduce],
                environment,
                repeats,
            )?;
            ir.replace(site.call, ir.before(site.call).resize(is_first, site.call.ty()));
            Ok(())
        });
    }
    for site in BlockReduce::all(*ir) {
        pass.attempt(site.call, |pass| {
            let environment =
                KernelEnvironment::of(*ir, site.call.function()).ok_or(NOT_IN_KERNEL)?;
            let repeats = may_repeat(site.call);
            unroll(pass, site.call, [site.list, site.shuffle_and_reduce], environment, repeats)?;
            ir.erase(site.call);
            Ok(())
        });
    }
}

fn may_repeat(call: Value<'_>) -> bool {
    Loops::of(call.function()).around(call.block()).is_some()
}

fn unroll<'m>(
    pass: &Pass<'_, 'm>,
    call: Value<'m>,
    [list, shuffle]: [Value<'m>; 2],
    environment: KernelEnvironment<'m>,
    repeats: bool,
) -> Result<Value<'m>, Reason> {
    let ir = pass.ir;
    require_direct(pass.target)?;
    let combine = shuffle.as_function().and_then(combining_function).ok_or(Reason::UNRECOGNIZED)?;
    let variables = listed_variables(*ir, list)
        .and_then(|all| all.into_iter().map(|it| variable(*ir, it)).collect());
    let variables: Vec<Variable<'m>> = variables
        .ok_or("a variable has no fixed size, has a descriptor, or other threads may reach it")?;
    let bytes: u64 = variables.iter().map(|it| it.bytes).sum();
    require(
        (1..=MAX_BYTES).contains(&bytes),
        format!("its variables take more than {MAX_BYTES} bytes"),
    )?;

    for variable in &variables {
        ir.set_alignment(variable.address, variable.alignment.max(8));
    }
    if !combine.has_attribute(Slot::Whole, "noinline") {
        ir.add_attribute(*combine, Slot::Whole, "alwaysinline");
    }
    let shape = Shape {
        warp_size: pass.target.warp_size,
        max_threads: environment.max_threads(),
        shared_space: pass.address_spaces().shared,
        repeats,
    };
    Ok(Tree::reduce(ir, call, &variables, combine, shape))
}

/// The function by which the shuffle helper combines the other lane's list into its own.
fn combining_function(shuffle: Function<'_>) -> Option<Function<'_>> {
    let callees = shuffle.instructions().into_iter().filter_map(Value::callee);
    let [combine] = Vec::from_iter(callees.filter(|it| !it.is_declaration()))[..] else {
        return None;
    };
    (combine.name().contains("reduction_func") && combine.parameters().len() == 2)
        .then_some(combine)
}

fn variable<'m>(ir: Ir<'m>, address: Value<'m>) -> Option<Variable<'m>> {
    let parts = parts(ir, address.is(Opcode::Alloca).then(|| address.allocated_type())?);
    // flang's helpers follow a pointer, where clang's copy it.
    if flang::is_fortran(address.function()) && parts.iter().any(|it| it.address_space().is_some())
    {
        return None;
    }
    let loads = address.accesses().into_iter().filter(|it| it.is(Opcode::Load));
    let parts = Vec::from_iter(parts.into_iter().chain(loads.map(Value::ty)));
    let is_word = |it: &Type<'m>| matches!(it.number_bits(), Some(32 | 64));
    let word = parts.into_iter().filter(is_word).max_by_key(|it| it.number_bits());
    let (bytes, alignment) = (ir.object_size(address)?, address.alignment());
    Some(Variable { address, bytes, alignment, word: word.unwrap_or(ir.int(32)) })
}

/// The types of the numbers and pointers in `ty`.
fn parts<'m>(ir: Ir<'m>, ty: Type<'m>) -> Vec<Type<'m>> {
    match ty.kind() {
        TypeKind::Array { element, .. } => parts(ir, element),
        TypeKind::Struct => ir.fields(ty).into_iter().flat_map(|(_, it)| parts(ir, it)).collect(),
        _ => vec![ty],
    }
}
