//! What the source calls a variable.

/// Takes the symbol of a variable in C++, or in a Fortran module.
pub fn variable_name(symbol: &str) -> String {
    let in_module = symbol.strip_prefix("_QM").and_then(|rest| Some(rest.rsplit_once('E')?.1));
    let in_cxx = || cpp_demangle::Symbol::new(symbol).ok()?.demangle(&Default::default()).ok();
    // Without the prefix, a variable called `f` would read as the type `float`.
    (in_module.map(str::to_owned))
        .or_else(|| symbol.starts_with("_Z").then(in_cxx)?)
        .unwrap_or_else(|| symbol.to_owned())
}

#[test]
fn symbols_become_names() {
    let symbols = ["f", "_ZN4grid4sizeE", "_QMsettingsEscale", "_Z"];
    assert_eq!(symbols.map(variable_name), ["f", "grid::size", "scale", "_Z"]);
}
