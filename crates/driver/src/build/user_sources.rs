//! The user's own runtime sources, each as a module for one family.

use std::path::Path;

use fs_err as fs;
use targets::Family;
use xshell::{Shell, cmd};

use crate::{Error, Observer, Result, files, toolchain::Clang};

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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    C,
    Cxx,
    Ir,
}

impl Language {
    /// Also refuses a file that is missing or too large.
    pub fn of(path: &Path) -> Result<Self> {
        if fs::metadata(path)?.len() > llvm::MAX_MODULE_BYTES {
            return Err(llvm::Error::TooLarge { name: path.display().to_string() }.into());
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        match extension.to_ascii_lowercase().as_str() {
            "c" if extension == "c" => Ok(Self::C),
            "c" | "cc" | "cpp" | "cxx" | "c++" => Ok(Self::Cxx),
            "ll" | "bc" => Ok(Self::Ir),
            _ => Err(Error::UnknownLanguage(path.into())),
        }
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
        let (language, clang): (&[_], _) = match (Language::of(path)?, self.clang) {
            (Language::C, Some(clang)) => (&["-xc"], clang),
            (Language::Cxx, Some(clang)) => {
                (&["-xc++", "-std=c++17", "-fno-rtti", "-fno-threadsafe-statics"], clang)
            }
            _ => return files::read(path),
        };
        let any_architecture: &[_] = match self.family {
            // The code object version is the program's to choose.
            Family::Amdgpu => &["-Xclang", "-mcode-object-version=none"],
            Family::Nvptx => &["-march=", "-Wno-unknown-cuda-version"],
        };
        let features = self.family.description().features.split_terminator(',');
        let features =
            features.flat_map(|feature| ["-Xclang", "-target-feature", "-Xclang", feature]);
        let debug = self.debug.then_some("DEVICERTL_DEBUG");
        let defines = debug.into_iter().chain(self.defines.iter().map(String::as_str));
        let defines = defines.map(|define| format!("-D{define}"));

        // Compiled from its own folder, the file is `./NAME` in `__FILE__` wherever that folder is.
        let shell = Shell::new()?;
        shell.change_dir(path.parent().unwrap_or(Path::new("")));
        let file = Path::new(".").join(path.file_name().unwrap_or_default());
        let (clang, triple) = (clang.tool("clang")?, self.family.triple());
        self.observer.run(cmd!(
            shell,
            "{clang} --no-default-config --target={triple} {any_architecture...} {features...}
             {language...} {CLANG_FLAGS...} {defines...} {file} -o -"
        ))
    }
}
