//! Looking through what unoptimized code puts between a value and its use.

use llvm::ir::{Ir, Opcode, Value};

use super::dominators::Dominators;

/// The integer that `value` was widened or narrowed from.
pub fn without_resizing(value: Value<'_>) -> Value<'_> {
    match value.opcode() {
        Some(Opcode::ZExt | Opcode::SExt | Opcode::Trunc) => without_resizing(value.operand(0)),
        _ => value,
    }
}

/// Looks through the load of a local variable that is written once, before that load.
pub fn forwarded<'m>(ir: Ir<'m>, dominators: &Dominators<'m>, value: Value<'m>) -> Value<'m> {
    let only_store = || {
        let local = value.is(Opcode::Load).then(|| ir.place(value.operand(0)))?;
        let accesses = local.base.is(Opcode::Alloca).then(|| local.base.accesses())?;
        let mut others = accesses.into_iter().filter(|it| !it.is(Opcode::Load));
        let store = others.next().filter(|it| it.is(Opcode::Store))?;
        let fits = ir.place(store.operand(1)) == local && store.operand(0).ty() == value.ty();
        (fits && others.next().is_none() && dominators.precedes(store, value))
            .then(|| store.operand(0))
    };
    only_store().unwrap_or(value)
}
