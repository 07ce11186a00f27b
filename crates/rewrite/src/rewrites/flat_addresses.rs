//! On AMDGPU, flang uses addresses that can only mean the calling thread's stack in two wrong places: for
//! some values of a region, such as an array's extent, and in calls of the runtime, such as those for an
//! `atomic` on a complex number. They become ordinary addresses.

use llvm::ir::{Editor, Function, Ir, Opcode, Value};

use crate::{
    flang,
    openmp::calls::Parallel,
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "flat-addresses",
    summary: "Have Fortran pass regions and the runtime addresses that can point anywhere.",
    without: "A complex `atomic` writes to a wrong address, and some regions of generic kernels are refused.",
    phase: Phase::AsCompiled,
    run,
};

/// A field of the struct in which a region gets its variables.
struct Field<'m> {
    store: Value<'m>,
    /// In the region.
    loads: Vec<Value<'m>>,
}

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for call in flang::functions(*ir).into_iter().flat_map(Function::instructions) {
        let callee = call.callee().filter(|it| it.is_declaration());
        let name = callee.map(|it| it.name()).filter(|it| pass.target.entry_points.contains(it));
        if let Some(name) = name.filter(|_| call.arguments().into_iter().any(is_narrow)) {
            pass.attempt(call, |_| {
                let builder = ir.before(call);
                let flat = |it| if is_narrow(it) { builder.flatten(it) } else { it };
                let arguments = Vec::from_iter(call.arguments().into_iter().map(flat));
                ir.replace(call, builder.call(&name, call.ty(), &arguments));
                Ok(())
            });
        }
    }
    for parallel in flang::functions(*ir).into_iter().flat_map(Parallel::all_in) {
        let Some((record, parameter)) = record_of(*ir, parallel) else { continue };
        let fields = narrow_fields(*ir, record, parameter);
        if !fields.is_empty() {
            pass.attempt(parallel.call, |_| {
                widen(ir, record, parameter, &fields);
                Ok(())
            });
        }
    }
}

fn is_narrow(value: Value<'_>) -> bool {
    value.ty().address_space().is_some_and(|space| space != 0)
}

/// The struct, and the parameter that it is in a region which nothing else starts.
fn record_of<'m>(ir: Ir<'m>, parallel: Parallel<'m>) -> Option<(Value<'m>, Value<'m>)> {
    let region = parallel.region.as_function().filter(|it| it.only_user().is_some())?;
    let [_, _, parameter] = region.parameters()[..] else { return None };
    let list = Some(ir.place(parallel.captures).base).filter(|it| it.is(Opcode::Alloca))?;
    let capture = list.accesses().into_iter().find(|it| it.is(Opcode::Store))?;
    let record = ir.place(capture.operand(0)).base;
    (record.is(Opcode::Alloca) && ir.object_size(record).is_some()).then_some((record, parameter))
}

/// Those that hold a stack address, from which the region only loads.
fn narrow_fields<'m>(ir: Ir<'m>, record: Value<'m>, parameter: Value<'m>) -> Vec<Field<'m>> {
    let stores =
        record.accesses().into_iter().filter(|it| it.is(Opcode::Store) && is_narrow(it.operand(0)));
    let field = |store: Value<'m>| {
        let offset = ir.place(store.operand(1)).offset;
        let mut loads = parameter.accesses();
        loads.retain(|it| it.is(Opcode::Load) && ir.place(it.operand(0)).offset == offset);
        let is_only_read = |it: &Value<'m>| it.users().iter().all(|user| user.is(Opcode::Load));
        loads.iter().all(is_only_read).then_some(Field { store, loads })
    };
    stores.filter_map(field).collect()
}

/// The wider fields go after the others, which keep their places.
fn widen<'m>(ir: Editor<'m>, record: Value<'m>, parameter: Value<'m>, fields: &[Field<'m>]) {
    let (pointer, first) = (ir.pointer(), ir.object_size(record).unwrap_or_default().div_ceil(8));
    let larger = ir.before(record).alloca(pointer.array(first + fields.len() as u64));
    ir.set_alignment(larger, record.alignment().max(8));
    ir.replace(record, larger);
    for (Field { store, loads }, index) in fields.iter().zip(first..) {
        let (builder, index) = (ir.before(*store), ir.int(32).constant(index));
        builder.store(builder.flatten(store.operand(0)), builder.element(pointer, larger, index));
        ir.erase(*store);
        for &load in loads {
            let builder = ir.before(load);
            let flat = builder.load(pointer, builder.element(pointer, parameter, index));
            load.users().into_iter().for_each(|user| ir.set_address(user, flat));
            ir.erase(load);
        }
    }
}
