//! A test program, and what its opening comment says to expect of it.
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
//! | `also on: ARCH` | It gets one more build, through `cc`, for that GPU |
//! | `needs cc: REASON` | It is built only through `cc` |
//! | `set: SETTING ...` | It is built only through `cc`, with a `--set` for each |
//! | `with: FILE[:static\|:shared] ...` | Sources in `examples/cases/companions`, each compiled first, to an object or a library, and linked in this order |
//! | `refused: TEXT` | The build fails, and its output has this text; repeat the line for more texts |
//! | `may be refused: TEXT` | It either passes or is refused with this text |
//!
//! The comment is the run of lines that the file starts with. A build's name is like `gfx90a-O3-cc`
//! or `sm_90-O0-stock`. The `flags` come after the level, so `-O2 -g` there holds for every build.

use std::{fs, path::PathBuf};

use driver::compiler::Language;
use libtest_mimic::Failed;
use targets::{Arch, Family};

use crate::{
    build::{Build, Way},
    support,
};

/// What a companion source becomes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Companion {
    Object,
    Static,
    Shared,
}

impl Companion {
    fn parse(word: &str) -> (PathBuf, Self) {
        let (name, kind) = match word.split_once(':') {
            None => (word, Self::Object),
            Some((name, "static")) => (name, Self::Static),
            Some((name, "shared")) => (name, Self::Shared),
            Some(_) => panic!("`{word}` is neither FILE, FILE:static nor FILE:shared"),
        };
        (support::root().join("examples/cases/companions").join(name), kind)
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Object => "o",
            Self::Static => "a",
            Self::Shared => "so",
        }
    }
}

#[derive(Clone, Default)]
pub struct Program {
    pub name: String,
    pub path: PathBuf,
    pub flags: Vec<String>,
    /// For `cc --set`.
    pub settings: Vec<String>,
    pub companions: Vec<(PathBuf, Companion)>,
    pub more_archs: Vec<Arch>,
    pub takes_a_size: bool,
    /// Whether it tries many shapes or clauses in one program.
    pub is_a_sweep: bool,
    prints: Vec<String>,
    traps: Option<String>,
    may_trap: Option<(Family, String)>,
    skips: Vec<String>,
    needs_cc: bool,
    refusal: Vec<String>,
    must_be_refused: bool,
}

impl Program {
    pub fn all() -> Vec<Self> {
        let mut programs = Vec::new();
        for folder in ["kernels", "cases"] {
            for entry in fs::read_dir(support::root().join("examples").join(folder)).unwrap() {
                let path = entry.unwrap().path();
                if path.is_file() && path.extension().is_some_and(|extension| extension != "h") {
                    let name = format!("{folder}::{}", path.file_stem().unwrap().display());
                    let source = fs::read_to_string(&path).unwrap();
                    programs.push(Self { name, path, ..Self::described_by(&source) });
                }
            }
        }
        programs.sort_by(|a, b| a.name.cmp(&b.name));
        programs
    }

    fn described_by(source: &str) -> Self {
        let is_a_sweep = ["require.h", "team_shapes.h", "fortran_verdict.h"]
            .iter()
            .any(|header| source.contains(header));
        let mut program =
            Self { is_a_sweep, takes_a_size: source.contains("problem_size("), ..Self::default() };
        let comment =
            source.lines().map_while(|line| line.strip_prefix("// ").or(line.strip_prefix("! ")));
        for (key, value) in comment.filter_map(|line| line.split_once(": ")) {
            match key.split(' ').collect::<Vec<_>>()[..] {
                ["flags"] => program.flags.extend(value.split_whitespace().map(String::from)),
                ["prints"] => program.prints.push(value.into()),
                ["traps"] => program.traps = Some(value.into()),
                ["may", "trap", "on", family] => {
                    program.may_trap = Some((family.parse().unwrap(), value.into()));
                }
                ["skip", build] => program.skips.push(build.into()),
                ["also", "on"] => program.more_archs.push(value.parse().unwrap()),
                ["needs", "cc"] => program.needs_cc = true,
                ["set"] => program.settings.extend(value.split_whitespace().map(String::from)),
                ["with"] => {
                    program.companions.extend(value.split_whitespace().map(Companion::parse))
                }
                ["refused"] | ["may", "be", "refused"] => {
                    program.refusal.push(value.into());
                    program.must_be_refused |= key == "refused";
                }
                _ => {}
            }
        }
        program
    }

