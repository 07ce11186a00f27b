//! How messages name symbols.

pub(super) const MAX_LISTED: usize = 10;

/// A symbol as its source spells it.
pub(crate) fn readable(symbol: &str) -> String {
    if symbol.starts_with("_Q") {
        return abi::fortran::source_name(symbol).into();
    }
    let mangled =
        symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    mangled.and_then(|it| it.demangle(&Default::default()).ok()).unwrap_or_else(|| symbol.into())
}
