//! `link`: the link stage alone, on device bitcode or IR.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use driver::{
    Observer,
    link::{Emit, Link, Linkers, mention_needs, timings_path},
    settings,
    timings::Timings,
};
use targets::TargetId;

use crate::{
    options::{PipelineArgs, RuntimeArgs},
    ui::Ui,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clang -O2 -fopenmp --offload-arch=gfx90a --config=target/devicertl/clang.cfg \\
      --offload-device-only -emit-llvm -c dot.c -o dot.bc
  devicertl link --arch gfx90a dot.bc -o dot.s
  devicertl link --arch gfx90a --set link.slp=false --emit ir dot.bc -o -")]
pub struct Args {
    /// Device bitcode, IR text, or archives of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The GPU to link for, such as gfx90a, gfx90a:xnack+ or sm_90
    #[arg(long, value_parser = driver::gpus::parse_target)]
    arch: TargetId,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// What to write [default: ir for .ll and .bc, asm for .s and .ptx, else object]
    #[arg(long, value_enum)]
    emit: Option<Form>,
    #[command(flatten)]
    runtime: RuntimeArgs,
    /// Show the slowest passes, and write the time of each to OUT.timings.json
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Form {
    /// Optimized IR: bitcode if OUT ends in .bc, else text
    Ir,
    /// AMDGPU assembly, or PTX
    Asm,
    /// A code object, or a cubin
    Object,
}

pub fn run(args: Args, ui: &Ui) -> anyhow::Result<ExitCode> {
    let observer = Observer(&|event| ui.observe(event));
    let plan = args.pipeline.plan()?;
    let runtime = args.runtime.folder(observer)?;
    settings::check_for_link(&plan, &runtime)?;
    let extension = args.output.extension().map(|it| it.to_string_lossy().to_lowercase());
    let emit = match (args.emit, extension.as_deref()) {
        (Some(Form::Ir) | None, Some("bc")) => Emit::Bitcode,
        (Some(Form::Ir), _) | (None, Some("ll")) => Emit::IrText,
        (Some(Form::Asm), _) | (None, Some("s" | "ptx")) => Emit::Assembly,
        (Some(Form::Object) | None, _) => Emit::Image,
    };
    let inputs = args.inputs.into_iter().map(Into::into).collect();
    let (arch, features) = (args.arch.arch, args.arch.features());
    let link = Link { inputs, features, ..Link::new(arch, runtime.archive(arch.family), emit) };
    let linked = link.run(&plan, &Linkers::default(), args.timings, observer);
    let linked = linked.inspect_err(|_| mention_needs(arch, observer))?;

    let mut output = args.output.as_path();
    if output == "-" {
        ui.print_bytes(&linked.bytes);
        output = "link".as_ref();
    } else {
        driver::write_whole(output, &linked.bytes)?;
    }
    if args.timings {
        let (timings, path) = (Timings::new(vec![linked.time]), timings_path(output));
        timings.write(&path)?;
        show_timings(&timings, &path, ui);
    }
    Ok(ExitCode::SUCCESS)
}

pub fn show_timings(timings: &Timings, path: &Path, ui: &Ui) {
    const SHOWN: usize = 5;
    for stage in &timings.stages {
        let passes = stage.passes.iter().take(SHOWN);
        let slowest: Vec<_> = passes.map(|it| format!("{} {:.3} s", it.name, it.seconds)).collect();
        ui.status("Linked", format_args!("{} in {:.3} s", stage.target, stage.seconds));
        ui.status("Slowest", slowest.join(", "));
    }
    ui.status("Wrote", path.display());
}
