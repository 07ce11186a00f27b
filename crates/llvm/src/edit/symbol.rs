//! What the runtime's build reads and changes on functions, calls and variables: attributes,
//! sections, visibility and address spaces.

use std::{ffi::CStr, marker::PhantomData, ptr};

use inkwell::llvm_sys::{
    LLVMAttributeFunctionIndex, LLVMAttributeIndex, LLVMTypeKind, LLVMVisibility, core::*,
};

use super::{Ir, Type, Value, c_name, value::attribute_kind};
use crate::ir;

/// The index of the attributes of a whole function or call; the result has 0, and parameters 1 up.
pub const WHOLE: LLVMAttributeIndex = LLVMAttributeFunctionIndex;

impl<'m> Value<'m> {
    /// Whether a function or a call has the attribute `name` at `index`.
    pub fn has_attribute_at(self, index: LLVMAttributeIndex, name: &str) -> bool {
        let get =
            if self.is_call() { LLVMGetCallSiteEnumAttribute } else { LLVMGetEnumAttributeAtIndex };
        !ffi!(get(self.attributed(), index, attribute_kind(name))).is_null()
    }

    pub fn add_attribute_at(self, index: LLVMAttributeIndex, name: &str) {
        let context = ffi!(LLVMGetTypeContext(self.ty().0));
        let attribute = ffi!(LLVMCreateEnumAttribute(context, attribute_kind(name), 0));
        let add = if self.is_call() { LLVMAddCallSiteAttribute } else { LLVMAddAttributeAtIndex };
        ffi!(add(self.attributed(), index, attribute));
    }

    /// Says that a function or a call may do to any memory what it does to its arguments'.
    pub fn widen_argument_effects(self) {
        // `memory` has two bits for each kind: argument, inaccessible, errno and other memory.
        const OTHER_MEMORY_SHIFT: u32 = 6;
        let (context, kind) = (ffi!(LLVMGetTypeContext(self.ty().0)), attribute_kind("memory"));
        let get =
            if self.is_call() { LLVMGetCallSiteEnumAttribute } else { LLVMGetEnumAttributeAtIndex };
        let add = if self.is_call() { LLVMAddCallSiteAttribute } else { LLVMAddAttributeAtIndex };
        let old = ffi!(get(self.attributed(), WHOLE, kind));
        if !old.is_null() {
            let effects = ffi!(LLVMGetEnumAttributeValue(old));
            let effects = effects | (effects & 0b11) << OTHER_MEMORY_SHIFT;
            let new = ffi!(LLVMCreateEnumAttribute(context, kind, effects));
            ffi!(add(self.attributed(), WHOLE, new));
        }
    }

    /// Takes an attribute off a function or a call.
    pub fn remove_attribute(self, name: &str) {
        let remove = if self.is_call() {
            LLVMRemoveCallSiteEnumAttribute
        } else {
            LLVMRemoveEnumAttributeAtIndex
        };
        ffi!(remove(self.attributed(), WHOLE, attribute_kind(name)));
    }

    pub fn remove_string_attribute(self, key: &str) {
        let function = self.checked(LLVMIsAFunction);
        ffi!(LLVMRemoveStringAttributeAtIndex(
            function,
            WHOLE,
            key.as_ptr().cast(),
            key.len() as u32
        ));
    }

    /// Takes the metadata of the kind `name` off an instruction.
    pub fn remove_metadata(self, name: &str) {
        let context = ffi!(LLVMGetTypeContext(self.ty().0));
        let kind = ffi!(LLVMGetMDKindIDInContext(context, name.as_ptr().cast(), name.len() as u32));
        ffi!(LLVMSetMetadata(self.checked(LLVMIsAInstruction), kind, ptr::null_mut()));
    }

    pub fn set_string_attribute(self, key: &str, value: &str) {
        let function = self.checked(LLVMIsAFunction);
        let context = ffi!(LLVMGetTypeContext(self.ty().0));
        let (key_length, value_length) = (key.len() as u32, value.len() as u32);
        let (key, value) = (key.as_ptr().cast(), value.as_ptr().cast());
        let attribute =
            ffi!(LLVMCreateStringAttribute(context, key, key_length, value, value_length));
        ffi!(LLVMAddAttributeAtIndex(function, WHOLE, attribute));
    }

