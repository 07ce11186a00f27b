//! Compiles a C or C++ source that a user adds to the runtime.

use std::path::Path;

use targets::Family;

use super::{Compiler, language::Language};
use crate::{Observer, Result, process};

const CLANG_FLAGS: &[&str] = &[
    "-nogpulib",
    "-nostdlibinc",
    "-fvisibility=hidden",
    "-fno-exceptions",
    "-fconvergent-functions",
    // IR that is meant to be optimized, by the stages and not by clang.
    "-O3",
    "-Xclang",
    "-disable-llvm-passes",
    "-emit-llvm",
    "-c",
];

const CXX_FLAGS: &[&str] = &["-xc++", "-std=c++17", "-fno-rtti", "-fno-threadsafe-statics"];

impl Compiler {
    /// Unoptimized bitcode that serves every architecture of `family`.
    pub(crate) fn compile_runtime_source<'a>(
        &self,
        source: &Path,
        family: Family,
        defines: impl Iterator<Item = &'a str>,
        observer: Observer<'_>,
    ) -> Result<Vec<u8>> {
        let mut command = self.bare_command();
        command.args(["--no-default-config", &format!("--target={}", family.triple())]);
        command.args(match family {
            // The code object version is the program's to choose.
            Family::Amdgpu => ["-Xclang", "-mcode-object-version=none"],
            Family::Nvptx => ["-march=", "-Wno-unknown-cuda-version"],
        });
        for feature in family.description().features.split_terminator(',') {
            command.args(["-Xclang", "-target-feature", "-Xclang", feature]);
        }
        let is_cxx = Language::of(source) == Some(Language::Cxx);
        command.args(if is_cxx { CXX_FLAGS } else { &["-xc"] }).args(CLANG_FLAGS);
        command.args(defines.map(|define| format!("-D{define}")));

        // Compiled from its own folder, the file is `./NAME` in `__FILE__` wherever that folder is.
        command.current_dir(source.with_file_name("."));
        command.arg(Path::new(".").join(source.file_name().unwrap_or_default()));
        Ok(process::run(command.args(["-o", "-"]), observer)?.stdout)
    }
}
