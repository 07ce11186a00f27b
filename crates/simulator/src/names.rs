//! What the source calls a variable or a function.

/// Takes the symbol of a variable in C++, or in a Fortran module.
pub fn variable_name(symbol: &str) -> String {
    let in_module = symbol.strip_prefix("_QM").and_then(|rest| Some(rest.rsplit_once('E')?.1));
    in_module.map_or_else(|| function_name(symbol), str::to_owned)
}

/// Takes a symbol of C++, and leaves any other as it is.
pub fn function_name(symbol: &str) -> String {
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let in_cxx = || cpp_demangle::Symbol::new(symbol).ok()?.demangle(&options).ok();
    // Without the prefix, the name `f` would read as the type `float`.
    symbol.starts_with("_Z").then(in_cxx).flatten().unwrap_or_else(|| symbol.to_owned())
}

#[test]
fn symbols_become_names() {
    let symbols = ["f", "_ZN4grid4sizeE", "_QMsettingsEscale", "_Z"];
    assert_eq!(symbols.map(variable_name), ["f", "grid::size", "scale", "_Z"]);
    assert_eq!(function_name("_ZN4grid4stepEi"), "grid::step");
}
