//! What symbol names say: whose they are, and where a kernel came from.

use crate::Kernel;

/// Starts of the names that a device runtime defines or calls.
const RUNTIME_PREFIXES: &[&str] = &[
    "__kmpc_",
    "omp_",
    "ompc_",
    "ompx_",
    "ompx::",
    "__llvm_omp",
    "__llvm_rpc",
    "__omp_rtl_",
    "_FortranA",
];
const RUNTIME_LIBC: &[&str] = &["malloc", "free", "calloc", "realloc", "printf", "vprintf"];

/// The source-level name of a Rust, C++ or Fortran symbol; any other name as it is.
pub fn demangle(symbol: &str) -> String {
    if let Ok(name) = rustc_demangle::try_demangle(symbol) {
        return format!("{name:#}");
    }
    // flang's names are in lower case, and a capital introduces each: a module, then a procedure.
    if let Some(parts) = symbol.strip_prefix("_Q") {
        let parts = parts.split("..").next().unwrap_or(parts).split(char::is_uppercase);
        return Vec::from_iter(parts.filter(|part| !part.is_empty())).join("::");
    }
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    // Without the prefix, a C function called `f` would read as the type `float`.
    let name = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    name.and_then(|name| name.demangle(&options).ok()).unwrap_or_else(|| symbol.to_owned())
}

/// Whether a demangled name is the runtime's rather than the program's.
pub fn is_runtime(name: &str) -> bool {
    !name.starts_with("omp_outlined")
        && (RUNTIME_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || RUNTIME_LIBC.contains(&name)
            || name.contains("devicertl"))
}

/// The function and line in `__omp_offloading_DEVICE_FILE_FUNCTION_lLINE[_COUNT]`.
pub fn kernel_origin(symbol: &str) -> (String, Option<u32>) {
    match abi::kernel_name::origin(symbol) {
        Some((function, line)) => (demangle(function), Some(line)),
        None => (demangle(symbol), None),
    }
}

/// What a report calls the kernel with this symbol, such as `main:11`.
pub fn kernel_label(symbol: &str) -> String {
    let (function, line) = kernel_origin(symbol);
    Kernel { function, line, ..Kernel::default() }.label()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_are_named_by_function_and_line() {
        for (symbol, function, line) in [
            ("__omp_offloading_fe00_98c30b_main_l18", "main", Some(18)),
            ("__omp_offloading_1_2_f_l7", "f", Some(7)),
            ("__omp_offloading_1_2_add_lists_l40_1", "add_lists", Some(40)),
            ("__omp_offloading_1_2__ZN4grid4stepEi_l9", "grid::step", Some(9)),
            ("__omp_offloading_1_2__QQmain_l63", "main", Some(63)),
            ("__omp_offloading_1_2__QMgridFrunPstep_l23", "grid::run::step", Some(23)),
            ("amdgcn.device.init", "amdgcn.device.init", None),
        ] {
            assert_eq!(kernel_origin(symbol), (function.to_owned(), line));
        }
    }
}
