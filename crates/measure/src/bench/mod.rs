//! The benchmark kernels with this runtime, beside another runtime and bare twins.

mod baseline;
mod bundle;
mod cases;
mod choice;
mod gpu;
mod kernels;
mod programs;
mod simulate;
mod stored;

use std::{num::NonZero, path::Path};

use driver::{
    Observer, RuntimeDir,
    compiler::{Compiler, Language},
    gpus,
};
use rayon::{ThreadPoolBuilder, prelude::*};
use report::{
    Document,
    bench::{Group, Results, Row, Variant},
};
use targets::Arch;
use tempfile::TempDir;

use self::{
    bundle::Destination,
    kernels::Kernel,
    programs::{Builder, Program},
};
pub use self::{
    choice::{Choice, Runs},
    stored::read,
};
use crate::{Error, Result, load};

/// The running program has to be the tool, which serves as the worker and as `cc`'s linkers.
pub struct Benchmark<'a> {
    choice: Choice<'a>,
    /// In order, without repeats.
    architectures: Vec<Arch>,
    kernels: Vec<Kernel>,
    scratch: TempDir,
    observer: Observer<'a>,
}

impl<'a> Benchmark<'a> {
    pub fn new(choice: Choice<'a>, observer: Observer<'a>) -> Result<Self> {
        let mut architectures = choice.architectures.to_vec();
        architectures.sort();
        architectures.dedup();
        let scratch = driver::scratch_folder()?;
        let mut kernels = kernels::find(&choice, scratch.path())?;
        let is_fortran = |kernel: &Kernel| Language::of(&kernel.source) == Some(Language::Fortran);
        if kernels.iter().any(is_fortran)
            && let Err(error) = Compiler::find(Language::Fortran)
        {
            if !choice.kernels.is_empty() || kernels.iter().all(is_fortran) {
                return Err(error.into());
            }
            observer.warn(format!("leaving out the Fortran programs: {error}"));
            kernels.retain(|kernel| !is_fortran(kernel));
        }
        Ok(Self { choice, architectures, kernels, scratch, observer })
    }

    /// A program that fails has a row that says so.
    pub fn run(&self, runs: Runs) -> Result<Results> {
        let reused = self.stored_baseline().map(|file| {
            baseline::stored_rows(file, &self.kernels, &self.architectures, runs, self.observer)
        });
        let (reused, programs) = (reused.transpose()?, self.programs()?);
        let builder = self.builder()?;
        let installed = gpus::installed(&builder.clang).unwrap_or_default();
        let on_gpu = runs.needs_gpu || installed.iter().any(|it| self.architectures.contains(it));
        let mut rows = self.for_each(&programs, "Measuring", |program| {
            Ok(self.measure(program, &builder, runs, on_gpu))
        })?;
        rows.extend(reused.into_iter().flatten());
        rows.sort_by_cached_key(|row| {
            let place = self.architectures.iter().position(|arch| arch.name == row.architecture);
            (row.group, row.kernel.clone(), place, row.variant)
        });
        let compiler = format!("clang {}", builder.clang.version);
        let large_size = runs.large_size.filter(|_| runs.simulates);
        let mut results =
            Results { compiler, size: runs.size, large_size, machines: Vec::new(), rows };
        if on_gpu {
            gpu::add_script(&builder, &self.kernels, &self.architectures)?;
            results.add_gpu_runs(gpu::run_here(&builder, runs.gpu_size)?);
        }
        Ok(results)
    }

    /// Writes a folder that runs the programs on a machine with no LLVM, and returns its size.
    pub fn bundle(&self, folder: &Path, offload_libraries: Option<&Path>) -> Result<u64> {
        if let Some(file) = self.stored_baseline() {
            return Err(Error::StoredBaselineInBundle(file.into()));
        }
        let (programs, destination) =
            (self.programs()?, Destination::new(folder, offload_libraries)?);
        let builder = self.builder()?;
        self.for_each(&programs, "Building", |program| match program.group {
            Group::Case => cases::add(&builder, program),
            Group::Kernel | Group::Idiom => builder.runnable(program).map(drop),
        })?;
        gpu::add_script(&builder, &self.kernels, &self.architectures)?;
        destination.write(self.scratch.path(), self.observer)
    }

