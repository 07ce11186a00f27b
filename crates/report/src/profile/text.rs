//! A profile for the terminal: one table, and the findings.

use statistics::{MachineCounts, Statistics};

use super::{findings, tables};
use crate::layout::printable;

pub fn text(run: &Statistics) -> String {
    let mut lines = vec![tables::caption(run), String::new()];
    lines.extend(tables::kernels(run).markdown().lines().map(str::to_owned));
    lines.push(String::new());
    let mut machine = None::<MachineCounts>;
    for counts in run.kernels.iter().filter_map(|kernel| kernel.machine) {
        *machine.get_or_insert_default() += counts;
    }
    lines.extend(machine.map(|counts| format!("By kind: {}.", tables::kinds(counts))));
    lines.extend(run.traffic.as_ref().map(tables::traffic));
    let findings = findings::of(run);
    lines.extend((!findings.is_empty()).then(String::new));
    for finding in findings {
        lines.extend([format!("- {}", finding.text), format!("  {}", finding.advice)]);
    }
    if !tables::has_lines(run) && !run.kernels.is_empty() {
        lines.extend(
            ["", "Compile with -g to see lines and the names of variables."].map(String::from),
        );
    }
    Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n")
}
