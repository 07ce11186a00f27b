//! Where pointers point, and what reaches a local variable.

use std::marker::PhantomData;

use inkwell::llvm_sys::{LLVMTypeKind, core::*, target::LLVMOffsetOfElement};

use super::{Ir, Opcode, Type, Value};

/// An address as an object and a constant distance from its start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place<'m> {
    pub base: Value<'m>,
    pub offset: i64,
}

impl<'m> Value<'m> {
    /// The integer that this one was widened or narrowed from.
    pub fn without_resizing(self) -> Self {
        match self.opcode() {
            Some(Opcode::LLVMZExt | Opcode::LLVMSExt | Opcode::LLVMTrunc) => {
                self.operand(0).without_resizing()
            }
            _ => self,
        }
    }

    fn is_derived_address(self) -> bool {
        matches!(self.opcode(), Some(Opcode::LLVMAddrSpaceCast | Opcode::LLVMGetElementPtr))
    }

    /// The users of this address and of addresses computed from it, without lifetime markers.
    pub fn accesses(self) -> Vec<Self> {
        let is_marker = |user: &Self| {
            user.callee().is_some_and(|callee| callee.name().starts_with("llvm.lifetime."))
        };
        let users = self.users().into_iter().filter(|user| !is_marker(user));
        users
            .flat_map(|it| if it.is_derived_address() { it.accesses() } else { vec![it] })
            .collect()
    }
}

impl<'m> Ir<'m> {
    /// Looks through casts and constant offsets.
    pub fn place(self, pointer: Value<'m>) -> Place<'m> {
        let mut place = Place { base: pointer, offset: 0 };
        while place.base.is_derived_address() {
            let Some(step) = self.constant_step(place.base) else { break };
            place = Place { base: place.base.operand(0), offset: place.offset.wrapping_add(step) };
        }
        place
    }

    fn constant_step(self, address: Value<'m>) -> Option<i64> {
        if address.has_opcode(Opcode::LLVMAddrSpaceCast) {
            return Some(0);
        }
        let mut ty = Type(ffi!(LLVMGetGEPSourceElementType(address.0)), PhantomData);
        let mut offset = 0i64;
        for (depth, index) in address.operands()[1..].iter().enumerate() {
            let index = index.as_int()?;
            let step = if depth > 0 && ty.kind() == LLVMTypeKind::LLVMStructTypeKind {
                let start = ffi!(LLVMOffsetOfElement(self.layout(), ty.0, index as u32));
                ty.0 = ffi!(LLVMStructGetTypeAtIndex(ty.0, index as u32));
                start as i64
            } else {
                if depth > 0 {
                    ty.0 = ffi!(LLVMGetElementType(ty.0));
                }
                index.wrapping_mul(self.size_of(ty) as i64)
            };
            offset = offset.wrapping_add(step);
        }
        Some(offset)
    }

    /// The size of a local or global variable, if it is a constant.
    pub fn object_size(self, object: Value<'m>) -> Option<u64> {
        if object.has_opcode(Opcode::LLVMAlloca) {
            let element = Type(ffi!(LLVMGetAllocatedType(object.0)), PhantomData);
            u64::try_from(object.operand(0).as_int()?).ok()?.checked_mul(self.size_of(element))
        } else {
            object.initializer().map(|initial| self.size_of(initial.ty()))
        }
    }

    /// Looks through the loads of a local variable that is written once, as -O0 makes them.
    pub fn forwarded(self, value: Value<'m>) -> Value<'m> {
        let only_store = || {
            let local = value.has_opcode(Opcode::LLVMLoad).then(|| self.place(value.operand(0)))?;
            let accesses =
                local.base.has_opcode(Opcode::LLVMAlloca).then(|| local.base.accesses())?;
            let mut others = accesses.into_iter().filter(|it| !it.has_opcode(Opcode::LLVMLoad));
            let store = others.next().filter(|it| it.has_opcode(Opcode::LLVMStore))?;
            let fits = self.place(store.operand(1)) == local && store.operand(0).ty() == value.ty();
            (fits && others.next().is_none()).then(|| store.operand(0))
        };
        only_store().unwrap_or(value)
    }
}
