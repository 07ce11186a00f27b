//! The only place where a command line of clang or flang is made, or a config file for them.
//!
//! ```no_run
//! # use driver::{Observer, RuntimeDir, compiler::{Compiler, Language}, link::hook::Hook};
//! # fn main() -> driver::Result<()> {
//! # let (runtime, arch, tool) = (RuntimeDir::new("r"), targets::Arch::parse("sm_90").unwrap(), "t".as_ref());
//! let compiler = Compiler::find(Language::C)?.for_arch(arch).keeping_ir();
//! let stock = compiler.clone().with_config(&runtime);
//! let cc = compiler.with_link_stage(Hook::new(&runtime), tool)?;
//! cc.build(&["dot.c".into()], &["-O2", "-lm"], "dot".as_ref(), Observer::SILENT)?;
//! # Ok(()) }
//! ```

mod arguments;
mod choice;
mod config_files;
mod diagnosis;
mod directives;
mod fortran;
mod language;
mod options;
mod runtime_source;

use std::{
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::{Command, ExitStatus},
    sync::Arc,
    time::Duration,
};

use targets::{Family, TargetId};
use tempfile::TempDir;

use self::{arguments::Arguments, options::Options};
pub use self::{
    arguments::{needs_compilers_passes, offloading_to},
    language::Language,
};
use crate::{
    Error, Observer, Result, RuntimeDir,
    link::{self, hook::Hook},
    process::{self, Kept},
    scratch_folder,
    toolchain::{Clang, Vendors},
};

/// What makes clang's own link leave the optimized IR in the image.
const EMBED_IR: [&str; 2] = ["-Xoffload-linker", "-mllvm=-lto-embed-bitcode=optimized"];

/// clang, clang++ or flang, and how it is to compile and link. Without one of the `with_` methods,
/// it knows nothing of this runtime.
#[derive(Debug, Clone)]
pub struct Compiler {
    language: Language,
    program: PathBuf,
    clang: Clang,
    runtime_options: Vec<OsString>,
    arch: Option<TargetId>,
    keeps_ir: bool,
    /// Present if the link stage takes the place of clang's device link.
    hook_folder: Option<Arc<TempDir>>,
    defers_optimization: bool,
    cpu_seconds: Option<u32>,
}

impl Compiler {
    pub fn find(language: Language) -> Result<Self> {
        Self::beside(Clang::find()?, language)
    }

    pub fn beside(clang: Clang, language: Language) -> Result<Self> {
        Ok(Self::new(language, clang.tool(language.compiler_name())?, clang))
    }