    pub fn is_fortran(&self) -> bool {
        Language::of(&self.path) == Some(Language::Fortran)
    }

    pub fn takes(&self, way: Way) -> bool {
        way == Way::Cc || !self.needs_cc && self.settings.is_empty()
    }

    pub fn is_skipped(&self, build: &Build) -> bool {
        self.skips.iter().any(|skipped| build.to_string().contains(skipped))
    }

    /// Given the output of a build that failed, says what is wrong, or else whether to run it.
    pub fn judge_build(&self, failure: Option<&str>) -> Result<bool, String> {
        let Some(output) = failure else {
            let wrong = || format!("expected a refusal with {:?}", self.refusal);
            return if self.must_be_refused { Err(wrong()) } else { Ok(true) };
        };
        match self.refusal.iter().find(|text| !output.contains(*text)) {
            _ if self.refusal.is_empty() => Err(output.into()),
            Some(text) => Err(format!("expected a refusal with `{text}`:\n{output}")),
            None => Ok(false),
        }
    }

    /// Says what is wrong with a run, given both of its output streams.
    pub fn judge(
        &self,
        family: Family,
        way: Way,
        succeeded: bool,
        output: &str,
    ) -> Result<(), String> {
        let allowed_trap = self
            .may_trap
            .as_ref()
            .filter(|(on, _)| *on == family && way == Way::Stock && !succeeded);
        if let Some(message) = self.traps.as_ref().or(allowed_trap.map(|(_, message)| message)) {
            let has_trapped = !succeeded && output.contains(message) && output.contains("trap");
            return has_trapped.then_some(()).ok_or(format!("expected a trap with `{message}`"));
        }
        if !succeeded || !output.lines().any(|line| line == "PASS") {
            return Err("expected PASS and success".into());
        }
        let is_missing = |wanted: &&String| !output.lines().any(|line| line.ends_with(*wanted));
        self.prints.iter().find(is_missing).map_or(Ok(()), |line| Err(format!("expected `{line}`")))
    }
}

/// The harness is only worth something if it can fail.
pub fn check_the_judge() -> Result<(), Failed> {
    for (comment, succeeded, output, is_accepted) in [
        ("", true, "PASS\n", true),
        ("", true, "FAIL\n", false),
        ("", false, "PASS\ndata race\n", false),
        ("// prints: a: b", true, "a: b\nPASS\n", true),
        ("! prints: a: b", true, "a: bc\nPASS\n", false),
        ("// traps: why", false, "why\ntrap\n", true),
        ("// traps: why", false, "why\ndeadlock\n", false),
        ("// traps: why", true, "PASS\n", false),
        ("// may trap on amdgpu: why", true, "PASS\n", true),
        ("// may trap on amdgpu: why", false, "why\ntrap\n", true),
        ("// may trap on nvptx: why", false, "why\ntrap\n", false),
    ] {
        let verdict =
            Program::described_by(comment).judge(Family::Amdgpu, Way::Stock, succeeded, output);
        assert_eq!(verdict.is_ok(), is_accepted, "{comment:?} with {output:?}");
    }
    let may_trap = Program::described_by("// may trap on amdgpu: why");
    assert!(may_trap.judge(Family::Amdgpu, Way::Cc, false, "why\ntrap\n").is_err());
    for (comment, failure, verdict) in [
        ("", None, Some(true)),
        ("", Some("why"), None),
        ("// refused: why", None, None),
        ("// refused: why", Some("error: why"), Some(false)),
        ("// refused: why\n// refused: where", Some("error: why"), None),
        ("// may be refused: why", None, Some(true)),
        ("// may be refused: why", Some("crash"), None),
    ] {
        assert_eq!(
            Program::described_by(comment).judge_build(failure).ok(),
            verdict,
            "{comment:?}"
        );
    }
    Ok(())
}
