//! Where pointers point, and what reaches a variable.

use inkwell::values::InstructionOpcode as Opcode;

use super::{
    handles::{Ir, Value},
    types::TypeKind,
};

/// An address as an object and a constant distance from its start.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place<'m> {
    pub base: Value<'m>,
    pub offset: i64,
}

impl Value<'_> {
    fn is_derived_address(self) -> bool {
        matches!(self.opcode(), Some(Opcode::AddrSpaceCast | Opcode::GetElementPtr))
    }

    pub fn is_lifetime_marker(self) -> bool {
        self.callee().is_some_and(|callee| callee.name().starts_with("llvm.lifetime."))
    }

    /// The users of this address and of addresses computed from it, without lifetime markers.
    pub fn accesses(self) -> Vec<Self> {
        let (mut found, mut pending) = (Vec::new(), self.users());
        pending.reverse();
        while let Some(user) = pending.pop() {
            // In unreachable code an address can be computed from itself.
            if user.is_derived_address() && user != self {
                pending.extend(user.users().into_iter().rev());
            } else if !user.is_lifetime_marker() {
                found.push(user);
            }
        }
        found
    }
}

impl<'m> Ir<'m> {
    /// Looks through casts and constant offsets.
    pub fn place(self, pointer: Value<'m>) -> Place<'m> {
        // Unreachable code can hold a cycle of addresses.
        const MAX_STEPS: usize = 256;
        let mut place = Place { base: pointer, offset: 0 };
        for _ in 0..MAX_STEPS {
            let Some(step) = self.constant_step(place.base) else { break };
            place = Place { base: place.base.operand(0), offset: place.offset.wrapping_add(step) };
        }
        place
    }

    fn constant_step(self, address: Value<'m>) -> Option<i64> {
        match address.opcode()? {
            Opcode::AddrSpaceCast => return Some(0),
            Opcode::GetElementPtr => {}
            _ => return None,
        }
        let (mut ty, mut offset) = (address.source_element_type(), 0i64);
        for (depth, index) in address.operands()[1..].iter().enumerate() {
            let (index, step) = (index.as_int()?, |ty| self.size_of(ty) as i64);
            let (distance, inner) = match ty.kind() {
                _ if depth == 0 => (index.wrapping_mul(step(ty)), ty),
                TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => {
                    (index.wrapping_mul(step(element)), element)
                }
                _ => {
                    let (start, field) = *self.fields(ty).get(usize::try_from(index).ok()?)?;
                    (start as i64, field)
                }
            };
            (offset, ty) = (offset.wrapping_add(distance), inner);
        }
        Some(offset)
    }

    /// The size of a local or global variable, if it is a constant.
    pub fn object_size(self, object: Value<'m>) -> Option<u64> {
        if object.is(Opcode::Alloca) {
            object.operand(0).as_unsigned()?.checked_mul(self.size_of(object.allocated_type()))
        } else {
            object.initializer().map(|initial| self.size_of(initial.ty()))
        }
    }
}
