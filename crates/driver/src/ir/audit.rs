//! Finds what would link in silence and then break or bloat a user's kernel.

use std::collections::HashSet;

use llvm::{
    Module,
    ir::{Opcode, Slot, Value},
};
use targets::Family;

/// A function that reaches a barrier or a shuffle, but that LLVM may duplicate or move.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NotConvergent {
    pub function: String,
    pub operation: String,
}

/// A vector load or store of a variable in shared memory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VectorAccess {
    pub function: String,
    pub variable: String,
}

pub fn not_convergent(module: &Module<'_>) -> Vec<NotConvergent> {
    let mut pending = Vec::new();
    for function in module.ir().functions() {
        if function.is_reserved() && function.has_attribute(Slot::Whole, "convergent") {
            pending.extend(function.calls().iter().map(|call| (call.function(), function.name())));
        }
        let is_convergent_assembly = |step: &Value<'_>| {
            step.is_assembly_call() && step.has_attribute(Slot::Whole, "convergent")
        };
        if function.instructions().iter().any(is_convergent_assembly) {
            pending.push((function, "inline assembly".to_owned()));
        }
    }
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    while let Some((function, operation)) = pending.pop() {
        if !seen.insert(function) {
            continue;
        }
        pending.extend(function.calls().iter().map(|call| (call.function(), operation.clone())));
        // Nothing on the device calls a kernel.
        if !function.has_attribute(Slot::Whole, "convergent") && !function.is_kernel() {
            found.push(NotConvergent { function: function.name(), operation });
        }
    }
    found
}

pub fn vector_accesses_to_team_state(module: &Module<'_>, family: Family) -> Vec<VectorAccess> {
    let mut found = Vec::new();
    for variable in module.ir().variables() {
        if variable.is_declaration()
            || variable.ty().address_space() != Some(family.capabilities().address_spaces.shared)
        {
            continue;
        }
        for access in vector_accesses(variable) {
            let access =
                VectorAccess { function: access.function().name(), variable: variable.name() };
            if !found.contains(&access) {
                found.push(access);
            }
        }
    }
    found
}

/// Follows the address of `variable` through offsets, casts and choices between addresses.
fn vector_accesses(variable: Value<'_>) -> Vec<Value<'_>> {
    use Opcode::*;
    let (mut pending, mut seen, mut found) = (vec![variable], HashSet::new(), Vec::new());
    while let Some(address) = pending.pop() {
        for user in address.users() {
            let moved = match user.opcode() {
                Some(Load) => user,
                Some(Store) => user.operand(0),
                Some(GetElementPtr | AddrSpaceCast | Select | Phi) => {
                    pending.extend(seen.insert(user).then_some(user));
                    continue;
                }
                _ => continue,
            };
            found.extend(moved.ty().lane().map(|_| user));
        }
    }
    found
}
