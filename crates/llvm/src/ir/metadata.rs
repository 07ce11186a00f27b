//! Source locations, and the other metadata that is read or written.

use std::ptr;

use inkwell::llvm_sys::{core::*, debuginfo::*, prelude::LLVMValueRef};

use super::{
    editor::Editor,
    handles::{Block, Function, Ir, Location, Value},
};
use crate::strings;

impl<'m> Value<'m> {
    pub fn location(self) -> Option<Location<'m>> {
        let instruction = self.is_instruction().then_some(self.0)?;
        // SAFETY: it is an instruction.
        Location::some(unsafe { LLVMInstructionGetDebugLoc(instruction) })
    }
}

impl Function<'_> {
    /// Whether debug information describes it, as it must if its code has locations.
    pub fn has_subprogram(self) -> bool {
        // SAFETY: it is a function.
        !unsafe { LLVMGetSubprogram(self.0.0) }.is_null()
    }
}

impl Location<'_> {
    pub fn line_and_column(self) -> (u32, u32) {
        // SAFETY: the handle is only made for a `DILocation`.
        unsafe { (LLVMDILocationGetLine(self.0), LLVMDILocationGetColumn(self.0)) }
    }

    /// Empty if the location names none.
    pub fn file(self) -> String {
        let mut length = 0;
        // SAFETY: a location has a scope, and a file's name comes with its length.
        unsafe {
            let file = LLVMDIScopeGetFile(LLVMDILocationGetScope(self.0));
            let start =
                if file.is_null() { ptr::null() } else { LLVMDIFileGetFilename(file, &mut length) };
            strings::copy_text(start, length as usize)
        }
    }

    pub fn inlined_at(self) -> Option<Self> {
        // SAFETY: the handle is only made for a `DILocation`, and so is the result.
        Self::some(unsafe { LLVMDILocationGetInlinedAt(self.0) })
    }
}

impl<'m> Ir<'m> {
    pub(super) fn metadata_kind(self, name: &str) -> u32 {
        // SAFETY: the pointer and the length are those of `name`.
        unsafe { LLVMGetMDKindIDInContext(self.context(), name.as_ptr().cast(), name.len() as u32) }
    }

    /// The integer that starts a function's or a variable's metadata of the kind `name`.
    pub fn metadata_number(self, global: Value<'m>, name: &str) -> Option<u64> {
        let (kind, mut count) = (self.metadata_kind(name), 0);
        // SAFETY: the entries are read below their count and then freed. What is attached to a
        // global is a node, whose operand is asked for only if it has one.
        let first = unsafe {
            let all = LLVMGlobalCopyAllMetadata(global.global_object(), &mut count);
            let node = (0..count as u32)
                .find(|&index| LLVMValueMetadataEntriesGetKind(all, index) == kind)
                .map(|index| LLVMValueMetadataEntriesGetMetadata(all, index));
            LLVMDisposeValueMetadataEntries(all);
            let node = LLVMMetadataAsValue(self.context(), node?);
            (LLVMGetMDNodeNumOperands(node) > 0).then(|| LLVMGetOperand(node, 0))?
        };
        Value::some(first)?.as_unsigned()
    }

    /// Whether the loop whose back edge leaves `latch` has a hint such as `llvm.loop.unroll.disable`.
    pub fn has_loop_hint(self, latch: Block<'m>, key: &str) -> bool {
        // SAFETY: a hint is a node, whose operand is asked for only if it has one. A context has one
        // string node for each text, and one value for each node.
        unsafe {
            let key = LLVMMDStringInContext2(self.context(), key.as_ptr().cast(), key.len());
            let key = LLVMMetadataAsValue(self.context(), key);
            let mut hints = self.loop_hints(latch).into_iter();
            hints.any(|it| LLVMGetMDNodeNumOperands(it) > 0 && LLVMGetOperand(it, 0) == key)
        }
    }

    fn loop_hints(self, latch: Block<'m>) -> Vec<LLVMValueRef> {
        // SAFETY: a terminator is an instruction, and the list has the room that was asked for.
        let operands = unsafe {
            let node = LLVMGetMetadata(latch.terminator().0, self.metadata_kind("llvm.loop"));
            if node.is_null() {
                return Vec::new();
            }
            let mut operands = vec![ptr::null_mut(); LLVMGetMDNodeNumOperands(node) as usize];
            LLVMGetMDNodeOperands(node, operands.as_mut_ptr());
            operands
        };
        // The first is the node itself.
        operands.into_iter().skip(1).filter(|it| !it.is_null()).collect()
    }
}

impl<'m> Editor<'m> {
    /// Takes the metadata of the kind `name` off an instruction.
    pub fn remove_metadata(self, from: Value<'m>, name: &str) {
        // SAFETY: it is an instruction, and null stands for no node.
        unsafe { LLVMSetMetadata(from.instruction(), self.metadata_kind(name), ptr::null_mut()) }
    }

    /// Places an instruction in its function, which debug information describes, but on no line.
    pub fn set_unknown_line(self, of: Value<'m>) {
        assert!(of.function().has_subprogram(), "a location needs a scope");
        // SAFETY: it is an instruction, a subprogram is a scope, and null stands for "not inlined".
        unsafe {
            let scope = LLVMGetSubprogram(of.function().0.0);
            let location =
                LLVMDIBuilderCreateDebugLocation(self.context(), 0, 0, scope, ptr::null_mut());
            LLVMInstructionSetDebugLoc(of.instruction(), location);
        }
    }

    /// Keeps the loop whose back edge leaves `latch` from being unrolled.
    pub fn keep_rolled(self, latch: Block<'m>) {
        self.add_loop_hint(latch, "llvm.loop.unroll.disable", None);
    }

    /// Keeps that loop from being vectorized, even if a pragma asks for it.
    pub fn keep_scalar(self, latch: Block<'m>) {
        self.add_loop_hint(latch, "llvm.loop.isvectorized", Some(self.int(32).constant(1)));
    }

    fn add_loop_hint(self, latch: Block<'m>, key: &str, value: Option<Value<'m>>) {
        let (context, kind) = (self.context(), self.metadata_kind("llvm.loop"));
        let branch = latch.terminator().0;
        // SAFETY: each list comes with its length. A loop's node has to name itself first, so it
        // starts out with a temporary node there, which replacing frees.
        unsafe {
            let mut hint = vec![LLVMMDStringInContext2(context, key.as_ptr().cast(), key.len())];
            hint.extend(value.map(|it| LLVMValueAsMetadata(it.0)));
            let itself = LLVMTemporaryMDNode(context, ptr::null_mut(), 0);
            let mut parts = vec![itself];
            parts.extend(self.loop_hints(latch).into_iter().map(|it| LLVMValueAsMetadata(it)));
            parts.push(LLVMMDNodeInContext2(context, hint.as_mut_ptr(), hint.len()));
            let node = LLVMMDNodeInContext2(context, parts.as_mut_ptr(), parts.len());
            LLVMMetadataReplaceAllUsesWith(itself, node);
            LLVMSetMetadata(branch, kind, LLVMMetadataAsValue(context, node));
        }
    }
}
