//! `bench`: the benchmark kernels with this runtime, beside another runtime and bare twins.

mod bundle;
mod kernels;
mod programs;
mod simulate;

use std::{
    num::NonZero,
    path::{Path, PathBuf},
    process::ExitCode,
    thread,
};

use anyhow::{Result, bail, ensure};
use driver::{RuntimeDir, gpus};
use fs_err as fs;
use rayon::prelude::*;
use report::{
    Document,
    bench::{self, Results, Row, Variant},
};
use targets::Arch;

use self::{
    kernels::Kernel,
    programs::{Builder, Program},
};
use crate::{
    measure,
    options::{PipelineArgs, TableFormat},
    ui::Ui,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  devicertl bench --baseline other-runtime --out-dir results
  devicertl bench --baseline results/bench.json --kernel dot,matvec --arch sm_90 --variant stock
  devicertl bench --baseline other-runtime --arch sm_90 --bundle for-the-gpu-machine")]
pub struct Args {
    /// Another runtime's folder, or an earlier run's bench.json, whose baseline rows are reused
    #[arg(long, value_name = "DIR|JSON")]
    baseline: Option<PathBuf>,
    /// The runtime to measure [default: a fresh build]
    #[arg(long, value_name = "DIR")]
    runtime: Option<PathBuf>,
    /// Only these kernels
    #[arg(long = "kernel", value_name = "NAME", value_delimiter = ',')]
    kernels: Vec<String>,
    #[arg(long = "arch", value_name = "ARCH", value_delimiter = ',', value_parser = gpus::parse_arch)]
    #[arg(default_value = "gfx90a,gfx1100,sm_90")]
    architectures: Vec<Arch>,
    /// Besides the baseline, only these: stock (clang's link), cc, bare (the twins)
    #[arg(long = "variant", value_name = "NAME", value_delimiter = ',')]
    #[arg(default_value = "stock,cc,bare")]
    variants: Vec<Variant>,
    /// Measure the C programs in this folder, with twins in its bare/, not the built-in kernels
    #[arg(long, value_name = "DIR")]
    sources: Option<PathBuf>,
    /// The problem size of the simulated runs
    #[arg(long, default_value = "65536")]
    size: NonZero<u32>,
    /// Give only the static figures and link times
    #[arg(long)]
    no_simulate: bool,
    /// Run on this machine's GPU too [default: if it has one of the architectures]
    #[arg(long)]
    gpu: bool,
    /// The problem size of the runs on a GPU
    #[arg(long, value_name = "SIZE", default_value = "16777216")]
    gpu_size: NonZero<u32>,
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: TableFormat,
    /// Also write bench.md, bench.json and bench.svg here
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Measure nothing, and write a folder that runs the programs on a machine with no LLVM or Rust
    #[arg(long, value_name = "DIR", conflicts_with_all = ["gpu", "out_dir"])]
    bundle: Option<PathBuf>,
    /// The folder of the libomptarget and libomp to put in the bundle [default: clang's]
    #[arg(long, value_name = "DIR", requires = "bundle")]
    offload_libs: Option<PathBuf>,
    /// How many programs to work on at once [default: the number of cores]
    #[arg(short, long)]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

pub fn run(mut args: Args, ui: &Ui) -> Result<ExitCode> {
    args.pipeline.plan()?;
    args.architectures.sort();
    args.architectures.dedup();
    let scratch = tempfile::tempdir()?;
    let kernels = kernels::find(args.sources.as_deref(), &args.kernels, scratch.path())?;
    let (baseline, reused) = match &args.baseline {
        Some(file) if file.is_file() => (None, stored_baseline(file, &args, &kernels, ui)?),
        folder => (folder.as_ref().map(RuntimeDir::new), Vec::new()),
    };
    let programs = choose_programs(&args, &kernels, baseline.is_some());
    ensure!(!programs.is_empty(), "--kernel and --variant leave no program to build");
    let destination = args.bundle.as_deref().map(|folder| bundle::Destination::new(folder, &args));
    let destination = destination.transpose()?;
    if let Some(folder) = &args.out_dir {
        fs::create_dir_all(folder)?;
    }
    let builder = Builder::new(&args, baseline, scratch.path(), ui)?;
    let jobs = args.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?;

    if let Some(destination) = destination {
        pool.install(|| {
            programs.par_iter().try_for_each(|program| builder.runnable(program).map(drop))
        })?;
        destination.write(&builder, &args, ui)?;
        return Ok(ExitCode::SUCCESS);
    }
    let installed = gpus::installed(&builder.clang).unwrap_or_default();
    let on_gpu = args.gpu || installed.iter().any(|arch| args.architectures.contains(arch));
    let measure_one = |program| measure_program(program, &builder, &args, on_gpu, ui);
    let mut rows: Vec<_> = pool.install(|| programs.iter().par_bridge().map(measure_one).collect());
    if on_gpu {
        bundle::run_here(&builder, &args, &mut rows, ui)?;
    }
    rows.extend(reused);
    rows.sort_by_cached_key(|row| {
        let place = args.architectures.iter().position(|arch| arch.name == row.architecture);
        (row.kernel.clone(), place, row.variant)
    });
    present(&Results { compiler: builder.compiler(), size: args.size.get(), rows }, &args, ui)
}

fn choose_programs<'a>(args: &Args, kernels: &'a [Kernel], baseline: bool) -> Vec<Program<'a>> {
    let wanted = |variant| {
        if variant == Variant::Baseline { baseline } else { args.variants.contains(&variant) }
    };
    let mut programs = Vec::new();
    for kernel in kernels {
        for &arch in &args.architectures {
            for variant in Variant::ALL.into_iter().filter(|&variant| wanted(variant)) {
                let source = if variant == Variant::Bare {
                    kernel.twin.as_ref()
                } else {
                    Some(&kernel.source)
                };
                programs.extend(source.map(|source| Program {
                    kernel: &kernel.name,
                    source,
                    arch,
                    variant,
                }));
            }
        }
    }
    programs
}

