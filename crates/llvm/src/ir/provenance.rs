//! Where code came from: the names in debug information and in alias tags, and annotations.

use std::ptr;

use inkwell::llvm_sys::{LLVMDbgRecordKind, core::*, debuginfo::*, prelude::*};

use super::{
    editor::Editor,
    handles::{Ir, Location, Value, chain},
};
use crate::strings;

/// Passes copy this kind of metadata to what they make of an instruction, and never act on it.
const ANNOTATION: &str = "annotation";

/// The places of some operands in LLVM's nodes, which its C API has no functions for.
const SCOPE_PARENT: usize = 1;
const FUNCTION_NAME: usize = 2;
const FUNCTION_SYMBOL: usize = 3;
const VARIABLE_NAME: usize = 1;
const ACCESS_TYPE: usize = 1;
const TYPE_NAME: usize = 0;

impl Location<'_> {
    /// The folder that a relative [`file`](Self::file) starts in.
    pub fn folder(self) -> String {
        let mut length = 0;
        // SAFETY: a location has a scope, and a file's folder comes with its length.
        unsafe {
            let file = LLVMDIScopeGetFile(LLVMDILocationGetScope(self.0));
            let start = if file.is_null() {
                ptr::null()
            } else {
                LLVMDIFileGetDirectory(file, &mut length)
            };
            strings::copy_text(start, length as usize)
        }
    }
}

impl<'m> Ir<'m> {
    /// The symbol of the function that a location was written in, or else its name.
    pub fn function_at(self, location: Location<'m>) -> Option<String> {
        // SAFETY: a location's scope is a subprogram, or a block whose parent is such a scope.
        unsafe {
            let mut scope = LLVMDILocationGetScope(location.0);
            while !matches!(
                LLVMGetMetadataKind(scope),
                LLVMMetadataKind::LLVMDISubprogramMetadataKind
            ) {
                scope = LLVMValueAsMetadata(self.node_operand(scope, SCOPE_PARENT)?);
            }
            self.node_text(scope, FUNCTION_SYMBOL).or_else(|| self.node_text(scope, FUNCTION_NAME))
        }
    }

    /// The address and the name of each local variable that is declared just before an instruction.
    pub fn declared_before(self, instruction: Value<'m>) -> Vec<(Value<'m>, String)> {
        // SAFETY: it is an instruction, and only a declaration is asked for its variable, a node.
        unsafe {
            let records =
                chain(LLVMGetFirstDbgRecord(instruction.instruction()), LLVMGetNextDbgRecord);
            let declarations = records.filter(|&record| {
                matches!(LLVMDbgRecordGetKind(record), LLVMDbgRecordKind::LLVMDbgRecordDeclare)
            });
            let named = declarations.filter_map(|record| {
                let name =
                    self.node_text(LLVMDbgVariableRecordGetVariable(record), VARIABLE_NAME)?;
                Some((Value::some(LLVMDbgVariableRecordGetValue(record, 0))?, name))
            });
            named.collect()
        }
    }

    pub fn has_annotation(self, instruction: Value<'m>, text: &str) -> bool {
        // SAFETY: it is an instruction, and what is attached to one is a node.
        unsafe {
            let node = LLVMGetMetadata(instruction.instruction(), self.metadata_kind(ANNOTATION));
            !node.is_null() && self.node_text(LLVMValueAsMetadata(node), 0).as_deref() == Some(text)
        }
    }

    /// The front end's name for what an instruction accesses, from its type-based alias tag.
    pub fn accessed_type(self, instruction: Value<'m>) -> Option<String> {
        // SAFETY: it is an instruction, and the verifier has seen that a tag and its types are nodes.
        unsafe {
            let tag = LLVMGetMetadata(instruction.instruction(), self.metadata_kind("tbaa"));
            let tag = LLVMValueAsMetadata(Some(tag).filter(|it| !it.is_null())?);
            self.node_text(LLVMValueAsMetadata(self.node_operand(tag, ACCESS_TYPE)?), TYPE_NAME)
        }
    }

    /// # Safety
    /// `node` is a node of this module.
    unsafe fn node_operand(self, node: LLVMMetadataRef, index: usize) -> Option<LLVMValueRef> {
        // SAFETY: it is a node, and the operand is asked for only if it has one there.
        unsafe {
            let node = LLVMMetadataAsValue(self.context(), node);
            let is_there = index < LLVMGetMDNodeNumOperands(node) as usize;
            is_there.then(|| LLVMGetOperand(node, index as u32)).filter(|it| !it.is_null())
        }
    }

    /// # Safety
    /// As for [`Self::node_operand`].
    unsafe fn node_text(self, node: LLVMMetadataRef, index: usize) -> Option<String> {
        let mut length = 0;
        // SAFETY: a string comes with its length, which is 0 for any other operand.
        let text = unsafe {
            let start = LLVMGetMDString(self.node_operand(node, index)?, &mut length);
            strings::copy_text(start, length as usize)
        };
        Some(text).filter(|text| !text.is_empty())
    }
}

impl Editor<'_> {
    /// Marks every instruction of the module, in a way that outlasts inlining.
    pub fn annotate_all(self, text: &str) {
        let (context, kind) = (self.context(), self.metadata_kind(ANNOTATION));
        // SAFETY: the string and the list come with their lengths, and each value is an instruction.
        unsafe {
            let mut string = LLVMMDStringInContext2(context, text.as_ptr().cast(), text.len());
            let node = LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, &mut string, 1));
            for each in self.definitions().into_iter().flat_map(|it| it.instructions()) {
                LLVMSetMetadata(each.instruction(), kind, node);
            }
        }
    }
}
