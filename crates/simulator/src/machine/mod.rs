//! The executor for AMD's machine code. `image` puts a code object into device memory, LLVM turns
//! each instruction into text when it is first reached, `decode` makes a `step` of that, with the
//! arithmetic of `operations`, and `execute` runs it.

mod code;
mod decode;
mod descriptor;
mod execute;
mod generation;
mod image;
mod lines;
mod loader;
mod operations;
mod step;

pub use self::{generation::runs_machine_code, image::CodeObjectError, loader::load};
