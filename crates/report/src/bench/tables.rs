//! Benchmark results as Markdown, from the most detailed table to the summary.

use std::collections::BTreeMap;

use super::{
    Results, Row, Variant,
    summary::{Figure, Means, OURS, Pair},
};
use crate::layout::{Table, cell};

/// A ratio to the baseline above this is listed as a regression.
const NOTABLY_WORSE: f64 = 1.05;
const WORK: [Figure; 3] = [Figure::Registers, Figure::Instructions, Figure::WarpInstructions];

pub fn tables(results: &Results) -> String {
    let mut sections = vec![format!(
        "Built at -O3 by {}. \"Simulated\" is the simulator's count of warp instructions at size {}, \
         not a time. Link time is CPU seconds. In brackets: the ratio to the baseline.",
        results.compiler, results.size
    )];
    let parts = [
        ("Every program", programs(results)),
        ("On the GPU driver", gpu_runs(results)),
        ("Failures, whose runs are left out of the means", failures(results)),
        ("Ratios to the bare twins", against_twins(results)),
        ("Ratios to the baseline by kernel, over all architectures", by_kernel(results)),
        ("More than 5% above the baseline", regressions(results)),
        ("Geometric means of the ratios to the baseline", overall(results, |means| &means.ratios)),
        ("Medians of the ratios to the baseline", overall(results, |means| &means.medians)),
    ];
    let filled = parts.into_iter().filter(|(_, table)| !table.rows.is_empty());
    sections.extend(filled.map(|(title, table)| format!("### {title}\n\n{}", table.markdown())));
    sections.join("\n\n")
}

/// A table whose rows start with the kernel, the architecture and the variant.
fn by_program<'a>(
    columns: impl IntoIterator<Item = &'static str>,
    rows: impl Iterator<Item = (&'a Row, Vec<String>)>,
) -> Table {
    let labelled = |(row, cells): (&Row, Vec<String>)| {
        [vec![row.kernel.clone(), row.architecture.clone(), row.variant.to_string()], cells]
            .concat()
    };
    let header = ["kernel", "arch", "variant"].into_iter().chain(columns).collect();
    Table { header, labels: 3, rows: rows.map(labelled).collect() }
}

fn ratio_cell(ratio: Option<f64>) -> String {
    cell(ratio.map(|ratio| format!("{ratio:.2}")))
}

fn fraction_cell(figure: Figure, pair: Pair) -> String {
    let values = figure.of(pair.0).zip(figure.of(pair.1));
    cell(values.map(|(own, other)| format!("{own}/{other} = {}", ratio_cell(figure.ratio(pair)))))
}

fn programs(results: &Results) -> Table {
    let cells = |row: &Row| {
        let baseline = results.counterpart(row, Variant::Baseline);
        let figure_cell = |figure: Figure| {
            let digits = if figure == Figure::LinkSeconds { 2 } else { 0 };
            let value = cell(figure.of(row).map(|value| format!("{value:.digits$}")));
            let other = baseline.filter(|_| row.variant != Variant::Baseline);
            match other.and_then(|other| figure.ratio((row, other))) {
                Some(ratio) => format!("{value} ({ratio:.2})"),
                None => value,
            }
        };
        let waits = [row.simulated.map(|run| run.barriers), row.simulated.map(|run| run.atomics)];
        Figure::ALL.map(figure_cell).into_iter().chain(waits.map(cell)).collect()
    };
    let columns = Figure::ALL.map(Figure::title).into_iter().chain(["barriers", "atomics"]);
    by_program(columns, results.rows.iter().map(|row| (row, cells(row))))
}

fn gpu_runs(results: &Results) -> Table {
    let rows = results.rows.iter().filter_map(|row| {
        let run = row.gpu?;
        let (time, rate) = (run.microseconds, run.gigabytes_per_second);
        Some((row, vec![run.size.to_string(), format!("{time:.1}"), format!("{rate:.1}")]))
    });
    by_program(["size", "microseconds", "GB/s"], rows)
}

fn failures(results: &Results) -> Table {
    let rows = results.rows.iter().filter_map(|row| Some((row, vec![row.failure.clone()?])));
    Table { labels: 4, ..by_program(["cause"], rows) }
}

fn against_twins(results: &Results) -> Table {
    let rows = results.rows.iter().filter(|row| OURS.contains(&row.variant)).filter_map(|row| {
        let pair = (row, results.counterpart(row, Variant::Bare)?);
        Some((row, WORK.map(|figure| fraction_cell(figure, pair)).into()))
    });
    by_program(WORK.map(Figure::title), rows)
}

fn by_kernel(results: &Results) -> Table {
    let mut rows = Vec::new();
    for variant in OURS {
        for kernel in results.distinct(|row| &row.kernel) {
            let pairs = results.pairs(variant, Variant::Baseline, |row| row.kernel == *kernel);
            if !pairs.is_empty() {
                let means = Figure::ALL.map(|figure| ratio_cell(figure.mean(&pairs)));
                rows.push([&[variant.to_string(), kernel.clone()][..], &means].concat());
            }
        }
    }
    means_table("kernel", rows)
}

fn regressions(results: &Results) -> Table {
    let pairs =
        OURS.into_iter().flat_map(|variant| results.pairs(variant, Variant::Baseline, |_| true));
    let rows = pairs.filter_map(|pair| {
        let worse = |figure: Figure| figure.ratio(pair).is_some_and(|ratio| ratio > NOTABLY_WORSE);
        let cells = WORK.map(|f| if worse(f) { fraction_cell(f, pair) } else { String::new() });
        WORK.into_iter().any(worse).then(|| (pair.0, cells.into()))
    });
    by_program(WORK.map(Figure::title), rows)
}

fn overall(results: &Results, average: fn(&Means) -> &BTreeMap<Figure, f64>) -> Table {
    let rows = results.overall_means().into_iter().map(|means| {
        let ratios = Figure::ALL.map(|figure| ratio_cell(average(&means).get(&figure).copied()));
        let scope = means.architecture.unwrap_or_else(|| "all".to_owned());
        [&[means.variant.to_string(), scope][..], &ratios].concat()
    });
    means_table("arch", rows.collect())
}

fn means_table(scope: &'static str, rows: Vec<Vec<String>>) -> Table {
    let header = ["variant", scope].into_iter().chain(Figure::ALL.map(Figure::title)).collect();
    Table { header, labels: 2, rows }
}
