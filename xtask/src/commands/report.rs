//! `report`: the figures of a program, a device image or a runtime build.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, bail, ensure};
use driver::Observer;
use report::{Document, render};

use crate::ui::Ui;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  devicertl report ./solver
  devicertl report ./solver --format html -o solver.html
  devicertl report target/devicertl --format json")]
pub struct Args {
    /// A linked program, a device image, a runtime folder, or the JSON of an earlier report
    file: PathBuf,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Add the remarks in what clang printed with -Rpass=openmp-opt and its -missed and -analysis
    /// forms; a program linked by `cc` carries its own
    #[arg(long, value_name = "LOG")]
    remarks: Option<PathBuf>,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    Text,
    Json,
    Html,
}

pub fn run(args: Args, ui: &Ui) -> Result<ExitCode> {
    let file = args.file.display();
    let mut report = match measure::load(&args.file, Observer(&|event| ui.observe(event)))? {
        Document::Report(report) => report,
        other => bail!("{file} is {}; give two of those to `compare`", other.kind()),
    };
    if let Some(log) = &args.remarks {
        ensure!(!report.images.is_empty(), "{file} is a runtime build, which has no remarks");
        let remarks = report::load_remarks(log)?;
        if remarks.is_empty() {
            let log = log.display();
            ui.warn(format_args!(
                "{log} has no remarks; keep both of clang's streams, with `> LOG 2>&1`"
            ));
        }
        report.images.iter_mut().for_each(|image| image.add_remarks(&remarks));
    }
    let content = match args.format {
        Format::Text => render::text(&report),
        Format::Json => report.to_json(),
        Format::Html => render::html(&report),
    };
    match args.output {
        Some(path) => driver::write_whole(&path, content + "\n")?,
        None => ui.print(content),
    }
    Ok(ExitCode::SUCCESS)
}
