//! What ordinary C and C++ code expects of its C library and compiler runtime. A real one that is
//! linked as well takes over, because these are exported weakly.

pub mod complex;
pub mod guard;
pub mod string;
pub mod wide_atomic;
