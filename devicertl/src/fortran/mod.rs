//! flang's runtime library, as far as a kernel can use it.
//!
//! flang has an entry point for each type and kind. Here one routine serves them all, by the type that
//! the descriptor names, and most of them are kept out of line, so the library stays small.
//! From -O1 on flang inlines the common cases itself.

pub mod allocation;
pub mod assign;
pub mod constructor;
pub mod derived;
pub mod descriptor;
pub mod element;
pub mod memory;
pub mod output;
pub mod pointer;
pub mod product;
pub mod rearrange;
pub mod reduce;
pub mod scalar;
pub mod stack;
pub mod text;
pub mod types;
