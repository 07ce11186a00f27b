//! The functions of `<complex.h>`, which the runtime implements once for every way of passing them.

/// The runtime has each as this and its name. That takes the parts of the arguments in an array of four
/// doubles, and leaves those of the result there.
pub const PREFIX: &str = "__devicertl_";

/// From a complex number to another.
pub const UNARY: [&str; 17] = [
    "cacos", "cacosh", "casin", "casinh", "catan", "catanh", "ccos", "ccosh", "cexp", "clog",
    "conj", "cproj", "csin", "csinh", "csqrt", "ctan", "ctanh",
];
pub const BINARY: [&str; 1] = ["cpow"];
/// From a complex number to a real one.
pub const TO_REAL: [&str; 4] = ["cabs", "carg", "cimag", "creal"];

/// Raises a complex number to the power of a 64-bit integer, which takes the place of the third part.
pub const INTEGER_POWER: &str = "cpowi";
