//! The options that make a compiler use this runtime, for a config file or a command line alike.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use pipeline_config::LinkSettings;
use targets::Family;

use super::language::Language;
use crate::{Error, Result, RuntimeDir, ir::DEFERRED, link::hook::NO_RUNTIME, toolchain::Vendors};

/// In a config file, the folder that the file is in.
const CONFIG_FOLDER: &str = "<CFGDIR>";

#[derive(Default)]
pub(super) struct Options(Vec<Line>);

enum Line {
    Comment(String),
    /// Words with spaces between them, of which the last may go on with a path.
    Words(String, Option<Place>),
}

enum Place {
    Path(PathBuf),
    /// That family's folder in the runtime's.
    RuntimeFor(Family),
}

impl Options {
    /// What a runtime folder's `clang.cfg` or `flang.cfg` holds.
    pub fn runtime(language: Language, families: &[Family], vendors: &Vendors) -> Self {
        let (mut options, compiler) = (Self::default(), language.compiler_name());
        options.comment(&format!(
            "Written by devicertl: {compiler} -fopenmp --offload-arch=ARCH --config=THIS_FILE"
        ));
        for &family in families {
            // A plain -L never reaches the device link.
            let words = format!("-Xoffload-linker-{} -L", family.triple());
            options.0.push(Line::Words(words, Some(Place::RuntimeFor(family))));
        }
        if families.contains(&Family::Amdgpu) {
            // Workaround(dropped-masks): see `ir::back_end`.
            options.comment("The back end would drop the masks of a 24-bit product's operands.");
            let linker = format!("-Xoffload-linker-{}", Family::Amdgpu.triple());
            options.add(&format!("{linker} -mllvm=-amdgpu-codegenprepare-mul24=false"));
        }
        if language != Language::Fortran {
            // Workaround(malloc-in-loop): while a source is compiled, OpenMPOpt turns a small
            // `malloc` in a loop into an `alloca` there, and drops the `free`. The limit does not
            // keep shared locals from going back to the stack.
            options.comment("A malloc in a loop would otherwise grow the stack in each iteration.");
            options.add("-Xclang -mllvm -Xclang -max-heap-to-stack-size=0");
        }
        for &family in families {
            if family.capabilities().compiles_to_machine_code && language != Language::Fortran {
                // Otherwise each object gets a private copy of the runtime, and one without a kernel
                // never sets up its team state. The bitcode is for those who turn LTO off again.
                options.add("-foffload-lto");
                let words = format!("--libomptarget-{family}-bc-path=");
                options.0.push(Line::Words(words, Some(Place::RuntimeFor(family))));
            }
            match (family, language) {
                (Family::Nvptx, Language::Fortran) => {
                    options.comment("For NVIDIA, flang also needs CUDA's bin folder in PATH.");
                    let words = format!("-Xoffload-linker-{} --cuda-path=", family.triple());
                    options.add_path(&words, vendors.cuda.as_deref());
                }
                (Family::Nvptx | Family::Amdgpu, _) => {
                    options.add_vendor(language, family, vendors)
                }
            }
        }
        options
    }

    /// Only where the vendors' files are.
    pub fn vendors(language: Language, families: &[Family], vendors: &Vendors) -> Self {
        let mut options = Self::default();
        // NVIDIA's come first.
        families.iter().rev().for_each(|&family| options.add_vendor(language, family, vendors));
        options
    }

