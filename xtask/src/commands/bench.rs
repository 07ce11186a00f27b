//! `bench`: the benchmark kernels with this runtime, beside another runtime and bare twins.

use std::{
    num::{NonZero, ParseIntError},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Result, bail};
use driver::{Observer, gpus};
use measure::bench::{Benchmark, Choice, Runs};
use report::bench::{self, Results, Variant};
use targets::Arch;

use crate::{
    options::{PipelineArgs, TableFormat, chosen_runtime},
    ui::Ui,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  devicertl bench --baseline other-runtime --out-dir results
  devicertl bench --baseline results/bench.json --kernel dot,matvec --arch sm_90 --variant stock
  devicertl bench --baseline other-runtime --arch sm_90 --bundle for-the-gpu-machine
  devicertl bench --results results/bench.json --results devicertl-results.txt")]
pub struct Args {
    /// Another runtime's folder, or an earlier run's bench.json, whose baseline rows are reused
    #[arg(long, value_name = "DIR|JSON")]
    baseline: Option<PathBuf>,
    /// The runtime to measure [default: $DEVICERTL_RUNTIME, or else a fresh build]
    #[arg(long, value_name = "DIR")]
    runtime: Option<PathBuf>,
    /// Only these kernels, idioms and, in a bundle, cases
    #[arg(long = "kernel", value_name = "NAME", value_delimiter = ',')]
    kernels: Vec<String>,
    #[arg(long = "arch", value_name = "ARCH", value_delimiter = ',', value_parser = gpus::parse_arch)]
    #[arg(default_value = "gfx90a,gfx1100,sm_90")]
    architectures: Vec<Arch>,
    /// Besides the baseline, only these: stock (clang's link), cc, bare (the twins)
    #[arg(long = "variant", value_name = "NAME", value_delimiter = ',')]
    #[arg(default_value = "stock,cc,bare")]
    variants: Vec<Variant>,
    /// Measure the programs in this folder, with twins in its bare/ or under -DBY_HAND
    #[arg(long, value_name = "DIR")]
    sources: Option<PathBuf>,
    /// The problem size of the simulated runs, and that of a second run of each program
    #[arg(long = "size", value_name = "SIZE[,LARGE]", default_value = "65536,1048576")]
    #[arg(value_parser = parse_sizes)]
    sizes: (u32, Option<u32>),
    /// Give only the static figures and link times
    #[arg(long)]
    no_simulate: bool,
    /// Simulate only the IR, and not AMD's machine code too
    #[arg(long)]
    no_machine_code: bool,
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
    /// Leave the cases out of the bundle
    #[arg(long, requires = "bundle")]
    no_cases: bool,
    /// Measure nothing, and show these: what bundles wrote on GPUs, and at most one bench.json
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["baseline", "runtime", "kernels", "architectures", "variants"])]
    #[arg(conflicts_with_all = ["sources", "sizes", "gpu", "bundle", "pipeline", "overrides"])]
    results: Vec<PathBuf>,
    /// The folder of the libomptarget and libomp to put in the bundle [default: clang's]
    #[arg(long, value_name = "DIR", requires = "bundle")]
    offload_libs: Option<PathBuf>,
    /// How many programs to work on at once [default: the number of cores]
    #[arg(short, long)]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

fn parse_sizes(text: &str) -> Result<(u32, Option<u32>), ParseIntError> {
    let size = |text: &str| text.trim().parse().map(NonZero::get);
    match text.split_once(',') {
        Some((small, large)) => Ok((size(small)?, Some(size(large)?))),
        None => Ok((size(text)?, None)),
    }
}

pub fn run(args: Args, ui: &Ui) -> Result<ExitCode> {
    let observer = Observer(&|event| ui.observe(event));
    if let Some(folder) = &args.out_dir {
        fs_err::create_dir_all(folder)?;
    }
    if !args.results.is_empty() {
        return present(&measure::bench::read(&args.results, observer)?, &args, ui);
    }
    let runtime = chosen_runtime(args.runtime.as_deref());
    let choice = Choice {
        sources: args.sources.as_deref(),
        kernels: &args.kernels,
        has_cases: args.bundle.is_some() && !args.no_cases,
        architectures: &args.architectures,
        variants: &args.variants,
        baseline: args.baseline.as_deref(),
        runtime: runtime.as_deref(),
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
    let runs = Runs {
        simulates: !args.no_simulate,
        runs_machine_code: !args.no_machine_code,
        size: args.sizes.0,
        large_size: args.sizes.1,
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
        Some(row) => {
            let name = format!("{} {} {}", row.kernel, row.architecture, row.variant);
            bail!("{} failed", name.escape_debug())
        }
        None => Ok(ExitCode::SUCCESS),
    }
}
