//! What became of a construct, in the words of the person who wrote it.

use std::{borrow::Cow, fmt};

use llvm::ir::Value;
use serde::{Deserialize, Serialize};

use crate::flang;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub rewrite: String,
    /// The symbol of the function that holds the construct.
    pub function: String,
    /// The kernel's function and line, such as `main:11`, or else the function.
    pub place: String,
    /// `FILE:LINE:COLUMN`, if the code has debug information.
    pub location: Option<String>,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Applied,
    /// The construct is as the compiler made it, for this reason.
    Skipped(String),
    /// The same, and it may go wrong.
    Doubtful(String),
    /// It would go wrong, so the link fails.
    Refused(String),
}

impl Verdict {
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Applied => None,
            Self::Skipped(reason) | Self::Doubtful(reason) | Self::Refused(reason) => Some(reason),
        }
    }
}

impl Remark {
    pub(crate) fn about(rewrite: &str, construct: Value<'_>) -> Self {
        let function = construct.function().name();
        let demangle = |symbol: &str| match flang::is_fortran(construct.function()) {
            true => abi::fortran::source_name(symbol).to_owned(),
            false => demangle(symbol),
        };
        let location = construct.location().filter(|it| it.line_and_column().0 != 0);
        let line = location.map(|it| it.line_and_column().0);
        let place = match (abi::kernel_name::origin(&function), line) {
            (Some((host_function, line)), _) => format!("{}:{line}", demangle(host_function)),
            (None, Some(line)) => format!("{}:{line}", demangle(&function)),
            (None, None) => demangle(&function),
        };
        let location = location.map(|it| {
            let (line, column) = it.line_and_column();
            format!("{}:{line}:{column}", it.file())
        });
        Self { rewrite: rewrite.into(), function, place, location, verdict: Verdict::Applied }
    }

    /// As a warning or an error has it: the place, and then the reason.
    pub fn message(&self) -> String {
        let location = self.location.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        format!("in {}{location}: {}", self.place, self.verdict.reason().unwrap_or_default())
    }
}

/// As in `single-pass-distribute, main:11, the loop has a dist_schedule clause`.
impl fmt::Display for Remark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = self.verdict.reason().unwrap_or("applied");
        write!(formatter, "{}, {}, {outcome}", self.rewrite, self.place)
    }
}

/// A function's name as its source spells it.
pub(crate) fn demangle(symbol: &str) -> String {
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    // Without the prefix, a C function called `f` would read as the type `float`.
    let name = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    name.and_then(|name| name.demangle(&options).ok()).unwrap_or_else(|| symbol.to_owned())
}

/// Why a rewrite does not apply. It speaks of the source: of clauses, variables and calls.
#[derive(Debug, Clone)]
pub(crate) struct Reason {
    text: Cow<'static, str>,
    verdict: fn(String) -> Verdict,
}

impl Reason {
    /// For code that clang 22 does not emit, or that the optimizer has changed past recognition.
    pub const UNRECOGNIZED: Self = Self {
        text: Cow::Borrowed("its code is not in a form that is known"),
        verdict: Verdict::Skipped,
    };

    /// One that is always shown. It ends with a way round.
    pub fn warning(text: impl Into<Self>) -> Self {
        Self { verdict: Verdict::Doubtful, ..text.into() }
    }

    /// One that fails the link. It ends with a way round.
    pub fn refusal(text: impl Into<Self>) -> Self {
        Self { verdict: Verdict::Refused, ..text.into() }
    }

    pub fn into_verdict(self) -> Verdict {
        (self.verdict)(self.text.into_owned())
    }
}

impl From<&'static str> for Reason {
    fn from(text: &'static str) -> Self {
        Self { text: text.into(), verdict: Verdict::Skipped }
    }
}

impl From<String> for Reason {
    fn from(text: String) -> Self {
        Self { text: text.into(), verdict: Verdict::Skipped }
    }
}

/// Gives `otherwise` as the reason unless `condition` holds.
pub(crate) fn require(condition: bool, otherwise: impl Into<Reason>) -> Result<(), Reason> {
    if condition { Ok(()) } else { Err(otherwise.into()) }
}
