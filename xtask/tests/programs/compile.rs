//! Makes a build of a program, with its companion files.

use std::{error::Error, path::Path};

use driver::{
    Observer, RuntimeDir,
    compiler::{Compiler, Language},
    link::hook::Hook,
    toolchain::Clang,
};
use xshell::{Shell, cmd};

use crate::{
    build::{Build, Way},
    program::{Companion, Program},
    support,
};

pub fn compile(program: &Program, build: &Build, executable: &Path) -> Result<(), Box<dyn Error>> {
    let runtime =
        if build.checks_assumptions { support::debug_runtime() } else { support::runtime() };
    let runtime = RuntimeDir::new(runtime);
    let compiler_for = |source: &Path| {
        let language = Language::of(source).expect("a program is C, C++ or Fortran");
        let compiler = Compiler::find(language)?.for_arch(build.arch);
        let compiler = if build.runs.is_empty() { compiler } else { compiler.keeping_ir() };
        let hook = Hook { overrides: program.settings.clone(), ..Hook::new(&runtime) };
        match build.way {
            Way::Stock => Ok(compiler.with_config(&runtime)),
            Way::Cc => compiler.with_link_stage(hook, support::BINARY.as_ref()),
        }
    };
    let examples = support::root().join("examples");
    let headers = ["kernels", "cases"].map(|it| format!("-I{}", examples.join(it).display()));
    let own = program.flags.iter().chain(&headers).map(String::as_str);
    let flags = Vec::from_iter(build.flags.iter().copied().chain(own).chain(["-lm"]));

    let mut inputs = vec![program.path.clone()];
    for (source, kind) in &program.companions {
        let stem = source.file_stem().ok_or("a companion has no name")?;
        let output = executable.with_file_name(stem).with_extension(kind.extension());
        let (compiler, object) = (compiler_for(source)?, output.with_extension("o"));
        match kind {
            _ if output.exists() => {}
            Companion::Object => compiler.compile(source, &flags, &output, Observer::SILENT)?,
            Companion::Static => {
                compiler.compile(source, &flags, &object, Observer::SILENT)?;
                let (shell, archiver) = (Shell::new()?, Clang::find()?.tool("llvm-ar")?);
                Observer::SILENT.run(cmd!(shell, "{archiver} rcs {output} {object}"))?;
            }
            Companion::Shared => {
                let flags = [&flags[..], &["-fPIC", "-shared"]].concat();
                compiler.build(&[source.into()], &flags, &output, Observer::SILENT)?;
            }
        }
        inputs.push(output);
    }
    compiler_for(&program.path)?.build(&inputs, &flags, executable, Observer::SILENT)?;
    Ok(())
}