/// The baseline's rows for the chosen kernels and architectures, from an earlier run.
fn stored_baseline(file: &Path, args: &Args, kernels: &[Kernel], ui: &Ui) -> Result<Vec<Row>> {
    let name = file.display();
    ensure!(args.bundle.is_none(), "a bundle needs the baseline's runtime folder, not {name}");
    let Document::Bench(Results { size, mut rows, .. }) = measure::load(file, ui)? else {
        bail!("{name} is not the JSON of `bench`; give that, or a runtime folder");
    };
    ensure!(
        args.no_simulate || size == args.size.get(),
        "{name} was simulated at size {size}; add `--size {size}`"
    );
    rows.retain(|row| {
        row.variant == Variant::Baseline
            && kernels.iter().any(|kernel| kernel.name == row.kernel)
            && args.architectures.iter().any(|arch| arch.name == row.architecture)
    });
    ensure!(
        rows.len() == kernels.len() * args.architectures.len(),
        "{name} lacks the baseline of some chosen kernel or architecture; give the runtime folder"
    );
    Ok(rows)
}

/// A program that fails keeps the figures that it got before that.
fn measure_program(
    program: &Program,
    builder: &Builder,
    args: &Args,
    on_gpu: bool,
    ui: &Ui,
) -> Row {
    ui.status("Measuring", program);
    let mut row = Row::new(program.kernel, program.arch.name, program.variant);
    let mut fill_in = || -> Result<()> {
        let (linked, seconds) = builder.timed_link(program)?;
        row.link_seconds = Some(seconds);
        if let Document::Report(report) = measure::load(&linked, ui)? {
            row.footprint = report.images.first().map(|image| image.footprint);
        }
        if on_gpu || !args.no_simulate {
            let runnable = builder.runnable(program)?;
            if !args.no_simulate {
                row.simulated =
                    Some(simulate::counts(&runnable, program.arch, args.size.get(), ui)?);
            }
        }
        Ok(())
    };
    if let Err(error) = fill_in() {
        ui.warn(format_args!("{program}: {error:#}"));
        row.failure = error.to_string().lines().next().map(str::to_owned);
    }
    row
}

fn present(results: &Results, args: &Args, ui: &Ui) -> Result<ExitCode> {
    let (tables, json) = (bench::tables(results), results.to_json());
    ui.print(if args.format == TableFormat::Json { &json } else { &tables });
    if let Some(folder) = &args.out_dir {
        for (name, content) in
            [("bench.md", tables), ("bench.json", json), ("bench.svg", bench::chart(results))]
        {
            driver::write_whole(&folder.join(name), content + "\n")?;
        }
        ui.status(
            "Wrote",
            format_args!("bench.md, bench.json and bench.svg in {}", folder.display()),
        );
    }
    let mut ours = results.rows.iter().filter(|row| row.variant != Variant::Baseline);
    match ours.find(|row| row.failure.is_some()) {
        Some(row) => bail!("{} {} {} failed", row.kernel, row.architecture, row.variant),
        None => Ok(ExitCode::SUCCESS),
    }
}
