//! What a report opens with: all kernels in one table, the worst first, and why any is serial.

use std::{cmp::Reverse, collections::BTreeMap};

use super::tables;
use crate::{
    Image, Kernel, Mode, Report, Serial,
    layout::{Table, cell},
};

pub const ORDER: &str =
    "Worst first: serial, then generic, then by spills or stack, occupancy and instructions.";

/// Greater is worse.
fn badness(kernel: &Kernel) -> impl Ord + use<> {
    let needs = kernel.resources;
    (
        kernel.serial.is_some(),
        kernel.mode == Mode::Generic,
        needs.spills > Some(0) || needs.stack_bytes > 0 || needs.dynamic_stack,
        kernel.occupancy.map_or(0, |occupancy| 100 - occupancy.percent() as i64),
        kernel.instructions.map_or(kernel.code_bytes, |counts| counts.total),
    )
}

fn worst_first(report: &Report) -> Vec<(&Image, &Kernel)> {
    let images = report.images.iter();
    let mut all = Vec::from_iter(images.flat_map(|it| it.kernels.iter().map(move |own| (it, own))));
    all.sort_by_key(|(_, kernel)| Reverse(badness(kernel)));
    all
}

/// It has a column for the architecture only if there are several.
pub fn table(report: &Report) -> Table {
    let has_several = report.images.len() > 1;
    let row = |(image, kernel): (&Image, &Kernel)| {
        let needs = kernel.resources;
        let mut cells = vec![
            kernel.label(),
            if kernel.serial.is_some() { "serial".into() } else { kernel.mode.to_string() },
            needs.registers.to_string(),
            cell(needs.scalar_registers),
            cell(needs.spills),
            needs.shared_bytes.to_string(),
            format!("{}{}", needs.stack_bytes, if needs.dynamic_stack { "+" } else { "" }),
            cell(kernel.occupancy.map(tables::occupancy)),
            cell(kernel.instructions.map(|counts| counts.total)),
            kernel.remarks.iter().filter(|remark| remark.missed).count().to_string(),
        ];
        cells.splice(1..1, has_several.then(|| image.architecture.clone()));
        cells
    };
    let mut header = vec!["kernel", "mode", "registers", "scalar", "spills", "shared B", "stack B"];
    header.extend(["occupancy", "instructions", "missed"]);
    header.splice(1..1, has_several.then_some("arch"));
    let rows = worst_first(report).into_iter().map(row).collect();
    Table { header, labels: 2 + usize::from(has_several), rows }
}

/// For each hint, a line for each reason that names the kernels, and then the hint.
pub fn serial_kernels(report: &Report) -> Vec<(Vec<String>, &str)> {
    let mut by_hint = BTreeMap::<&str, BTreeMap<&str, Vec<String>>>::new();
    for (_, kernel) in worst_first(report) {
        let Some(Serial { reason, hint }) = &kernel.serial else { continue };
        let labels = by_hint.entry(hint).or_default().entry(reason).or_default();
        labels.extend(Some(kernel.label()).filter(|label| !labels.contains(label)));
    }
    let line = |(reason, labels): (&str, Vec<String>)| format!("{}: {reason}", labels.join(", "));
    let lines =
        |(hint, reasons): (_, BTreeMap<_, _>)| (reasons.into_iter().map(line).collect(), hint);
    by_hint.into_iter().map(lines).collect()
}
