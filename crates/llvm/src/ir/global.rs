//! Reading functions, variables and aliases.

use std::{collections::HashSet, ffi::CStr};

use inkwell::{
    GlobalVisibility,
    llvm_sys::{LLVMCallConv, LLVMUnnamedAddr, core::*, prelude::*},
    module::Linkage,
};

use super::{
    handles::{Block, Function, Type, Value, chain},
    value::ValueKind,
};

impl<'m> Value<'m> {
    /// The raw handle, for a call that takes any global.
    #[track_caller]
    pub(super) fn global(self) -> LLVMValueRef {
        self.of_kind(&[ValueKind::Function, ValueKind::Variable, ValueKind::Alias])
    }

    /// The raw handle, for a call that takes a global with storage of its own.
    #[track_caller]
    pub(super) fn global_object(self) -> LLVMValueRef {
        self.of_kind(&[ValueKind::Function, ValueKind::Variable])
    }

    /// The type of what a variable holds, or of a function.
    pub fn value_type(self) -> Type<'m> {
        // SAFETY: it is a global.
        Type::new(unsafe { LLVMGlobalGetValueType(self.global()) })
    }

    pub fn is_declaration(self) -> bool {
        // SAFETY: it is a global.
        unsafe { LLVMIsDeclaration(self.global()) != 0 }
    }

    /// Whether a global is LLVM's own: an intrinsic, or a list such as `llvm.used`.
    pub fn is_reserved(self) -> bool {
        self.name().starts_with("llvm.")
    }

    pub fn linkage(self) -> Linkage {
        // SAFETY: it is a global.
        unsafe { LLVMGetLinkage(self.global()) }.into()
    }

    pub fn is_local(self) -> bool {
        matches!(self.linkage(), Linkage::Internal | Linkage::Private)
    }

    pub fn visibility(self) -> GlobalVisibility {
        // SAFETY: it is a global.
        unsafe { LLVMGetVisibility(self.global()) }.into()
    }

    pub fn has_significant_address(self) -> bool {
        // SAFETY: it is a global.
        unsafe { LLVMGetUnnamedAddress(self.global()) == LLVMUnnamedAddr::LLVMNoUnnamedAddr }
    }

    /// Empty unless it names one.
    pub fn section(self) -> String {
        // SAFETY: it is a function or a variable, whose section is null or a C string.
        unsafe {
            let name = LLVMGetSection(self.global_object());
            if name.is_null() {
                String::new()
            } else {
                CStr::from_ptr(name).to_string_lossy().into()
            }
        }
    }

    pub fn initializer(self) -> Option<Self> {
        // SAFETY: it is a variable.
        self.is_variable().then(|| Self::some(unsafe { LLVMGetInitializer(self.0) }))?
    }

    pub fn is_constant_variable(self) -> bool {
        // SAFETY: it is a variable.
        self.is_variable() && unsafe { LLVMIsGlobalConstant(self.0) } != 0
    }

    /// The functions and variables that name a global, through any constants, with repeats.
    pub fn referrers(self) -> Vec<Self> {
        let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), self.users());
        while let Some(user) = pending.pop() {
            if user.is_instruction() {
                found.push(*user.function());
            } else if user.is_global() {
                found.push(user);
            } else if seen.insert(user) {
                pending.extend(user.users());
            }
        }
        found
    }
}

impl<'m> Function<'m> {
    pub fn parameters(self) -> Vec<Value<'m>> {
        // SAFETY: both calls walk a function's parameters.
        unsafe { chain(LLVMGetFirstParam(self.0.0), LLVMGetNextParam) }.map(Value::new).collect()
    }

    /// The first is the entry.
    pub fn blocks(self) -> Vec<Block<'m>> {
        // SAFETY: both calls walk a function's blocks.
        let blocks = unsafe { chain(LLVMGetFirstBasicBlock(self.0.0), LLVMGetNextBasicBlock) };
        blocks.map(Block::new).collect()
    }

    #[track_caller]
    pub fn entry(self) -> Block<'m> {
        // SAFETY: it takes any function, and returns null for a declaration.
        Block::new(unsafe { LLVMGetFirstBasicBlock(self.0.0) })
    }

    pub fn instructions(self) -> Vec<Value<'m>> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    /// The direct calls of this function.
    pub fn calls(self) -> Vec<Value<'m>> {
        self.users().into_iter().filter(|user| user.callee() == Some(self)).collect()
    }

    pub fn is_kernel(self) -> bool {
        let kernels = [LLVMCallConv::LLVMAMDGPUKERNELCallConv, LLVMCallConv::LLVMPTXKernelCallConv];
        // SAFETY: it is a function.
        kernels.map(|it| it as u32).contains(&unsafe { LLVMGetFunctionCallConv(self.0.0) })
    }
}
