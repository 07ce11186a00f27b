//! Compiles and links each variant of a kernel.

use std::{
    env,
    ffi::OsString,
    fmt,
    io::Read,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail};
use driver::{
    RuntimeDir, ToolchainError,
    toolchain::{Clang, Vendors},
};
use fs_err as fs;
use report::bench::Variant;
use targets::{Arch, Family};
use wait4::Wait4;

use super::Args;
use crate::ui::Ui;

/// The calls that `timer.c` stands in front of.
const WRAP: &str = "-Wl,--wrap=__tgt_target_kernel,--wrap=__tgt_target_data_begin_mapper";

pub struct Program<'a> {
    pub kernel: &'a str,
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
    cuda: Option<PathBuf>,
    runtime: RuntimeDir,
    baseline: Option<RuntimeDir>,
    /// `--pipeline` and `--set`, for the commands that `bench` starts.
    settings: Vec<OsString>,
    ui: &'a Ui,
}

impl<'a> Builder<'a> {
    /// Finds the tools, and builds the runtime unless one was given.
    pub fn new(
        args: &Args,
        baseline: Option<RuntimeDir>,
        scratch: &'a Path,
        ui: &'a Ui,
    ) -> Result<Self> {
        let mut families: Vec<_> = args.architectures.iter().map(|arch| arch.family).collect();
        families.dedup();
        let (clang, cuda) = (Clang::find()?, Vendors::find().cuda);
        if families.contains(&Family::Nvptx) && cuda.is_none() {
            return Err(ToolchainError::NoCuda.into());
        }
        let file =
            args.pipeline.pipeline.iter().flat_map(|file| ["--pipeline".into(), file.into()]);
        let overrides = args.pipeline.overrides.iter().flat_map(|set| ["--set".into(), set.into()]);
        let settings = file.chain(overrides).collect();
        let runtime =
            RuntimeDir::new(args.runtime.clone().unwrap_or_else(|| scratch.join("runtime")));
        let builder = Self { clang, scratch, cuda, runtime, baseline, settings, ui };

        for &family in &families {
            builder.baseline.iter().try_for_each(|baseline| baseline.require(family))?;
        }
        if args.runtime.is_none() {
            ui.status("Building", "the runtime");
            let mut build = own_command("build-devicertl")?;
            build.args(families.iter().flat_map(|family| ["--target", family.name()]));
            run(build.arg("--out-dir").arg(builder.runtime.path()).args(&builder.settings), ui)?;
        }
        families.iter().try_for_each(|&family| builder.runtime.require(family))?;

        let timer = scratch.join("timer.c");
        fs::write(&timer, include_str!("timer.c"))?;
        let mut compile = Command::new(builder.clang.tool("clang")?);
        run(compile.args(["-O2", "-c"]).arg(&timer).arg("-o").arg(timer.with_extension("o")), ui)?;
        Ok(builder)
    }

    pub fn compiler(&self) -> String {
        format!("clang {}", self.clang.version)
    }

    /// The program as a user would link it, and the CPU seconds of that link.
    pub fn timed_link(&self, program: &Program) -> Result<(PathBuf, f64)> {
        let output = self.place("linked", program)?;
        let seconds = run(&mut self.link_command(program, &output)?, self.ui)?;
        Ok((output, seconds))
    }

    /// The same machine code, with its IR for the simulator and with a timer around each launch,
    /// in `programs/ARCH/VARIANT/KERNEL`.
    pub fn runnable(&self, program: &Program) -> Result<PathBuf> {
        let output = self.place("programs", program)?;
        let mut link = self.link_command(program, &output)?;
        link.args(simulator::EMBED_FLAGS).arg(WRAP);
        run(link.arg(self.scratch.join("timer.o")), self.ui)?;
        Ok(output)
    }

    fn link_command(&self, program: &Program, output: &Path) -> Result<Command> {
        let object = self.place("objects", program)?.with_added_extension("o");
        if !object.exists() {
            run(
                self.compiler_command(program)?
                    .arg("-c")
                    .arg(program.source)
                    .arg("-o")
                    .arg(&object),
                self.ui,
            )?;
        }
        let mut link = self.compiler_command(program)?;
        if program.variant != Variant::Cc {
            let other = self.baseline.as_ref().filter(|_| program.variant == Variant::Baseline);
            link.arg("-Xoffload-linker")
                .arg(other.unwrap_or(&self.runtime).archive(program.arch.family));
        }
        link.arg(object).args(["-lm", "-o"]).arg(output);
        Ok(link)
    }

    fn compiler_command(&self, program: &Program) -> Result<Command> {
        let mut command;
        if program.variant == Variant::Cc {
            command = own_command("cc")?;
            command.arg("--runtime").arg(self.runtime.path()).args(&self.settings).arg("--");
        } else {
            command = Command::new(self.clang.tool("clang")?);
            // The runtime is named by its archive, since another's folder has no clang.cfg.
            command.arg("-nogpulib");
            if let (Some(cuda), Family::Nvptx) = (&self.cuda, program.arch.family) {
                command.arg(OsString::from_iter(["--cuda-path=".as_ref(), cuda.as_os_str()]));
            }
        }
        command.args([
            "-O3",
            "-fopenmp",
            "-foffload-lto",
            &format!("--offload-arch={}", program.arch),
        ]);
        command.args((program.variant == Variant::Bare).then_some("-fopenmp-extensions"));
        Ok(command)
    }

    fn place(&self, kind: &str, program: &Program) -> Result<PathBuf> {
        let folder = self.scratch.join(format!("{kind}/{}/{}", program.arch, program.variant));
        fs::create_dir_all(&folder)?;
        Ok(folder.join(program.kernel))
    }
}

/// Another of this tool's commands.
pub fn own_command(name: &str) -> Result<Command> {
    let mut command = Command::new(env::current_exe().context("cannot find the running program")?);
    command.arg(name);
    Ok(command)
}

/// Runs a command, and returns the CPU seconds that it and its children took. If it fails, the
/// error is what it printed, from its first error on.
pub fn run(command: &mut Command, ui: &Ui) -> Result<f64> {
    ui.command(format_args!("{command:?}"));
    let (mut reader, writer) = std::io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let child = command.spawn().context("cannot run the compiler");
    // The pipe ends only when `command` has let go of it too.
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let (mut child, mut output) = (child?, Vec::new());
    reader.read_to_end(&mut output)?;
    let end = child.wait4()?;
    if end.status.success() {
        return Ok((end.rusage.utime + end.rusage.stime).as_secs_f64());
    }
    let output = String::from_utf8_lossy(&output);
    let errors = output.find("error: ").map(|at| output[..at].rfind('\n').map_or(0, |end| end + 1));
    let complaint = output[errors.unwrap_or(0)..].trim().trim_start_matches("error: ");
    bail!(if complaint.is_empty() { end.status.to_string() } else { complaint.to_owned() })
}