    fn attributed(self) -> inkwell::llvm_sys::prelude::LLVMValueRef {
        if self.is_call() { self.0 } else { self.checked(LLVMIsAFunction) }
    }

    pub fn is_assembly_call(self) -> bool {
        self.is_call() && Self::new(ffi!(LLVMGetCalledValue(self.0))).is(LLVMIsAInlineAsm)
    }

    /// Whether a global is LLVM's own: an intrinsic, or a list such as `llvm.used`.
    pub fn is_reserved(self) -> bool {
        self.name().starts_with("llvm.")
    }

    /// Takes a function or variable out of the section `name`, and says whether it was in it.
    pub fn leave_section(self, name: &str) -> bool {
        let section = ffi!(LLVMGetSection(self.checked(LLVMIsAGlobalObject)));
        let is_in =
            !section.is_null() && ffi!(CStr::from_ptr(section)).to_bytes() == name.as_bytes();
        if is_in {
            ffi!(LLVMSetSection(self.0, c"".as_ptr()));
        }
        is_in
    }

    pub fn visibility(self) -> LLVMVisibility {
        ffi!(LLVMGetVisibility(self.checked(LLVMIsAGlobalValue)))
    }

    pub fn set_visibility(self, visibility: LLVMVisibility) {
        ffi!(LLVMSetVisibility(self.checked(LLVMIsAGlobalValue), visibility));
    }
}

impl<'m> Ir<'m> {
    /// The functions, variables and aliases.
    pub fn globals(self) -> Vec<Value<'m>> {
        [self.functions(), self.variables(), self.aliases()].concat()
    }

    /// Replaces a variable with one in `address_space` that starts out undefined.
    pub fn relocate(self, old: Value<'m>, address_space: u32) {
        let name = c_name(&old.name());
        ffi!(LLVMSetValueName2(old.checked(LLVMIsAGlobalVariable), ptr::null(), 0));
        let ty = old.value_type();
        let new = Value::new(ffi!(LLVMAddGlobalInAddressSpace(
            self.0,
            ty.0,
            name.as_ptr(),
            address_space
        )));
        new.set_initializer(ty.undefined());
        new.set_linkage(old.linkage());
        new.set_visibility(old.visibility());
        new.set_alignment(ffi!(LLVMGetAlignment(old.0)));
        // LLVM folds this cast into the casts to a flat pointer that all uses go through.
        old.replace_uses(Value::new(ffi!(LLVMConstPointerCast(new.0, old.ty().0))));
        ffi!(LLVMDeleteGlobal(old.0));
    }
}

impl<'m> Type<'m> {
    /// As IR spells it.
    pub fn text(self) -> String {
        ffi!(ir::take_message(LLVMPrintTypeToString(self.0)))
    }

    /// The type of a vector's lanes.
    pub fn lane(self) -> Option<Self> {
        (self.kind() == LLVMTypeKind::LLVMVectorTypeKind)
            .then(|| Type(ffi!(LLVMGetElementType(self.0)), PhantomData))
    }

    /// What a function type returns, takes, and whether it takes more.
    pub fn signature(self) -> Option<(Self, Vec<Self>, bool)> {
        (self.kind() == LLVMTypeKind::LLVMFunctionTypeKind).then(|| {
            let mut parameters = vec![ptr::null_mut(); ffi!(LLVMCountParamTypes(self.0)) as usize];
            ffi!(LLVMGetParamTypes(self.0, parameters.as_mut_ptr()));
            let parameters = parameters.into_iter().map(|raw| Type(raw, PhantomData)).collect();
            let result = Type(ffi!(LLVMGetReturnType(self.0)), PhantomData);
            (result, parameters, ffi!(LLVMIsFunctionVarArg(self.0)) != 0)
        })
    }
}
