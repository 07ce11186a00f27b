//! Which compiler a user's command line is for.

use std::{ffi::OsString, path::Path};

use super::{Compiler, language::Language};
use crate::{Result, ToolchainError, toolchain::Clang};

impl Compiler {
    /// The compiler that the first of `arguments` names, or else the one for the sources among
    /// them; and the arguments that are for it.
    pub fn for_arguments(arguments: &[OsString]) -> Result<(Self, &[OsString])> {
        let first = arguments.first().map(Path::new);
        match first.and_then(|path| Some((path, Language::of_compiler(path)?))) {
            Some((path, language)) if path != language.compiler_name() => {
                let clang = Clang::at(path).unwrap_or(Err(ToolchainError::NoCompiler(path.into())));
                Ok((Self::new(language, path.into(), clang?), &arguments[1..]))
            }
            Some((_, language)) => Ok((Self::find(language)?, &arguments[1..])),
            None if first.is_some_and(is_a_command) => {
                Err(ToolchainError::OtherCompiler(arguments[0].clone().into()).into())
            }
            None => Ok((Self::find(Language::of_arguments(arguments))?, arguments)),
        }
    }
}

/// Such as `/usr/bin/c++`, which a build system gives to its launcher. An input has an extension.
fn is_a_command(word: &Path) -> bool {
    word.extension().is_none() && which::which(word).is_ok()
}
