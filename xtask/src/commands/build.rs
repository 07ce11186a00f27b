//! `build-devicertl`: builds the runtime, and says what to type next.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Mutex,
    time::{Duration, Instant},
};

use driver::{
    Event, Observer, RuntimeDir,
    build::{self, Request, Summary},
    settings,
};
use serde_json::json;
use targets::Family;

use crate::{options::PipelineArgs, ui::Ui};

const EXAMPLES: &str = "\
Examples:
  devicertl build-devicertl
  devicertl build-devicertl --target amdgpu --debug --out-dir debug-runtime
  devicertl build-devicertl --set runtime.scratchpad-bytes=2048
  devicertl build-devicertl --source my_barrier.cpp";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Build for this family of GPUs: amdgpu or nvptx [default: both]
    #[arg(long = "target", value_name = "FAMILY", value_delimiter = ',')]
    targets: Vec<Family>,
    /// Where to put the runtime [default: target/devicertl]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Turn the runtime's assumptions into checks
    #[arg(long)]
    debug: bool,
    /// Add a C, C++, .ll or .bc file, whose definitions replace the built-in ones
    #[arg(long = "source", value_name = "FILE")]
    sources: Vec<PathBuf>,
    /// Leave each stage's IR in DIR/temps
    #[arg(long)]
    save_temps: bool,
    /// Show the time per stage and per pass, and write it to DIR/timings.json
    #[arg(long)]
    timings: bool,
    /// Build nothing, and run clippy on the runtime as it is compiled for the GPUs
    #[arg(long, hide = true)]
    clippy: bool,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

pub fn run(args: Args, ui: &Ui) -> anyhow::Result<ExitCode> {
    let start = Instant::now();
    let mut plan = args.pipeline.plan()?;
    plan.add_sources(args.sources);
    settings::mention_unused(
        &plan,
        "give it to `cc` or `link`",
        Observer(&|event| ui.observe(event)),
    );
    let folder = RuntimeDir::or_default(args.out_dir.as_deref())?;
    let request = Request {
        plan: &plan,
        families: if args.targets.is_empty() { &Family::ALL } else { &args.targets },
        folder: &folder,
        debug: args.debug,
        save_temps: args.save_temps,
        timings: args.timings,
    };
    let spinners = Mutex::new(BTreeMap::new());
    let observe = |event: Event| {
        let mut spinners = spinners.lock().expect("no thread panics while it draws");
        match &event {
            Event::Step { family, verb, what } => {
                let spinner = spinners.entry(*family).or_insert_with(|| ui.spinner(family.name()));
                spinner.set_message(format!("{} {what}", verb.to_lowercase()));
            }
            Event::Done(family) => {
                spinners.remove(family).iter().for_each(|it| it.finish_and_clear())
            }
            _ => {}
        }
        ui.observe(event);
    };
    if args.clippy {
        build::lint(&request, Observer(&observe))?;
    } else {
        let summary = build::build(&request, Observer(&observe))?;
        summarize(&request, &summary, start.elapsed(), ui);
    }
    Ok(ExitCode::SUCCESS)
}

fn summarize(request: &Request<'_>, summary: &Summary, elapsed: Duration, ui: &Ui) {
    let (folder, targets) = (request.folder, &summary.manifest.targets);
    for (&family, target) in targets {
        let verb = if summary.rebuilt.contains(&family) { "Built" } else { "Fresh" };
        let archive = short(&folder.archive(family));
        let count = target.exports.len();
        let plural = if count == 1 { "" } else { "s" };
        ui.status(verb, format_args!("{archive} ({count} export{plural})"));
    }
    if request.save_temps {
        ui.status("Saved", format_args!("each stage's IR in {}", short(&folder.temps())));
    }
    if request.timings {
        ui.timings(&summary.timings);
        ui.status("Saved", short(&folder.timings()));
    }
    for advice in targets.keys().filter_map(|&family| summary.vendors.lack(family)) {
        ui.warn(format_args!("{advice}, then build again"));
    }
    ui.status("Finished", format_args!("in {:.2} s", elapsed.as_secs_f64()));
    let arch = targets.keys().next().map_or("native", |it| &it.capabilities().example_arch);
    let config = short(&folder.clang_config());
    let config = shlex::try_quote(&config).unwrap_or_default();
    let next =
        format_args!("clang-22 -O2 -fopenmp --offload-arch={arch} --config={config} program.c");
    ui.status("Next", next);
    ui.event(
        "build-finished",
        json!({
            "out-dir": folder.path().to_string_lossy(),
            "clang-config": folder.clang_config().to_string_lossy(),
            "manifest": folder.manifest().to_string_lossy(),
            "targets": Vec::from_iter(targets.keys()),
            "rebuilt": summary.rebuilt,
            "changed": summary.changed,
            "seconds": elapsed.as_secs_f64(),
        }),
    );
}

/// A path from the working folder, if it is inside that. It keeps a slash, without which clang would
/// look for a configuration file in its own folders.
fn short(path: &Path) -> String {
    let relative = env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok());
    relative.filter(|it| it.components().count() > 1).unwrap_or(path).display().to_string()
}
