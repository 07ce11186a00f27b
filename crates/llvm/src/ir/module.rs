//! What a module holds, and what its data layout says.

use inkwell::llvm_sys::{core::*, prelude::*, target::*};

use super::{
    handles::{Function, Ir, Type, Value, chain},
    types::TypeKind,
};

impl<'m> Ir<'m> {
    pub(super) fn context(self) -> LLVMContextRef {
        // SAFETY: it takes any module.
        unsafe { LLVMGetModuleContext(self.0) }
    }

    pub fn functions(self) -> Vec<Function<'m>> {
        // SAFETY: both calls walk the list of functions.
        let all = unsafe { chain(LLVMGetFirstFunction(self.0), LLVMGetNextFunction) };
        all.map(|raw| Function(Value::new(raw))).collect()
    }

    /// The functions that have a body.
    pub fn definitions(self) -> Vec<Function<'m>> {
        self.functions().into_iter().filter(|function| !function.is_declaration()).collect()
    }

    pub fn variables(self) -> Vec<Value<'m>> {
        // SAFETY: both calls walk the list of variables.
        unsafe { chain(LLVMGetFirstGlobal(self.0), LLVMGetNextGlobal) }.map(Value::new).collect()
    }

    /// The functions, variables and aliases.
    pub fn globals(self) -> Vec<Value<'m>> {
        // SAFETY: both calls walk the list of aliases.
        let aliases = unsafe { chain(LLVMGetFirstGlobalAlias(self.0), LLVMGetNextGlobalAlias) };
        let functions = self.functions().into_iter().map(|function| *function);
        functions.chain(self.variables()).chain(aliases.map(Value::new)).collect()
    }

    pub fn function(self, name: &str) -> Option<Function<'m>> {
        // SAFETY: the pointer and the length are those of `name`.
        let raw =
            unsafe { LLVMGetNamedFunctionWithLength(self.0, name.as_ptr().cast(), name.len()) };
        Value::some(raw).map(Function)
    }

    pub fn variable(self, name: &str) -> Option<Value<'m>> {
        // SAFETY: the pointer and the length are those of `name`.
        Value::some(unsafe {
            LLVMGetNamedGlobalWithLength(self.0, name.as_ptr().cast(), name.len())
        })
    }

    /// The direct calls of the function `name`.
    pub fn calls_to(self, name: &str) -> Vec<Value<'m>> {
        self.function(name).map(Function::calls).unwrap_or_default()
    }

    /// The number of a `syncscope`, to compare with [`Value::scope_id`].
    pub fn scope_id(self, name: &str) -> u32 {
        // SAFETY: the pointer and the length are those of `name`.
        unsafe { LLVMGetSyncScopeID(self.context(), name.as_ptr().cast(), name.len()) }
    }

    /// The distance in bytes between two values in an array.
    pub fn size_of(self, ty: Type<'m>) -> u64 {
        // SAFETY: the type has a size.
        unsafe { LLVMABISizeOfType(LLVMGetModuleDataLayout(self.0), ty.sized()) }
    }

    pub fn alignment_of(self, ty: Type<'m>) -> u64 {
        // SAFETY: the type has a size.
        unsafe { LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(self.0), ty.sized()) }.into()
    }

    /// The offset and the type of each field of a struct.
    pub fn fields(self, ty: Type<'m>) -> Vec<(u64, Type<'m>)> {
        assert!(ty.kind() == TypeKind::Struct, "only a struct has fields");
        let raw = ty.sized();
        // SAFETY: it is a struct with a size, and each index is below its count of fields.
        unsafe {
            let layout = LLVMGetModuleDataLayout(self.0);
            let field = |index| {
                let offset = LLVMOffsetOfElement(layout, raw, index);
                (offset, Type::new(LLVMStructGetTypeAtIndex(raw, index)))
            };
            (0..LLVMCountStructElementTypes(raw)).map(field).collect()
        }
    }
}