    fn new(language: Language, program: PathBuf, clang: Clang) -> Self {
        let (runtime_options, arch, keeps_ir, hook_folder, defers_optimization) =
            Default::default();
        Self {
            language,
            program,
            clang,
            runtime_options,
            arch,
            keeps_ir,
            hook_folder,
            defers_optimization,
            cpu_seconds: None,
        }
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    /// Turns OpenMP on, with offloading to `arch`.
    pub fn for_arch(self, arch: impl Into<TargetId>) -> Self {
        Self { arch: Some(arch.into()), ..self }
    }

    /// Keeps the device code's IR in programs, for the simulator.
    pub fn keeping_ir(self) -> Self {
        Self { keeps_ir: true, ..self }
    }

    /// Makes a build of C or C++ fail if one of its processes takes longer.
    pub fn within_cpu_seconds(self, seconds: u32) -> Self {
        Self { cpu_seconds: Some(seconds), ..self }
    }

    /// clang's own link, with the runtime's config file, as users have it.
    pub fn with_config(self, runtime: &RuntimeDir) -> Self {
        Self { runtime_options: vec!["--config".into(), self.config_in(runtime).into()], ..self }
    }

    /// The same options without the file. Another runtime's folder has none, and ours may be older
    /// than the vendors' tools.
    pub fn with_folder(self, runtime: &RuntimeDir, family: Family) -> Self {
        let options = Options::runtime(self.language, &[family], &Vendors::find());
        let mut runtime_options = options.arguments(runtime);
        if self.language != Language::Fortran {
            // clang says nothing of a config file's unused options either.
            runtime_options.insert(0, "--start-no-unused-arguments".into());
            runtime_options.push("--end-no-unused-arguments".into());
        }
        Self { runtime_options, ..self }
    }

    /// clang's own link, with the runtime's archive and none of the vendor's libraries.
    pub fn with_archive_alone(self, runtime: &RuntimeDir, family: Family) -> Self {
        let vendors = Vendors { rocm_device_libs: None, ..Vendors::find() };
        let mut options = Options::vendors(self.language, &[family], &vendors).arguments(runtime);
        options.push("-nogpulib".into());
        options.extend((self.language != Language::Fortran).then(|| "-foffload-lto".into()));
        options.extend(["-Xoffload-linker".into(), runtime.archive(family).into()]);
        Self { runtime_options: options, ..self }
    }

    /// The link stage, as under `cc`. `tool` is the `devicertl` executable.
    pub fn with_link_stage(self, hook: Hook, tool: &Path) -> Result<Self> {
        let folder = scratch_folder()?;
        let config = folder.path().join("link.cfg");
        let defers_optimization = hook.plan()?.link.defer_optimization;
        self.write_link_config(hook, tool, &config)?;
        let runtime_options = vec!["--config".into(), config.into()];
        Ok(Self { runtime_options, hook_folder: Some(folder.into()), defers_optimization, ..self })
    }

    /// Runs it on a user's `arguments`, with this process's streams. A failure that the compiler
    /// does not explain becomes an error that does.
    pub fn run(&self, arguments: &[OsString], observer: Observer<'_>) -> Result<ExitStatus> {
        // What is wrong with a response file is for the compiler to say.
        let parsed = Arguments::parse(arguments).unwrap_or_default();
        parsed.architectures.iter().try_for_each(|&arch| link::refuse_unsupported(arch))?;
        let mut command = self.command();
        command.args(arguments);
        let status = match self.fortran_jobs(&command, observer)? {
            Some(jobs) => jobs.run(Kept::Errors, observer)?.0,
            None => process::finish(&mut command, Kept::None, observer)?.status,
        };
        if status.success() {
            self.mention_ignored(&parsed, observer);
        } else {
            parsed.architectures.iter().for_each(|&arch| link::mention_needs(arch, observer));
        }
        self.diagnose(&parsed, status).map(|()| status)
    }

    /// Compiles one source. Fortran's module files go beside `object`.
    pub fn compile(
        &self,
        source: &Path,
        flags: &[impl AsRef<OsStr>],
        object: &Path,
        observer: Observer<'_>,
    ) -> Result<()> {
        let mut command = self.command();
        command.args(self.module_options(object)).arg("-c").arg(as_input(source)).args(flags);
        command.arg("-o").arg(object);
        self.run_quietly(command, observer).map(drop)
    }

    /// Makes a program or a shared library of sources, objects and libraries, and returns the CPU
    /// time of the link with its children. `flags` follow the inputs, so they may name libraries.
    pub fn build(
        &self,
        inputs: &[PathBuf],
        flags: &[impl AsRef<OsStr>],
        output: &Path,
        observer: Observer<'_>,
    ) -> Result<Duration> {
        let mut command = self.command();
        if self.keeps_ir && self.hook_folder.is_none() {
            command.args(EMBED_IR);
        }
        command.args(inputs.iter().map(|input| as_input(input)));
        command.args(self.module_options(output)).args(flags).arg("-o").arg(output);
        let built = self.run_quietly(command, observer);
        if let Err(Error::Tool { status, .. }) = &built {
            let sources = inputs.iter().map(|it| as_input(it).into());
            let words = Vec::from_iter(sources.chain(flags.iter().map(|it| it.as_ref().into())));
            self.diagnose(&Arguments::parse(&words).unwrap_or_default(), *status)?;
        }
        built
    }

    /// Returns the CPU time that it took.
    fn run_quietly(&self, mut command: Command, observer: Observer<'_>) -> Result<Duration> {
        match self.fortran_jobs(&command, observer)? {
            Some(jobs) => Ok(jobs.run(Kept::All, observer)?.1),
            None => {
                if let Some(seconds) = self.cpu_seconds {
                    command = process::limited(&command, seconds);
                }
                Ok(process::run(&mut command, observer)?.cpu_time)
            }
        }
    }

    fn command(&self) -> Command {
        let mut command = self.bare_command();
        command.args(&self.runtime_options);
        if self.keeps_ir && self.language != Language::Fortran {
            command.arg("-foffload-lto");
        }
        command
    }

    /// One that names no runtime.
    fn bare_command(&self) -> Command {
        let mut command = Command::new(&self.program);
        // What a compiler leaves when a signal ends it then goes with this process's own files.
        command.env("TMPDIR", tempfile::env::temp_dir());
        if let Some(arch) = self.arch {
            command.args(["-fopenmp", &format!("--offload-arch={arch}")]);
        }
        // flang has no --cuda-path, and finds CUDA only by a ptxas on the path.
        if self.language == Language::Fortran
            && let Some(cuda) = Vendors::find().cuda
        {
            let inherited = env::var_os("PATH").unwrap_or_default();
            let folders = [cuda.join("bin")].into_iter().chain(env::split_paths(&inherited));
            command.env("PATH", env::join_paths(folders).unwrap_or(inherited));
        }
        command
    }
}

/// A path that no compiler takes for an option.
fn as_input(path: &Path) -> PathBuf {
    let is_like_an_option = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    Path::new(if is_like_an_option { "." } else { "" }).join(path)
}
