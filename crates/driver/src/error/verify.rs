//! What verification can find wrong with a runtime.

use std::fmt;

use pipeline_config::Stage;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("missing export `{name}`: {origin} lists it, but no source defines it")]
    Missing { name: String, origin: String },
    #[error("wrong signature for `{name}`: it is `{found}`, but {origin} says `{expected}`")]
    Signature { name: String, found: String, expected: String, origin: String },
    #[error("leaked symbol `{}`: make it internal, or add it to the export list", Name(.0))]
    Leaked(String),
    #[error(
        "undefined symbol `{}`, used by `{}`: define it, or list it as an import",
        Name(name),
        Name(user)
    )]
    Undefined { name: String, user: String },
    #[error(
        "`{}` reaches {operation} but is not convergent, so LLVM could move or duplicate it",
        Name(function)
    )]
    NotConvergent { function: String, operation: String },
    #[error(
        "vector access to team state `{}` in `{}` while SLP is off: OpenMPOpt cannot remove that \
         state, so use scalar loads and stores",
        Name(variable),
        Name(function)
    )]
    VectorAccess { function: String, variable: String },
    #[error(
        "`{}` uses a {bits}-bit integer, but `{stage}.max-integer-bits` is {limit}: copy aggregates \
         field by field, or raise the limit",
        Name(function)
    )]
    WideInteger { function: String, bits: u32, stage: Stage, limit: u32 },
}

/// A symbol, with Rust's mangling undone.
struct Name<'a>(&'a str);

impl fmt::Display for Name<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#}", rustc_demangle::demangle(self.0))
    }
}
