//! Compiles and links each variant of a kernel.

use std::{
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

use driver::{
    Event, Observer, RuntimeDir, ToolchainError,
    build::{self, Request},
    compiler::{Compiler, Language},
    link::{self, hook::Hook},
    settings,
    toolchain::{self, Clang, Vendors},
};
use fs_err as fs;
use report::bench::{Group, Variant};
use targets::{Arch, Family};

use super::{choice::Choice, kernels::TWIN_MACRO};
use crate::{Error, Result};

/// The calls that `timer.c` stands in front of.
const WRAP: &str = "-Wl,--wrap=__tgt_target_kernel,--wrap=__tgt_target_data_begin_mapper";

/// Leaves out the host's symbols, and what a program does not use of flang's static library.
pub const SMALL: &str = "-Wl,--strip-all,--gc-sections";

/// LLVM's runtime takes minutes to link with some cases.
const BASELINE_SECONDS: u32 = 10;

pub struct Program<'a> {
    pub kernel: &'a str,
    pub group: Group,
    pub source: &'a Path,
    pub arch: Arch,
    pub variant: Variant,
}

impl fmt::Display for Program<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {} {}", self.kernel, self.arch, self.variant)
    }
}

pub struct Builder<'a> {
    pub clang: Clang,
    pub scratch: &'a Path,
    pub observer: Observer<'a>,
    pub runtime: RuntimeDir,
    baseline: Option<RuntimeDir>,
    settings: Hook,
}

impl<'a> Builder<'a> {
    /// Finds the tools, and builds the runtime unless one was given.
    pub fn new(
        choice: &Choice<'_>,
        baseline: Option<RuntimeDir>,
        scratch: &'a Path,
        observer: Observer<'a>,
    ) -> Result<Self> {
        let is_chosen =
            |family: &Family| choice.architectures.iter().any(|it| it.family == *family);
        let families = Vec::from_iter(Family::ALL.into_iter().filter(is_chosen));
        let (clang, plan) = (Clang::find()?, choice.settings.plan()?);
        if !choice.variants.contains(&Variant::Cc) {
            settings::mention_unused(&plan, "add `cc` to --variant", observer);
        }
        choice
            .architectures
            .iter()
            .try_for_each(|&arch| link::refuse_unsupported(arch))
            .map_err(driver::Error::from)?;
        for &family in &families {
            match family {
                Family::Nvptx if Vendors::find().cuda.is_none() => {
                    return Err(ToolchainError::NoCuda.into());
                }
                // The programs use none of ROCm's libraries.
                Family::Nvptx | Family::Amdgpu => {}
            }
            baseline.iter().try_for_each(|baseline| baseline.require(family))?;
        }
        let runtime = RuntimeDir::new(choice.runtime.unwrap_or(&scratch.join("runtime")));
        if choice.runtime.is_none() {
            observer.status("Building", "the runtime");
            let request = Request { families: &families, ..Request::new(&plan, &runtime) };
            build::build(&request, Observer(&only_commands(observer)))?;
        }
        families.iter().try_for_each(|&family| runtime.require(family))?;
        settings::check_for_link(&plan, &runtime)?;

        let (compiler, timer) =
            (Compiler::beside(clang.clone(), Language::C)?, scratch.join("timer.c"));
        fs::write(&timer, include_str!("timer.c"))?;
        compiler.compile(&timer, &["-O2"], &timer.with_extension("o"), observer)?;
        let settings = Hook { runtime: runtime.path().into(), ..choice.settings.clone() };
        Ok(Self { clang, scratch, observer, runtime, baseline, settings })
    }

    /// The program as a user would link it, and the CPU time of that link.
    pub fn timed_link(&self, program: &Program) -> Result<(PathBuf, Duration)> {
        let output = self.place("linked", program)?;
        let time = self.link(program, false, &output)?;
        Ok((output, time))
    }

    /// The same machine code, with its IR for the simulator and with a timer around each launch,
    /// in `programs/ARCH/VARIANT/KERNEL`.
    pub fn runnable(&self, program: &Program) -> Result<PathBuf> {
        let output = self.place("programs", program)?;
        self.link(program, true, &output).map(|_| output)
    }

    fn link(&self, program: &Program, is_runnable: bool, output: &Path) -> Result<Duration> {
        let (mut compiler, observer) = (self.compiler_for(program)?, &only_commands(self.observer));
        let mut flags = vec!["-O3"];
        let as_twin = format!("-D{TWIN_MACRO}");
        if program.variant == Variant::Bare {
            flags.extend(["-fopenmp-extensions", &as_twin]);
        }
        let object = self.place("objects", program)?.with_added_extension("o");
        if !object.exists() {
            let compiled = compiler.compile(program.source, &flags, &object, Observer(observer));
            compiled.map_err(Error::Compile)?;
        }
        let mut inputs = vec![object];
        flags.push("-lm");
        if is_runnable {
            compiler = compiler.keeping_ir();
            inputs.push(self.scratch.join("timer.o"));
            flags.push(WRAP);
            flags.push(SMALL);
        }
        compiler.build(&inputs, &flags, output, Observer(observer)).map_err(Error::Link)
    }

    /// A case's compiler. Unlike the timed programs, a case may use the vendors' libraries.
    pub fn compiler_for_case(
        &self,
        program: &Program,
        language: Language,
        settings: &[String],
    ) -> driver::Result<Compiler> {
        let compiler = Compiler::beside(self.clang.clone(), language)?.for_arch(program.arch);
        // IR hardly compresses, so it is there only where the simulator needs it to try the bundle.
        let keeps_ir = !simulator::runs_machine_code(program.arch);
        let compiler = if keeps_ir { compiler.keeping_ir() } else { compiler };
        let family = program.arch.family;
        match (program.variant, &self.baseline) {
            (Variant::Cc, _) => {
                let mut overrides = [&self.settings.overrides, settings].concat();
                overrides.push(format!("link.embed-ir={keeps_ir}"));
                let hook = Hook { overrides, ..self.settings.clone() };
                compiler.with_link_stage(hook, &toolchain::own_path()?)
            }
            (Variant::Baseline, Some(other)) => {
                Ok(compiler.with_archive_alone(other, family).within_cpu_seconds(BASELINE_SECONDS))
            }
            _ => Ok(compiler.with_folder(&self.runtime, family)),
        }
    }

    fn compiler_for(&self, program: &Program) -> Result<Compiler> {
        let language = Language::of(program.source).unwrap_or(Language::C);
        let compiler = Compiler::beside(self.clang.clone(), language)?.for_arch(program.arch);
        // flang's own objects for NVIDIA are machine code, which no runtime can be inlined into.
        let compiler = if language == Language::Fortran { compiler.keeping_ir() } else { compiler };
        if program.variant == Variant::Cc {
            return Ok(compiler.with_link_stage(self.settings.clone(), &toolchain::own_path()?)?);
        }
        let other = self.baseline.as_ref().filter(|_| program.variant == Variant::Baseline);
        Ok(compiler.with_archive_alone(other.unwrap_or(&self.runtime), program.arch.family))
    }

    pub fn place(&self, kind: &str, program: &Program) -> Result<PathBuf> {
        let folder = self.scratch.join(format!("{kind}/{}/{}", program.arch, program.variant));
        fs::create_dir_all(&folder)?;
        Ok(folder.join(program.kernel))
    }
}

/// The steps and warnings of a hundred builds would bury the benchmark's own.
pub fn only_commands(observer: Observer<'_>) -> impl Fn(Event) + Sync {
    move |event| {
        if let Event::Command(line) = event {
            observer.command(line);
        }
    }
}
