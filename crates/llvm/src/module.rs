//! A module of IR. Whatever can free a part of it takes `&mut self`, so that no handle is left.

use std::{fs, mem::ManuallyDrop, path::Path};

use inkwell::{
    llvm_sys::{bit_writer::LLVMWriteBitcodeToMemoryBuffer, linker::LLVMLinkModules2},
    targets::{TargetData, TargetTriple},
};

use crate::{
    diagnostics::Diagnostics,
    error::Error,
    ir::{self, Editor, Ir},
    strings,
};

pub struct Module<'c> {
    raw: inkwell::module::Module<'c>,
    diagnostics: &'c Diagnostics,
}

impl<'c> Module<'c> {
    pub(crate) fn new(diagnostics: &'c Diagnostics, raw: inkwell::module::Module<'c>) -> Self {
        Self { raw, diagnostics }
    }

    pub(crate) fn raw(&self) -> &inkwell::module::Module<'c> {
        &self.raw
    }

    pub(crate) fn diagnostics(&self) -> &Diagnostics {
        self.diagnostics
    }

    pub fn ir(&self) -> Ir<'_> {
        Ir::new(&self.raw)
    }

    /// Lends an editor to `edit`. No handle can leave it:
    ///
    /// ```compile_fail
    /// # fn keep(module: &mut llvm::Module<'_>) {
    /// let functions = module.edit(|editor| editor.functions());
    /// # }
    /// ```
    ///
    /// And none can be kept while the module changes:
    ///
    /// ```compile_fail,E0502
    /// # fn keep(module: &mut llvm::Module<'_>, machine: &llvm::Machine) {
    /// let functions = module.ir().functions();
    /// machine.run_passes(module, "globaldce").unwrap();
    /// functions[0].name();
    /// # }
    /// ```
    pub fn edit<R>(&mut self, edit: impl for<'m> FnOnce(Editor<'m>) -> R) -> R {
        Editor::lend(&mut self.raw, edit)
    }

    /// Replaces each variable in `section` with one in `address_space` that starts out undefined.
    pub fn relocate_section(&mut self, section: &str, address_space: u32) {
        ir::relocate(&mut self.raw, section, address_space);
    }

    /// Has whatever uses the function `first` use `second`, and exchanges their names.
    pub fn swap_functions(&mut self, first: &str, second: &str) {
        let [old, new] = [first, second].map(|name| {
            self.raw.get_function(name).expect("both functions are in the module").as_global_value()
        });
        old.as_pointer_value().replace_all_uses_with(new.as_pointer_value());
        new.set_name("");
        old.set_name(second);
        new.set_name(first);
    }

    pub fn has_flag(&self, name: &str) -> bool {
        self.raw.get_flag(name).is_some()
    }

    /// The compilers that made it, as in `flang version 22.1.8`.
    pub fn producers(&self) -> Vec<String> {
        let nodes = self.raw.get_global_metadata("llvm.ident");
        let operands = nodes.into_iter().flat_map(|node| node.get_node_values()).flatten();
        let texts = operands.filter(|it| it.is_metadata_value()).filter_map(|it| {
            Some(String::from_utf8_lossy(it.into_metadata_value().get_string_value()?).into_owned())
        });
        texts.collect()
    }

    pub fn has_debug_information(&self) -> bool {
        self.raw.get_global_metadata_size("llvm.dbg.cu") > 0
    }

    /// Renames the module, whose own name may hold a path.
    pub fn rename(&mut self, name: &str) {
        self.raw.set_name(name);
        self.raw.set_source_file_name(name);
    }

    /// The name that it was parsed under.
    pub fn name(&self) -> String {
        self.raw.get_name().to_string_lossy().into_owned()
    }

    pub fn triple(&self) -> String {
        self.raw.get_triple().as_str().to_string_lossy().into_owned()
    }

    pub fn data_layout(&self) -> String {
        self.raw.get_data_layout().as_str().to_string_lossy().into_owned()
    }

    pub fn set_target(&mut self, triple: &str, data_layout: &str) {
        self.raw.set_triple(&TargetTriple::create(triple));
        self.raw.set_data_layout(&TargetData::create(data_layout).get_data_layout());
    }

    pub fn verify(&self) -> Result<(), Error> {
        self.raw.verify().map_err(|cause| Error::Invalid {
            name: self.name(),
            cause: cause.to_string_lossy().lines().take(8).collect::<Vec<_>>().join("\n"),
        })
    }

    /// Moves everything that `other` defines into this module.
    pub fn link(&mut self, other: Module<'c>) -> Result<(), Error> {
        let name = other.name();
        assert!(std::ptr::eq(self.diagnostics, other.diagnostics), "they share a context");
        // inkwell's own method would leave the context with a dangling diagnostic handler.
        let other = ManuallyDrop::new(other.raw);
        // SAFETY: both modules are of one context, and the call destroys `other`, which is not dropped here.
        match unsafe { LLVMLinkModules2(self.raw.as_mut_ptr(), other.as_mut_ptr()) } {
            0 => Ok(()),
            _ => Err(Error::Link { name, cause: self.diagnostics.take_errors() }),
        }
    }

    pub fn bitcode(&self) -> Vec<u8> {
        // SAFETY: the buffer is new, and ours. inkwell's method would append a NUL to it.
        unsafe { strings::take_buffer(LLVMWriteBitcodeToMemoryBuffer(self.raw.as_mut_ptr())) }
    }

    pub fn text(&self) -> String {
        self.raw.print_to_string().to_string_lossy().into_owned()
    }

    /// Writes IR text if `path` ends in `.ll`, and bitcode otherwise.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let is_text = path.extension().is_some_and(|extension| extension == "ll");
        let bytes = if is_text { self.text().into_bytes() } else { self.bitcode() };
        fs::write(path, bytes).map_err(|cause| Error::Write { path: path.into(), cause })
    }
}
