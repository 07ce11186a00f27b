//! `report`: the figures of a program, a device image or a runtime build.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, bail, ensure};
use driver::Observer;
use report::{Document, Kernel, Report, render};

use crate::ui::Ui;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  devicertl report ./solver
  devicertl report ./solver --kernel relax:12
  devicertl report ./solver --format html -o solver.html
  devicertl report target/devicertl --format json")]
pub struct Args {
    /// A linked program, a device image, a runtime folder, or the JSON of an earlier report
    file: PathBuf,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    /// Also show each kernel's code, its remarks and what is left of the runtime
    #[arg(long)]
    details: bool,
    /// Only these kernels, with their details: a function, FUNCTION:LINE or a symbol
    #[arg(long = "kernel", value_name = "NAME")]
    kernels: Vec<String>,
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
    keep_only(&args.kernels, &mut report).with_context(|| file.to_string())?;
    let wants_details = args.details || !args.kernels.is_empty() || args.remarks.is_some();
    let content = match args.format {
        Format::Text if wants_details || report.images.is_empty() => render::details(&report),
        Format::Text => {
            render::text(&report)
                + "\n\n--details, or --kernel NAME, adds the code and the remarks."
        }
        Format::Json => report.to_json(),
        Format::Html => render::html(&report),
    };
    match args.output {
        Some(path) => driver::write_whole(&path, content + "\n")?,
        None => ui.print(content),
    }
    Ok(ExitCode::SUCCESS)
}

/// Leaves out the kernels that none of `names` means, unless there are no names.
fn keep_only(names: &[String], report: &mut Report) -> Result<()> {
    let is_called = |kernel: &Kernel, name: &String| {
        let known = [&kernel.function, &kernel.label(), &kernel.symbol];
        known.iter().any(|known| known.eq_ignore_ascii_case(name.trim()))
    };
    let all = || report.images.iter().flat_map(|image| &image.kernels);
    if let Some(name) = names.iter().find(|name| !all().any(|kernel| is_called(kernel, name))) {
        let labels = Vec::from_iter(all().map(Kernel::label));
        let known = labels.iter().chain(all().map(|kernel| &kernel.function));
        match targets::nearest(name, known.map(String::as_str)) {
            Some(nearest) => bail!("it has no kernel `{name}`; did you mean {nearest:?}?"),
            None => bail!("it has no kernel `{name}`; without --kernel, `report` lists them"),
        }
    }
    for image in report.images.iter_mut().filter(|_| !names.is_empty()) {
        image.kernels.retain(|kernel| names.iter().any(|name| is_called(kernel, name)));
    }
    Ok(())
}
