//! What ordinary C and C++ code expects of its C library and compiler runtime. These are exported
//! weakly, so a definition of the user's own takes over.

pub mod complex;
pub mod complex_functions;
pub mod format;
pub mod guard;
pub mod string;
pub mod wide_atomic;
