//! Changing what other modules know a global as.

use std::ptr;

use inkwell::{llvm_sys::core::*, module::Linkage};

use super::{editor::Editor, handles::Value, value::ValueKind};

impl<'m> Editor<'m> {
    /// It gets a suffix if `name` is taken.
    pub fn rename(self, global: Value<'m>, name: &str) {
        // SAFETY: it is a global, and the name comes with its length.
        unsafe { LLVMSetValueName2(global.global(), name.as_ptr().cast(), name.len()) }
    }

    /// Leaves a variable for another module to define. A constant's value is still known here.
    pub fn define_elsewhere(self, variable: Value<'m>) {
        self.internalize(variable);
        if variable.is_constant_variable() {
            return self.set_linkage(variable, Linkage::AvailableExternally);
        }
        // SAFETY: it is a variable, and null stands for no initializer.
        unsafe { LLVMSetInitializer(variable.of_kind(&[ValueKind::Variable]), ptr::null_mut()) };
        self.set_linkage(variable, Linkage::External);
    }
}
