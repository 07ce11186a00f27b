//! `difftest`: generated kernels on the simulator, against their serial results.

use std::{num::NonZero, ops::Range, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use difftest::{
    Batch, Build, CC_ONLY, Campaign, Choices, Feature, Kept, Language, Level, Link, Progress,
    Simulated, Summary, Totals,
};
use driver::{Observer, gpus};
use targets::Arch;

use crate::{options::RuntimeArgs, ui::Ui};

#[derive(clap::Args)]
#[command(after_help = "The exit status is 1 if anything but a refusal by `cc` was found.

Examples:
  devicertl difftest --count 3000
  devicertl difftest --seeds 0..500 --link cc --arch sm_90 --level O0g,O3
  devicertl difftest --language fortran --count 500
  devicertl difftest --seeds 17 --print")]
pub struct Args {
    /// The kernels' seeds: one number, or a range without its end [default: fresh ones]
    #[arg(long, value_name = "N|FIRST..END", value_parser = parse_seeds)]
    seeds: Option<Range<u64>>,
    /// How many fresh seeds to use
    #[arg(long, value_name = "N", default_value = "100", conflicts_with = "seeds")]
    count: NonZero<u32>,
    /// Write the kernels in c or in fortran, which only `cc` builds
    #[arg(long, default_value = "c")]
    language: Language,
    /// Build each kernel in these ways
    #[arg(long = "link", value_name = "LINK", value_delimiter = ',', default_value = "stock,cc")]
    links: Vec<Link>,
    /// Choose each build's GPU from these
    #[arg(long = "arch", value_name = "ARCH", value_delimiter = ',', value_parser = gpus::parse_arch)]
    #[arg(default_value = "gfx90a,gfx1100,sm_90")]
    architectures: Vec<Arch>,
    /// Choose each build's level from these, where g stands for -g
    #[arg(long = "level", value_name = "LEVEL", value_delimiter = ',')]
    #[arg(default_value = "O0,O0g,O1,O1g,O2,O2g,O3,O3g")]
    levels: Vec<Level>,
    /// Build this many kernels together [default: from 1 to 24]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1000))]
    batch: Option<u64>,
    /// Run each program under this many schedules, the first with the race checker
    #[arg(long, value_name = "N", default_value = "2")]
    schedules: NonZero<u8>,
    /// Keep kernels with these features from `cc` as well as from stock clang
    #[arg(long, value_name = "FEATURE", value_delimiter = ',', value_parser = feature_parser())]
    without: Vec<&'static Feature>,
    /// Shrink this many findings at most, those that look different first
    #[arg(long, value_name = "N", default_value_t = 4)]
    shrink: usize,
    #[command(flatten)]
    runtime: RuntimeArgs,
    /// Where the findings go
    #[arg(long, value_name = "DIR", default_value = "target/difftest")]
    out_dir: PathBuf,
    /// How many programs to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Print the programs, and build nothing
    #[arg(long)]
    print: bool,
}

fn parse_seeds(text: &str) -> Result<Range<u64>> {
    let number = |text: &str| text.trim().parse::<u64>().context("give a number, or FIRST..END");
    let seeds = match text.split_once("..") {
        Some((first, end)) => number(first)?..number(end)?,
        None => number(text)?..number(text)?.saturating_add(1),
    };
    ensure!(!seeds.is_empty(), "the range is empty; its end is not part of it");
    Ok(seeds)
}

fn feature_parser() -> impl TypedValueParser<Value = &'static Feature> {
    let named =
        |name: String| CC_ONLY.iter().find(|it| it.name == name).expect("it is a listed name");
    PossibleValuesParser::new(CC_ONLY.iter().map(|it| it.name)).map(named)
}

pub fn run(args: Args, ui: &Ui) -> Result<ExitCode> {
    let observer = Observer(&|event| ui.observe(event));
    let seeds = args.seeds.unwrap_or_else(|| Batch::fresh_seeds(args.count.get()));
    let choices = Choices {
        language: args.language,
        links: args.links,
        architectures: args.architectures,
        levels: args.levels,
        batch_size: args.batch,
        schedules: args.schedules.get().into(),
    };
    if args.print {
        for batch in Batch::all(seeds, &choices) {
            for source in difftest::sources("kernels", &batch.kernels(args.language)) {
                ui.print(format_args!(
                    "{} {}\n{}",
                    args.language.comment(),
                    source.name,
                    source.text
                ));
            }
        }
        return Ok(ExitCode::SUCCESS);
    }

    let runtime = args.runtime.folder(observer)?;
    let campaign = Campaign {
        tools: &Simulated::new(runtime, &choices, observer)?,
        choices: &choices,
        without: &args.without,
        most_shrinks: args.shrink,
        jobs: args.jobs.map_or(0, NonZero::get),
        folder: &args.out_dir,
        report: &|progress| show_progress(progress, seeds.end - seeds.start, ui),
    };
    ui.status("Testing", format_args!("seeds {seeds:?}"));
    let summary = campaign.run(seeds.clone())?;
    show_summary(&summary, ui);
    Ok(if summary.is_clean { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn show_progress(progress: Progress, total: u64, ui: &Ui) {
    match progress {
        Progress::Tested { batch: Batch { seeds, builds, .. }, kernels_so_far } => {
            let builds = Vec::from_iter(builds.iter().map(Build::to_string)).join(" and ");
            ui.status("Tested", format_args!("{kernels_so_far} of {total}: {seeds:?} as {builds}"));
        }
        Progress::Kept(kept) if ui.is_json() => ui.event("finding", kept),
        Progress::Kept(Kept { is_shrunk, outcome, file, headline, .. }) => {
            let verb = if is_shrunk { "Shrunk" } else { "Found" };
            ui.status(verb, format_args!("a {outcome} in {}: {headline}", file.display()));
        }
    }
}

fn show_summary(summary: &Summary, ui: &Ui) {
    if ui.is_json() {
        return ui.event("summary", summary);
    }
    ui.status(
        "Finished",
        format_args!("with {} CPU seconds of builds", summary.build_time.as_secs()),
    );
    for (link, Totals { passed, failed, left_out }) in &summary.links {
        let failed =
            String::from_iter(failed.iter().map(|(outcome, count)| format!(", {outcome} {count}")));
        ui.print(format_args!("{link}: passed {passed}{failed}, left out {left_out}"));
    }
}
