//! A self-checking program, and what its opening comment says of how to build it and what to expect.
//!
//! Unless it says otherwise, a program must print `PASS` and succeed.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `flags: FLAGS` | More flags for the compiler |
//! | `prints: LINE` | The output has this text at the end of a line |
//! | `traps: TEXT` | It fails, and the output has this text |
//! | `may trap on FAMILY: TEXT` | With stock clang on that family, it passes or traps with this text |
//! | `skip BUILD: REASON` | A fault of the compiler breaks the builds whose names hold `BUILD` |
//! | `large stack with stock clang: REASON` | Such a build runs with the largest `LIBOMPTARGET_STACK_SIZE` |
//! | `also on: ARCH` | It gets one more build, through `cc`, for that GPU |
//! | `needs cc: REASON` | It is built only through `cc` |
//! | `set: SETTING ...` | It is built only through `cc`, with a `--set` for each |
//! | `with: FILE[:static\|:shared] ...` | Sources in `companions/` beside it, each compiled first, to an object or a library, and linked in this order |
//! | `refused: TEXT` | The build fails, and its output has this text; repeat the line for more texts |
//! | `may be refused: TEXT` | It either passes or is refused with this text |
//!
//! The comment is the run of lines that the file starts with. A build's name is like `gfx90a-O3-cc`
//! or `sm_90-O0-stock`. The `flags` come after the level, so `-O2 -g` there holds for every build.

use std::{
    io,
    path::{Path, PathBuf},
};

use driver::{
    Observer,
    compiler::{Compiler, Language},
    toolchain::Clang,
};
use targets::{Arch, Family};
use xshell::{Shell, cmd};

use crate::{Error, Result};

/// What a companion source becomes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Companion {
    Object,
    Static,
    Shared,
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub path: PathBuf,
    pub flags: Vec<String>,
    /// For `cc --set`.
    pub settings: Vec<String>,
    pub companions: Vec<(PathBuf, Companion)>,
    pub more_archs: Vec<Arch>,
    pub prints: Vec<String>,
    pub traps: Option<String>,
    pub may_trap: Option<(Family, String)>,
    pub skips: Vec<String>,
    pub needs_large_stack: bool,
    pub needs_cc: bool,
    pub refusal: Vec<String>,
    pub must_be_refused: bool,
}

impl Case {
    /// Those of a folder, in order of name.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let paths = fs_err::read_dir(folder)?.map(|entry| Ok(entry?.path()));
        let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| Language::of(path).is_some());
        paths.sort();
        paths.iter().map(|path| Self::parse(path, &fs_err::read_to_string(path)?)).collect()
    }

    /// `source` is the text of the file at `path`.
    pub fn parse(path: &Path, source: &str) -> Result<Self> {
        let mut case = Self { path: path.into(), ..Self::default() };
        let comment =
            source.lines().map_while(|line| line.strip_prefix("// ").or(line.strip_prefix("! ")));
        for (key, value) in comment.filter_map(|line| line.split_once(": ")) {
            let wrong =
                || Error::CaseComment { path: path.into(), line: format!("{key}: {value}") };
            case.add(key, value).ok_or_else(wrong)?;
        }
        case.needs_cc |= !case.settings.is_empty();
        Ok(case)
    }

    fn add(&mut self, key: &str, value: &str) -> Option<()> {
        let words = value.split_whitespace().map(String::from);
        match key.split(' ').collect::<Vec<_>>()[..] {
            ["flags"] => self.flags.extend(words),
            ["prints"] => self.prints.push(value.into()),
            ["traps"] => self.traps = Some(value.into()),
            ["may", "trap", "on", family] => {
                self.may_trap = Some((family.parse().ok()?, value.into()));
            }
            ["skip", build] => self.skips.push(build.into()),
            ["large", "stack", "with", "stock", "clang"] => self.needs_large_stack = true,
            ["also", "on"] => self.more_archs.push(value.parse().ok()?),
            ["needs", "cc"] => self.needs_cc = true,
            ["set"] => self.settings.extend(words),
            ["with"] => {
                for word in words {
                    let (name, kind) = match word.split_once(':') {
                        None => (&*word, Companion::Object),
                        Some((name, "static")) => (name, Companion::Static),
                        Some((name, "shared")) => (name, Companion::Shared),
                        Some(_) => return None,
                    };
                    self.companions.push((self.path.with_file_name("companions").join(name), kind));
                }
            }
            ["refused"] | ["may", "be", "refused"] => {
                self.refusal.push(value.into());
                self.must_be_refused |= key == "refused";
            }
            _ => {}
        }
        Some(())
    }

    pub fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().display().to_string()
    }

    pub fn is_fortran(&self) -> bool {
        Language::of(&self.path) == Some(Language::Fortran)
    }

    /// `build` is a name such as `gfx90a-O3-cc`.
    pub fn is_skipped(&self, build: &str) -> bool {
        self.skips.iter().any(|skipped| build.contains(skipped))
    }

    /// Builds it with its companions, which go beside `executable` and move with it.
    pub fn build(
        &self,
        compiler_for: impl Fn(Language) -> driver::Result<Compiler>,
        level: &[&str],
        executable: &Path,
        observer: Observer<'_>,
    ) -> driver::Result<()> {
        let compiler_for = |source| compiler_for(Language::of(source).unwrap_or(Language::C));
        let headers = [".", "../kernels"].map(|it| self.path.with_file_name(it));
        let headers = headers.map(|folder| format!("-I{}", folder.display()));
        let own = self.flags.iter().chain(&headers).map(String::as_str);
        let flags = Vec::from_iter(level.iter().copied().chain(own).chain(["-lm"]));

        let (mut inputs, mut link_flags) = (vec![self.path.clone()], flags.clone());
        for (source, kind) in &self.companions {
            let object = executable.with_file_name(source.file_name().unwrap_or_default());
            let (compiler, object) = (compiler_for(source)?, object.with_extension("o"));
            let output = object.with_extension(match kind {
                Companion::Object => "o",
                Companion::Static => "a",
                Companion::Shared => "so",
            });
            match kind {
                _ if output.exists() => {}
                Companion::Object => compiler.compile(source, &flags, &output, observer)?,
                Companion::Static => {
                    compiler.compile(source, &flags, &object, observer)?;
                    let (shell, archiver) = (Shell::new()?, Clang::find()?.tool("llvm-ar")?);
                    observer.run(cmd!(shell, "{archiver} rcs {output} {object}"))?;
                }
                Companion::Shared => {
                    let name = output.file_name().unwrap_or_default().display();
                    let name = format!("-Wl,-soname,{name}");
                    let flags = [&flags[..], &["-fPIC", "-shared", &name]].concat();
                    compiler.build(&[source.into()], &flags, &output, observer)?;
                    link_flags.push("-Wl,-rpath,$ORIGIN");
                }
            }
            inputs.push(output);
        }
        compiler_for(&self.path)?.build(&inputs, &link_flags, executable, observer).map(drop)
    }
}
