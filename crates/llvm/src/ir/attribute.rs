//! The attributes of functions and calls.

use inkwell::{
    llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeIndex, core::*, prelude::*},
    values::InstructionOpcode as Opcode,
};

use super::{
    editor::Editor,
    handles::{Function, Type, Value},
    value::ValueKind,
};
use crate::strings;

/// The part of a function or a call that an attribute is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Whole,
    Result,
    Parameter(usize),
}

impl Slot {
    fn index(self) -> LLVMAttributeIndex {
        match self {
            Self::Whole => LLVMAttributeFunctionIndex,
            Self::Result => 0,
            Self::Parameter(index) => index as u32 + 1,
        }
    }
}

fn kind_of(name: &str) -> u32 {
    // SAFETY: the pointer and the length are those of `name`.
    let kind = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
    assert!(kind != 0, "LLVM has no attribute `{name}`");
    kind
}

impl<'m> Value<'m> {
    fn attribute(self, slot: Slot, name: &str) -> Option<LLVMAttributeRef> {
        let (index, kind) = (slot.index(), kind_of(name));
        let found = match self.is(Opcode::Call) {
            // SAFETY: it is a call.
            true => unsafe { LLVMGetCallSiteEnumAttribute(self.0, index, kind) },
            // SAFETY: it is a function.
            false => unsafe {
                LLVMGetEnumAttributeAtIndex(self.of_kind(&[ValueKind::Function]), index, kind)
            },
        };
        (!found.is_null()).then_some(found)
    }

    /// Whether a function or a call has the attribute `name`.
    pub fn has_attribute(self, slot: Slot, name: &str) -> bool {
        self.attribute(slot, name).is_some()
    }

    /// The number of an attribute such as `align` or `memory`.
    pub fn attribute_number(self, slot: Slot, name: &str) -> Option<u64> {
        let found = self.attribute(slot, name)?;
        // SAFETY: the first call takes any attribute, and the second one that passes the first.
        unsafe { (LLVMIsEnumAttribute(found) != 0).then(|| LLVMGetEnumAttributeValue(found)) }
    }

    /// The type of an attribute such as `byval`.
    pub fn attribute_type(self, slot: Slot, name: &str) -> Option<Type<'m>> {
        let found = self.attribute(slot, name)?;
        // SAFETY: the first call takes any attribute, and the second one that passes the first.
        unsafe {
            (LLVMIsTypeAttribute(found) != 0).then(|| Type::new(LLVMGetTypeAttributeValue(found)))
        }
    }
}

impl Function<'_> {
    /// The value of a string attribute, such as `target-cpu`.
    pub fn string_attribute(self, key: &str) -> Option<String> {
        let (index, mut length) = (Slot::Whole.index(), 0);
        // SAFETY: the key comes with its length, and so does the value of what is found.
        unsafe {
            let found = LLVMGetStringAttributeAtIndex(
                self.0.0,
                index,
                key.as_ptr().cast(),
                key.len() as u32,
            );
            (!found.is_null()).then(|| {
                let start = LLVMGetStringAttributeValue(found, &mut length);
                strings::copy_text(start, length as usize)
            })
        }
    }
}

impl Value<'_> {
    /// Whether this is a call that [`Editor::mark`] has given `key`.
    pub fn has_mark(self, key: &str) -> bool {
        let (index, start, length) = (Slot::Whole.index(), key.as_ptr().cast(), key.len() as u32);
        // SAFETY: it is a call, and the key comes with its length.
        self.is(Opcode::Call)
            && unsafe { !LLVMGetCallSiteStringAttribute(self.0, index, start, length).is_null() }
    }
}

impl Function<'_> {
    /// Whether it was compiled to take subnormal 32-bit floats for zero.
    pub fn flushes_floats(self) -> bool {
        let modes = ["denormal-fp-math-f32", "denormal-fp-math"];
        let mode = modes.into_iter().find_map(|key| self.string_attribute(key));
        mode.is_some_and(|mode| mode.starts_with("preserve-sign"))
    }
}

impl<'m> Editor<'m> {
    /// Gives a function or a call an attribute that has no argument.
    pub fn add_attribute(self, to: Value<'m>, slot: Slot, name: &str) {
        self.set_attribute_number(to, slot, name, 0);
    }

    pub fn set_attribute_number(self, on: Value<'m>, slot: Slot, name: &str, number: u64) {
        // SAFETY: it takes any context, and a kind that LLVM gave.
        let attribute = unsafe { LLVMCreateEnumAttribute(self.context(), kind_of(name), number) };
        self.attach(on, slot, attribute);
    }

    /// Sets an attribute such as `byval`.
    pub fn set_attribute_type(self, on: Value<'m>, slot: Slot, name: &str, ty: Type<'m>) {
        // SAFETY: it takes any context and type, and a kind that LLVM gave.
        self.attach(on, slot, unsafe {
            LLVMCreateTypeAttribute(self.context(), kind_of(name), ty.0)
        });
    }

    /// Gives a call a string attribute, which means nothing to LLVM.
    pub fn mark(self, call: Value<'m>, key: &str) {
        let (start, length) = (key.as_ptr().cast(), key.len() as u32);
        // SAFETY: the key comes with its length, and the value is empty.
        let mark = unsafe { LLVMCreateStringAttribute(self.context(), start, length, start, 0) };
        self.attach(call, Slot::Whole, mark);
    }

    fn attach(self, on: Value<'m>, slot: Slot, attribute: LLVMAttributeRef) {
        match on.is(Opcode::Call) {
            // SAFETY: it is a call.
            true => unsafe { LLVMAddCallSiteAttribute(on.0, slot.index(), attribute) },
            // SAFETY: it is a function.
            false => unsafe {
                LLVMAddAttributeAtIndex(on.of_kind(&[ValueKind::Function]), slot.index(), attribute)
            },
        }
    }

    pub fn remove_attribute(self, from: Value<'m>, slot: Slot, name: &str) {
        let (index, kind) = (slot.index(), kind_of(name));
        match from.is(Opcode::Call) {
            // SAFETY: it is a call.
            true => unsafe { LLVMRemoveCallSiteEnumAttribute(from.0, index, kind) },
            // SAFETY: it is a function.
            false => unsafe {
                LLVMRemoveEnumAttributeAtIndex(from.of_kind(&[ValueKind::Function]), index, kind)
            },
        }
    }

    pub fn set_string_attribute(self, on: Function<'m>, key: &str, value: &str) {
        let (key_length, value_length) = (key.len() as u32, value.len() as u32);
        let (key, value) = (key.as_ptr().cast(), value.as_ptr().cast());
        // SAFETY: both strings come with their lengths, and LLVM copies them.
        unsafe {
            let attribute =
                LLVMCreateStringAttribute(self.context(), key, key_length, value, value_length);
            LLVMAddAttributeAtIndex(on.0.0, Slot::Whole.index(), attribute);
        }
    }

    pub fn remove_string_attribute(self, from: Function<'m>, key: &str) {
        let (index, length) = (Slot::Whole.index(), key.len() as u32);
        // SAFETY: the key comes with its length.
        unsafe { LLVMRemoveStringAttributeAtIndex(from.0.0, index, key.as_ptr().cast(), length) }
    }
}
