//! The user's own runtime sources, each as a module for one family.

use std::path::Path;

use targets::Family;

use crate::{
    Error, Observer, Result,
    compiler::{Compiler, Language},
    files,
    toolchain::Clang,
};

/// Whether a source is C or C++, and not IR. Refuses one that is neither, missing or too large.
pub(super) fn needs_clang(path: &Path) -> Result<bool> {
    if fs_err::metadata(path)?.len() > llvm::MAX_MODULE_BYTES {
        return Err(llvm::Error::TooLarge { name: path.display().to_string() }.into());
    }
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match Language::of(path) {
        Some(Language::C | Language::Cxx) => Ok(true),
        None if extension == "ll" || extension == "bc" => Ok(false),
        _ => Err(Error::UnknownLanguage(path.into())),
    }
}

pub(super) struct Translator<'a> {
    /// Present if any source needs it.
    pub clang: Option<&'a Clang>,
    pub family: Family,
    pub defines: &'a [String],
    pub debug: bool,
    pub observer: Observer<'a>,
}

impl Translator<'_> {
    /// Bitcode or IR text. C and C++ are compiled every time, as that is what notices a changed header.
    pub fn translate(&self, path: &Path) -> Result<Vec<u8>> {
        let (true, Some(clang)) = (needs_clang(path)?, self.clang) else {
            return files::read(path);
        };
        let debug = self.debug.then_some("DEVICERTL_DEBUG");
        let defines = debug.into_iter().chain(self.defines.iter().map(String::as_str));
        let compiler = Compiler::beside(clang.clone(), Language::C)?;
        compiler.compile_runtime_source(path, self.family, defines, self.observer)
    }
}
