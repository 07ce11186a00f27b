//! Flang's runtime library. Most calls have the source file and line, which go unused here.
#![allow(non_snake_case, reason = "flang's names")]

/// Defines `_FortranA`, then each of the names, as one function.
macro_rules! alike {
    ([$($name:expr),+ $(,)?] $parameters:tt -> $result:ty $body:block) => {$(
        const _: () = {
            #[cfg_attr(not(test), unsafe(export_name = concat!("_FortranA", $name)))]
            #[cfg_attr(test, allow(dead_code))]
            unsafe extern "C" fn entry_point $parameters -> $result $body
        };
    )+};
}

pub mod arrays;
pub mod output;
pub mod reductions;
pub mod scalars;
pub mod variables;

type File = *const u8;
