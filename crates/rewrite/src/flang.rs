//! What tells flang's code from clang's, once they are in one module.

use llvm::ir::{Function, Ir};

/// The attribute that the link stage gives each function that flang compiled.
pub const MARK: &str = "devicertl-fortran";

pub fn is_fortran(function: Function<'_>) -> bool {
    function.string_attribute(MARK).is_some()
}

pub fn functions(ir: Ir<'_>) -> Vec<Function<'_>> {
    ir.definitions().into_iter().filter(|&function| is_fortran(function)).collect()
}

/// Whether it is the body of a construct, which flang has made a function of.
pub fn is_outlined(function: Function<'_>) -> bool {
    function.is_local() && function.name().contains("..omp_par")
}

/// Whether it is one of those that move a reduction's variables for the runtime.
pub fn is_reduction_helper(function: Function<'_>) -> bool {
    function.name().starts_with("_omp_reduction_")
}

/// The mathematical functions that flang calls and both vendors' libraries have, by C's names for `double`.
pub const MATH_FUNCTIONS: [&str; 32] = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf",
    "erfc", "exp", "exp10", "exp2", "expm1", "hypot", "j0", "j1", "lgamma", "log", "log10",
    "log1p", "log2", "pow", "sin", "sinh", "tan", "tanh", "tgamma", "y0", "y1",
];
