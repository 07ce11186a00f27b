//! The local array of pointers in which clang passes the variables of a clause.

use abi::entry::BlockReduce;
use llvm::ir::{Ir, Opcode, Value};

use super::locals;
use crate::analysis::{Dominators, forwarded};

pub const POINTER_BYTES: i64 = 8;
const MAX_LENGTH: usize = 4096;

/// The size of each variable of the list at `list`.
pub fn listed_sizes<'m>(ir: Ir<'m>, list: Value<'m>) -> Option<Vec<u64>> {
    listed_variables(ir, list)?.into_iter().map(|variable| locals::size_of(ir, variable)).collect()
}

/// The object that each entry of the list at `list` points to the start of.
pub fn listed_variables<'m>(ir: Ir<'m>, list: Value<'m>) -> Option<Vec<Value<'m>>> {
    let list = Some(ir.place(list)).filter(|it| it.base.is(Opcode::Alloca) && it.offset == 0)?;
    let length = ir.object_size(list.base)? / POINTER_BYTES as u64;
    let mut variables = vec![None; usize::try_from(length).ok().filter(|&it| it <= MAX_LENGTH)?];
    let dominators = Dominators::of(list.base.function());
    for access in list.base.accesses() {
        let is_runtime = |name: String| name.starts_with("__kmpc_") || name == BlockReduce::NAME;
        if access.callee().is_some_and(|callee| is_runtime(callee.name())) {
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
        let variable =
            Some(ir.place(forwarded(ir, &dominators, value))).filter(|it| it.offset == 0)?.base;
        let entry = variables.get_mut(usize::try_from(slot.offset / POINTER_BYTES).ok()?)?;
        if entry.replace(variable).is_some_and(|other| other != variable) {
            return None;
        }
    }
    variables.into_iter().collect()
}
