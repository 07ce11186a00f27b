//! Reports and comparisons for a terminal.

use super::{overview, tables};
use crate::{
    Image, Report, RuntimeModule,
    compare::{Change, Comparison},
    layout::{Table, printable},
    remarks::Remark,
};

/// A program's kernels in one table, or what a runtime build holds.
pub fn text(report: &Report) -> String {
    let mut paragraphs = Vec::new();
    if !report.images.is_empty() {
        let architectures = Vec::from_iter(report.images.iter().map(|it| &*it.architecture));
        paragraphs.push(title(report, &architectures.join(", ")));
        paragraphs.extend(overview_paragraphs(report));
    }
    for module in &report.runtimes {
        paragraphs.push(title(report, &module.triple));
        paragraphs.extend(runtime_paragraphs(module));
    }
    paragraphs.join("\n\n")
}

/// The same, and then each kernel's code, remarks and leftovers of the runtime.
pub fn details(report: &Report) -> String {
    let mut paragraphs = vec![text(report)];
    for image in report.images.iter().filter(|image| !image.kernels.is_empty()) {
        paragraphs.push(title(report, &format!("{} in detail", image.architecture)));
        paragraphs.extend(image_paragraphs(image));
    }
    paragraphs.join("\n\n")
}

fn title(report: &Report, part: &str) -> String {
    printable(&format!("{}: {part}", report.source))
}

fn overview_paragraphs(report: &Report) -> Vec<String> {
    let table = overview::table(report);
    if table.rows.is_empty() {
        return vec!["The image has no kernel.".to_owned()];
    }
    let mut paragraphs = vec![table.markdown()];
    let serial = overview::serial_kernels(report);
    if !serial.is_empty() {
        let lines = serial
            .into_iter()
            .flat_map(|(why, hint)| why.into_iter().chain([format!("  hint: {hint}")]));
        paragraphs.push(list("Serial, working on one thread of each team", lines));
    }
    paragraphs.extend((table.rows.len() > 1).then(|| overview::ORDER.to_owned()));
    paragraphs
}

fn image_paragraphs(image: &Image) -> Vec<String> {
    let mut paragraphs = vec![tables::code(image).markdown()];
    for kernel in &image.kernels {
        let mut lines = tables::runtime_state(kernel);
        if lines.is_empty() {
            lines.push("nothing".to_owned());
        }
        paragraphs.push(list(&format!("Left of the runtime in {}", kernel.label()), lines));
        paragraphs.extend(remarks(&format!("Remarks on {}", kernel.label()), &kernel.remarks));
    }
    paragraphs.extend(remarks("Remarks on the whole image", &image.remarks));
    paragraphs
}

fn remarks(title: &str, remarks: &[Remark]) -> Option<String> {
    let lines = remarks.iter().flat_map(|remark| {
        let heading = tables::remark_heading(remark);
        [format!("{heading}: {}", remark.message), format!("  hint: {}", remark.hint)]
    });
    (!remarks.is_empty()).then(|| list(title, lines))
}

fn runtime_paragraphs(module: &RuntimeModule) -> [String; 3] {
    let sizes = tables::largest_functions(module).into_iter();
    let largest = Table {
        header: vec!["largest functions", "IR instructions"],
        labels: 1,
        rows: sizes.map(|(name, size)| vec![name, size.to_string()]).collect(),
    };
    let state = list("State", module.variables.iter().map(ToString::to_string));
    [tables::runtime_totals(module).markdown(), largest.markdown(), state]
}

fn list(title: &str, lines: impl IntoIterator<Item = String>) -> String {
    let items = lines.into_iter().map(|line| format!("\n  {}", printable(&line)));
    format!("{}:{}", printable(title), items.collect::<String>())
}

pub fn comparison_text(comparison: &Comparison) -> String {
    let mut paragraphs = Vec::new();
    if !comparison.changes.is_empty() {
        let header = vec!["subject", "figure", "before", "after", "change", "threshold"];
        let rows = comparison.changes.iter().map(change_row).collect();
        paragraphs.push(Table { header, labels: 2, rows }.markdown());
    }
    for (title, names) in
        [("Only in the first", &comparison.removed), ("Only in the second", &comparison.added)]
    {
        paragraphs.extend((!names.is_empty()).then(|| list(title, names.iter().cloned())));
    }
    paragraphs.push(format!(
        "Compared: {}. Figures changed: {}. Over a threshold: {}.",
        comparison.compared,
        comparison.changes.len(),
        comparison.failures()
    ));
    paragraphs.join("\n\n")
}

fn change_row(change: &Change) -> Vec<String> {
    let number = |value: f64| ((value * 1e4).round() / 1e4).to_string();
    let Change { before, after, .. } = *change;
    let relative = match before {
        0.0 => "new".to_owned(),
        _ => format!("{:+.1}%", 100.0 * (after - before) / before),
    };
    let verdict = if change.over_threshold { "EXCEEDED" } else { "" };
    let (subject, figure) = (change.subject.clone(), change.figure.to_owned());
    vec![subject, figure, number(before), number(after), relative, verdict.to_owned()]
}
