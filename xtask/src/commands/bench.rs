//! `bench`: the benchmark kernels with this runtime, beside another runtime and bare twins.

use std::{num::NonZero, path::PathBuf, process::ExitCode};

use anyhow::{Result, bail};
use driver::{Observer, gpus};
use measure::bench::{Benchmark, Choice, Runs};
use report::bench::{self, Results, Variant};
use targets::Arch;

use crate::{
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

pub fn run(args: Args, ui: &Ui) -> Result<ExitCode> {
    let observer = Observer(&|event| ui.observe(event));
    let choice = Choice {
        sources: args.sources.as_deref(),
        kernels: &args.kernels,
        architectures: &args.architectures,
        variants: &args.variants,
        baseline: args.baseline.as_deref(),
        runtime: args.runtime.as_deref(),
        settings: args.pipeline.hook()?,
        jobs: args.jobs,
    };
    let benchmark = Benchmark::new(choice, observer)?;
    if let Some(folder) = &args.bundle {
        let bytes = benchmark.bundle(folder, args.offload_libs.as_deref())?;
        let (folder, megabytes) = (driver::absolute(folder)?, bytes as f64 / 1e6);
        let next = "on the GPU machine: sh run.sh";
        ui.status("Wrote", format_args!("{} ({megabytes:.1} MB); {next}", folder.display()));
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(folder) = &args.out_dir {
        fs_err::create_dir_all(folder)?;
    }
    let runs = Runs {
        simulates: !args.no_simulate,
        size: args.size.get(),
        needs_gpu: args.gpu,
        gpu_size: args.gpu_size.get(),
    };
    present(&benchmark.run(runs)?, &args, ui)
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