    fn stored_baseline(&self) -> Option<&Path> {
        self.choice.baseline.filter(|path| path.is_file())
    }

    fn baseline_folder(&self) -> Option<RuntimeDir> {
        self.choice.baseline.filter(|path| !path.is_file()).map(RuntimeDir::new)
    }

    fn builder(&self) -> Result<Builder<'_>> {
        Builder::new(&self.choice, self.baseline_folder(), self.scratch.path(), self.observer)
    }

    /// Works on several at once, and gives the outcomes in no order.
    fn for_each<T: Send>(
        &self,
        programs: &[Program],
        verb: &'static str,
        work: impl Fn(&Program) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let jobs = self.choice.jobs.or(std::thread::available_parallelism().ok());
        let pool = ThreadPoolBuilder::new().num_threads(jobs.map_or(1, NonZero::get)).build()?;
        let work = |(number, program): (usize, &Program)| {
            self.observer.status(verb, format_args!("{program} ({number} of {})", programs.len()));
            let named = |cause| Error::InProgram { program: program.to_string(), cause };
            work(program).map_err(|cause| named(Box::new(cause)))
        };
        pool.install(|| (1..).zip(programs).par_bridge().map(work).collect())
    }

    fn programs(&self) -> Result<Vec<Program<'_>>> {
        let is_wanted = |variant: &Variant| match variant {
            Variant::Baseline => self.baseline_folder().is_some(),
            other => self.choice.variants.contains(other),
        };
        let mut programs = Vec::new();
        for &Kernel { name: ref kernel, group, ref source, ref twin } in &self.kernels {
            for &arch in &self.architectures {
                for variant in Variant::ALL.into_iter().filter(is_wanted) {
                    let source =
                        if variant == Variant::Bare { twin.as_ref() } else { Some(source) };
                    programs.extend(source.map(|source| Program {
                        kernel,
                        group,
                        source,
                        arch,
                        variant,
                    }));
                }
            }
        }
        if programs.is_empty() { Err(Error::NoPrograms) } else { Ok(programs) }
    }

    /// A program that fails keeps the figures that it got before that.
    fn measure(&self, program: &Program, builder: &Builder, runs: Runs, on_gpu: bool) -> Row {
        let mut row = Row::new(program.kernel, program.arch.name, program.variant);
        row.group = program.group;
        let mut fill_in = || -> Result<()> {
            let (linked, time) = builder.timed_link(program)?;
            row.link_seconds = Some(time.as_secs_f64());
            if let Document::Report(report) = load(&linked, self.observer)? {
                row.footprint = report.images.first().map(|image| image.footprint);
            }
            if on_gpu || runs.simulates {
                let runnable = builder.runnable(program)?;
                let simulate = |size| simulate::counts(&runnable, program.arch, size);
                if runs.simulates {
                    row.simulated = Some(simulate(runs.size)?);
                    row.simulated_large = runs.large_size.map(simulate).transpose()?;
                }
                if runs.runs_machine_code && simulator::runs_machine_code(program.arch) {
                    let counts = row.simulated.iter_mut().chain(&mut row.simulated_large);
                    for (counts, size) in counts.zip([runs.size].into_iter().chain(runs.large_size))
                    {
                        counts.machine =
                            Some(simulate::machine_code(&runnable, program.arch, size)?);
                    }
                }
            }
            Ok(())
        };
        if let Err(error) = fill_in() {
            self.observer.warn(format!("{program}: {error}"));
            row.failure = error.to_string().lines().next().map(str::to_owned);
        }
        row
    }
}
