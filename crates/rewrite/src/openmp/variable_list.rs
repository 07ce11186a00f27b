//! The local array of pointers in which clang passes the variables of a clause.

use llvm::ir::{Ir, Opcode, Value};

use super::calls::AllocShared;
use crate::analysis::{Dominators, forwarded};

pub const POINTER_BYTES: i64 = 8;
const MAX_LENGTH: usize = 4096;

/// The size of each variable of the list at `list`.
pub fn listed_sizes<'m>(ir: Ir<'m>, list: Value<'m>) -> Option<Vec<u64>> {
    let list = Some(ir.place(list)).filter(|it| it.base.is(Opcode::Alloca) && it.offset == 0)?;
    let length = ir.object_size(list.base)? / POINTER_BYTES as u64;
    let mut sizes = vec![None; usize::try_from(length).ok().filter(|&it| it <= MAX_LENGTH)?];
    let dominators = Dominators::of(list.base.function());
    for access in list.base.accesses() {
        if access.callee().is_some_and(|callee| callee.name().starts_with("__kmpc_")) {
            continue;
        }
        let [value, address] = access.operands()[..] else { return None };
        let slot = ir.place(address);
        if !access.is(Opcode::Store)
            || slot.base != list.base
            || slot.offset % POINTER_BYTES != 0
            || value.ty() != ir.pointer()
        {
            return None;
        }
        let size = variable_size(ir, forwarded(ir, &dominators, value))?;
        let entry = sizes.get_mut(usize::try_from(slot.offset / POINTER_BYTES).ok()?)?;
        if entry.replace(size).is_some_and(|other| other != size) {
            return None;
        }
    }
    sizes.into_iter().collect()
}

/// The size of the variable that starts at `address`.
fn variable_size<'m>(ir: Ir<'m>, address: Value<'m>) -> Option<u64> {
    let place = Some(ir.place(address)).filter(|place| place.offset == 0)?;
    match AllocShared::of(place.base) {
        Some(allocation) => allocation.bytes.as_unsigned(),
        None => ir.object_size(place.base),
    }
}
