//! The config files that make a compiler use this runtime when someone else runs it.

use std::path::{Path, PathBuf};

use targets::Family;

use super::{Compiler, language::Language, options::Options};
use crate::{
    Error, Result, RuntimeDir, absolute, link::hook::Hook, settings, toolchain::Vendors,
    write_whole,
};

impl Compiler {
    /// A runtime's `clang.cfg` or `flang.cfg`. With `Vendors::default()`, it names no path of this
    /// machine.
    pub(crate) fn runtime_config(
        language: Language,
        families: &[Family],
        vendors: &Vendors,
    ) -> Result<String> {
        Options::runtime(language, families, vendors).text()
    }

    /// For a compiler that finds the runtime by itself: where the vendors' files are, if anywhere.
    pub(crate) fn vendors_config(language: Language, vendors: &Vendors) -> Result<String> {
        Options::vendors(language, &Family::ALL, vendors).text()
    }

    /// Writes the config file that gives this compiler the link stage, and the hook's folder beside
    /// it as `config.d`. `tool` is the `devicertl` executable.
    pub fn write_link_config(&self, hook: Hook, tool: &Path, config: &Path) -> Result<()> {
        let hook = Hook { llvm_bin: self.clang.bin.clone(), ..hook };
        let (plan, runtime) = (hook.plan()?, RuntimeDir::new(&hook.runtime));
        let base = self.config_in(&runtime);
        if !base.is_file() {
            return Err(Error::NoRuntime(base));
        }
        settings::check_for_link(&plan, &runtime)?;
        let folder = absolute(config)?.with_added_extension("d");
        let text = Options::link_stage(self.language, &base, &folder, &plan.link).text()?;
        hook.install(&folder, tool)?;
        write_whole(config, text)
    }

    pub(super) fn config_in(&self, runtime: &RuntimeDir) -> PathBuf {
        match self.language {
            Language::C | Language::Cxx => runtime.clang_config(),
            Language::Fortran => runtime.flang_config(),
        }
    }
}