    /// What `cc` adds to a runtime's config file, to have the hook in `hook_folder` link.
    pub fn link_stage(
        language: Language,
        runtime_config: &Path,
        hook_folder: &Path,
        settings: &LinkSettings,
    ) -> Self {
        let mut options = Self::default();
        options
            .comment("Written by `devicertl cc`: links device code with devicertl's link stage.");
        options.add_path("@", Some(runtime_config));
        options.add_path("-B", Some(hook_folder));
        options.add("-fopenmp");
        // flang refuses the rest.
        if language == Language::Fortran {
            return options;
        }
        options.comment("NVPTX objects are otherwise machine code.");
        options.add("-foffload-lto");
        options.comment("One that is machine code all the same calls the program's one runtime.");
        options.add_path("--libomptarget-nvptx-bc-path=", Some(&hook_folder.join(NO_RUNTIME)));
        if settings.defer_optimization {
            options.comment("The link stage optimizes device code, once it has repaired it.");
            for triple in Family::ALL.map(Family::triple) {
                for option in ["-disable-llvm-passes", "-default-function-attr", DEFERRED] {
                    options.add(&format!("-Xopenmp-target={triple} -Xclang={option}"));
                }
            }
        } else if settings.rewrites.is_on("single-pass-distribute") {
            options.comment(
                "Folding would make a default dist_schedule look like an explicit one. The link \
                 still folds.",
            );
            options.add("-Xclang -mllvm -Xclang -openmp-opt-disable-folding");
        }
        options
    }

    fn add_vendor(&mut self, language: Language, family: Family, vendors: &Vendors) {
        match (family, language) {
            (Family::Amdgpu, _) => {
                self.add_path("--rocm-device-lib-path=", vendors.rocm_device_libs.as_deref());
            }
            // flang has no such option.
            (Family::Nvptx, Language::Fortran) => {}
            (Family::Nvptx, _) => self.add_path("--cuda-path=", vendors.cuda.as_deref()),
        }
    }

    fn comment(&mut self, text: &str) {
        self.0.push(Line::Comment(text.into()));
    }

    fn add(&mut self, words: &str) {
        self.0.push(Line::Words(words.into(), None));
    }

    /// Adds nothing without a path.
    fn add_path(&mut self, words: &str, path: Option<&Path>) {
        self.0.extend(path.map(|path| Line::Words(words.into(), Some(Place::Path(path.into())))));
    }

    /// As a config file, which lies in the runtime's folder if it names that.
    pub fn text(&self) -> Result<String> {
        let line = |line: &Line| {
            Ok(match line {
                Line::Comment(text) => format!("# {text}\n"),
                Line::Words(words, None) => format!("{words}\n"),
                Line::Words(words, Some(Place::Path(path))) => {
                    format!("{words}{}\n", escaped(path)?)
                }
                Line::Words(words, Some(Place::RuntimeFor(family))) => {
                    format!("{words}{CONFIG_FOLDER}/{}\n", family.triple())
                }
            })
        };
        self.0.iter().map(line).collect()
    }

    pub fn arguments(&self, runtime: &RuntimeDir) -> Vec<OsString> {
        let mut arguments = Vec::new();
        for line in &self.0 {
            let Line::Words(words, place) = line else { continue };
            arguments.extend(words.split(' ').map(OsString::from));
            match (arguments.last_mut(), place) {
                (Some(last), Some(Place::Path(path))) => last.push(path),
                (Some(last), Some(Place::RuntimeFor(it))) => last.push(runtime.family_folder(*it)),
                _ => {}
            }
        }
        arguments
    }
}

/// A path as a config file has to spell it, to read it back as the same one word.
fn escaped(path: &Path) -> Result<String> {
    let text = path.to_str().filter(|it| !it.contains(['\n', '\r']) && !it.contains(CONFIG_FOLDER));
    let mut word = String::new();
    for letter in text.ok_or_else(|| Error::UnwritablePath(path.into()))?.chars() {
        if letter.is_ascii_whitespace() || matches!(letter, '\\' | '"' | '\'') {
            word.push('\\');
        }
        word.push(letter);
    }
    Ok(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_config_file_and_a_command_line_say_the_same() {
        let odd = |name| Some(PathBuf::from(format!("/it's a \"{name}\"\\")));
        let vendors = Vendors { cuda: odd("cuda"), rocm_device_libs: odd("rocm") };
        for language in Language::ALL {
            let options = Options::runtime(language, &Family::ALL, &vendors);
            let text = options.text().unwrap().replace(CONFIG_FOLDER, "/runtime");
            let words =
                Vec::from_iter(shlex::split(&text).unwrap().into_iter().map(OsString::from));
            assert_eq!(words, options.arguments(&RuntimeDir::new("/runtime")));
            assert!(words.contains(&"--cuda-path=/it's a \"cuda\"\\".into()), "{words:?}");
        }
    }
}
