//! Makes a build of a program, with its companion files.

use std::{error::Error, path::Path};

use driver::{Observer, RuntimeDir, compiler::Compiler, link::hook::Hook};

use crate::{
    build::{Build, Way},
    program::Program,
    support,
};

pub fn compile(program: &Program, build: &Build, executable: &Path) -> Result<(), Box<dyn Error>> {
    let runtime =
        if build.checks_assumptions { support::debug_runtime() } else { support::runtime() };
    let runtime = RuntimeDir::new(runtime);
    let compiler_for = |language| {
        let compiler = Compiler::find(language)?.for_arch(build.arch);
        let compiler = if build.has_ir { compiler.keeping_ir() } else { compiler };
        let hook = Hook { overrides: program.settings.clone(), ..Hook::new(&runtime) };
        match build.way {
            Way::Stock => Ok(compiler.with_config(&runtime)),
            Way::Cc => compiler.with_link_stage(hook, support::BINARY.as_ref()),
        }
    };
    // GNU ld is slow to read the libraries behind libomptarget.
    let flags = [build.flags, &["-fuse-ld=lld"]].concat();
    Ok(program.build(compiler_for, &flags, executable, Observer::SILENT)?)
}
