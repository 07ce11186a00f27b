//! A test program, and the judge of its builds and runs. `measure::case` lists what its opening
//! comment can say.

use std::{fs, ops::Deref};

use libtest_mimic::Failed;
use measure::case::Case;
use targets::Family;

use crate::{
    build::{Build, Way},
    support,
};

#[derive(Clone, Default)]
pub struct Program {
    pub name: String,
    pub takes_a_size: bool,
    /// Whether it tries many shapes or clauses in one program.
    pub is_a_sweep: bool,
    case: Case,
}

impl Deref for Program {
    type Target = Case;

    fn deref(&self) -> &Case {
        &self.case
    }
}

impl Program {
    pub fn all() -> Vec<Self> {
        let mut programs = Vec::new();
        for folder in ["kernels", "idioms", "cases"] {
            for case in Case::all_in(&support::root().join("examples").join(folder)).unwrap() {
                let source = fs::read_to_string(&case.path).unwrap();
                let name = format!("{folder}::{}", case.name());
                programs.push(Self { name, case, ..Self::described_by(&source) });
            }
        }
        programs.sort_by(|a, b| a.name.cmp(&b.name));
        programs
    }

    fn described_by(source: &str) -> Self {
        let is_a_sweep = ["require.h", "team_shapes.h", "fortran_verdict.h"]
            .iter()
            .any(|header| source.contains(header));
        let case = Case::parse("".as_ref(), source).unwrap();
        Self { is_a_sweep, takes_a_size: source.contains("problem_size("), case, ..Self::default() }
    }

    pub fn takes(&self, way: Way) -> bool {
        way == Way::Cc || !self.needs_cc
    }

    pub fn is_skipped(&self, build: &Build) -> bool {
        self.case.is_skipped(&build.to_string())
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
