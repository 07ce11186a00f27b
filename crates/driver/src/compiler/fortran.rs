//! Flang 22 has no `-foffload-lto`, and always turns NVPTX code into machine code as it compiles.
//! These are the steps that its driver would take if it had that flag.

use std::{
    ffi::{OsStr, OsString},
    path::Path,
    process::Command,
};

use targets::Arch;

use super::{Compiler, as_input, language::Language};
use crate::{Observer, Result, process, scratch_folder};

impl Compiler {
    /// Whether flang by itself would lose the IR that is to be kept.
    pub(super) fn needs_steps_for_ir(&self, input: &Path) -> bool {
        self.keeps_ir
            && Language::of(input) == Some(Language::Fortran)
            && self.arch.is_some_and(|arch| arch.capabilities().compiles_to_machine_code)
    }

    /// Keeps flang's module files beside `output`, and out of the working folder.
    pub(super) fn module_options(&self, output: &Path) -> Vec<OsString> {
        match self.language {
            Language::C | Language::Cxx => Vec::new(),
            Language::Fortran => {
                let folder = output.with_file_name(".");
                vec!["-Qunused-arguments".into(), "-module-dir".into(), folder.into()]
            }
        }
    }

    /// Compiles a source to an object whose device code is still bitcode.
    pub(super) fn compile_fortran_to_bitcode(
        &self,
        arch: Arch,
        source: &Path,
        flags: &[impl AsRef<OsStr>],
        object: &Path,
        observer: Observer<'_>,
    ) -> Result<()> {
        let scratch = scratch_folder()?;
        let [bitcode, package] = ["device.bc", "device.out"].map(|it| scratch.path().join(it));
        let compile = |half: &[&str], output: &Path| {
            let mut command = self.bare_command();
            command.args(self.module_options(object)).arg("-c").arg(as_input(source)).args(flags);
            process::run(command.args(half).arg("-o").arg(output), observer).map(drop)
        };
        compile(&["--offload-device-only", "-emit-llvm"], &bitcode)?;

        // The packager splits its option at commas, which the folder's name may have.
        let triple = arch.family.triple();
        let image = format!("--image=file=device.bc,triple={triple},arch={arch},kind=openmp");
        let mut packager = Command::new(self.clang.tool("llvm-offload-binary")?);
        process::run(packager.current_dir(&scratch).args([&image, "-o"]).arg(&package), observer)?;

        let embed = format!("-fembed-offload-object={}", package.display());
        compile(&["--offload-host-only", "-Xflang", &embed], object)
    }
}
