//! Reports and comparisons for a terminal.

use super::tables;
use crate::{
    Image, Report, RuntimeModule,
    compare::{Change, Comparison},
    layout::{Table, printable},
    remarks::Remark,
};

pub fn text(report: &Report) -> String {
    let title = |part: &str| printable(&format!("{}: {part}", report.source));
    let mut paragraphs = Vec::new();
    for image in &report.images {
        paragraphs.push(title(&image.architecture));
        paragraphs.extend(image_paragraphs(image));
    }
    for module in &report.runtimes {
        paragraphs.push(title(&module.triple));
        paragraphs.extend(runtime_paragraphs(module));
    }
    paragraphs.join("\n\n")
}

fn image_paragraphs(image: &Image) -> Vec<String> {
    if image.kernels.is_empty() {
        return vec!["The image has no kernel.".to_owned()];
    }
    let mut paragraphs = vec![tables::resources(image).markdown(), tables::code(image).markdown()];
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
