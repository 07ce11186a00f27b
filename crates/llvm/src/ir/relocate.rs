//! Replacing a variable, which frees the constants that named it. So no handle may be about.

use std::ptr;

use inkwell::llvm_sys::core::*;

use super::editor::Editor;

/// Replaces each variable in `section` with one in `address_space` that starts out undefined.
pub(crate) fn relocate(
    module: &mut inkwell::module::Module<'_>,
    section: &str,
    address_space: u32,
) {
    Editor::lend(module, |editor| {
        for old in editor.variables().into_iter().filter(|it| it.section() == section) {
            let name = old.name();
            // SAFETY: it takes any value, and there are no bytes to read.
            unsafe { LLVMSetValueName2(old.0, ptr::null(), 0) };
            let new = editor.add_variable(&name, address_space, old.value_type().undefined());
            editor.set_linkage(new, old.linkage());
            editor.set_visibility(new, old.visibility());
            if old.alignment() != 0 {
                editor.set_alignment(new, old.alignment());
            }
            // SAFETY: the cast has the type of `old`. The only handles are those of the variables
            // still to come, which are not freed. LLVM folds this cast into the casts to a flat
            // pointer that all uses go through.
            unsafe {
                LLVMReplaceAllUsesWith(old.0, LLVMConstPointerCast(new.0, old.ty().0));
                LLVMDeleteGlobal(old.0);
            }
        }
    });
}
