//! A test program, and what its opening comment says to expect of it.
//!
//! Unless it says otherwise, a program must print `PASS` and succeed.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `flags: FLAGS` | More flags for the compiler |
//! | `prints: LINE` | The output has this text at the end of a line |
//! | `traps: TEXT` | It fails, and the output has this text |
//! | `may trap on FAMILY: TEXT` | On that family it either passes or traps with this text |
//! | `skip BUILD: REASON` | A fault of the compiler breaks the builds whose names hold `BUILD` |

use std::{fs, path::PathBuf};

use libtest_mimic::Failed;
use targets::Family;

use crate::{matrix::Build, support};

#[derive(Clone, Default)]
pub struct Program {
    pub name: String,
    pub path: PathBuf,
    pub flags: Vec<String>,
    pub takes_a_size: bool,
    /// Whether it tries many shapes or clauses in one program.
    pub is_a_sweep: bool,
    prints: Vec<String>,
    traps: Option<String>,
    may_trap: Option<(Family, String)>,
    skips: Vec<String>,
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
                _ => {}
            }
        }
        program
    }

    pub fn compiler(&self) -> &'static str {
        match self.path.extension().and_then(|extension| extension.to_str()) {
            Some("f90") => "flang",
            Some("cpp") => "clang++",
            _ => "clang",
        }
    }

    pub fn is_skipped(&self, build: &Build) -> bool {
        self.skips.iter().any(|skipped| build.to_string().contains(skipped))
    }

    /// Says what is wrong with a run, given both of its output streams.
    pub fn judge(&self, family: Family, succeeded: bool, output: &str) -> Result<(), String> {
        let allowed_trap = self.may_trap.as_ref().filter(|(on, _)| *on == family && !succeeded);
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
        let verdict = Program::described_by(comment).judge(Family::Amdgpu, succeeded, output);
        assert_eq!(verdict.is_ok(), is_accepted, "{comment:?} with {output:?}");
    }
    Ok(())
}
