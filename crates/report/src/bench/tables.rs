//! Benchmark results as Markdown, from the most detailed table to the headline.

use statistics::MachineCounts;

use super::{
    Group, Results, Row, Variant,
    cells::{self, Table, by_program, table, titles},
    figure::{Figure, Pair},
    gpu,
    summary::OURS,
    twins,
};
use crate::layout::{cell, printable};

/// A ratio above this is listed as a regression.
const NOTABLY_WORSE: f64 = 1.05;
/// What the link stage must not make worse than clang's own link does.
const NEEDS_AND_WORK: [Figure; 4] = [
    Figure::Registers,
    Figure::SharedBytes,
    Figure::WarpInstructions,
    Figure::LargeWarpInstructions,
];

pub fn tables(results: &Results) -> String {
    let variants = Vec::from_iter(twins::variants(results).iter().map(Variant::to_string));
    let over_twins = |(figure, what, size): (Figure, &str, Option<u32>)| {
        let title = format!("{what} at size {}, over the twin: {}", size?, variants.join(" / "));
        Some((title, twins::by_architecture(results, figure)))
    };
    let baseline = Variant::Baseline;
    let means = cells::of_means(&results.overall_means(), &results.measured(&Figure::ALL), |it| {
        &it.medians
    });
    let mut parts = vec![
        ("Every program".into(), programs(results)),
        ("Executed machine instructions by kind".into(), machine_kinds(results)),
        ("On the GPU driver".into(), gpu::timed(results)),
        ("Cases on the GPU driver".into(), gpu::cases(results)),
        ("Failures, whose runs are left out of the means".into(), failures(results)),
        ("Ratios to the bare twins".into(), twins::fractions(results)),
        ("Ratios to the baseline by kernel, over all architectures".into(), by_kernel(results)),
        ("More than 5% above the baseline".into(), above(results, &OURS, baseline, &Figure::WORK)),
        (
            "More than 5% above stock clang".into(),
            above(results, &[Variant::Cc], Variant::Stock, &NEEDS_AND_WORK),
        ),
        ("Geometric means of the kernels' ratios to the baseline, and medians".into(), means),
    ];
    let executed = [
        (Figure::WarpInstructions, "Simulated", Some(results.size)),
        (Figure::LargeWarpInstructions, "Simulated", results.large_size),
        (Figure::MachineInstructions, "Machine code", Some(results.size)),
        (Figure::LargeMachineInstructions, "Machine code", results.large_size),
    ];
    parts.extend(executed.into_iter().filter_map(over_twins));
    let title = "Geometric means of the ratios to the hand-written twins, and the worst";
    parts.push((title.into(), twins::headline(results)));

    let filled = parts.into_iter().filter(|(_, table)| !table.rows.is_empty());
    let sections = filled.map(|(title, table)| format!("### {title}\n\n{}", table.markdown()));
    Vec::from_iter([opening(results)].into_iter().chain(sections)).join("\n\n")
}

fn opening(results: &Results) -> String {
    let Results { compiler, size, large_size, machines, .. } = results;
    let mut text = format!("Built at -O3 by {compiler}.");
    if *size > 0 {
        let large = large_size.map(|size| format!(" (\"large\": {size})")).unwrap_or_default();
        text += &format!(
            " \"Simulated\" is the simulator's count of warp instructions at size {size}{large}, not a \
             time. Link time is CPU seconds. In brackets: the ratio to the baseline."
        );
    }
    if !results.measured(&[Figure::MachineInstructions]).is_empty() {
        text += " \"Machine code\" is that count for AMD's own instructions, so its means cover AMD alone.";
    }
    for machine in machines {
        text +=
            &format!(" GPU time is in microseconds, from the driver of a machine with {machine}.");
    }
    printable(&text)
}

fn programs(results: &Results) -> Table {
    let figures = results.measured(&Figure::ALL);
    let cells = |row: &Row| {
        let baseline = results.counterpart(row, Variant::Baseline);
        let figure_cell = |&figure: &Figure| {
            let digits = if figure == Figure::LinkSeconds { 2 } else { 0 };
            let value = cell(figure.of(row).map(|value| format!("{value:.digits$}")));
            let other = baseline.filter(|_| row.variant != Variant::Baseline);
            match other.and_then(|other| figure.ratio((row, other))) {
                Some(ratio) => format!("{value} ({ratio:.2})"),
                None => value,
            }
        };
        let waits = [row.simulated.map(|run| run.barriers), row.simulated.map(|run| run.atomics)];
        figures.iter().map(figure_cell).chain(waits.map(cell)).collect()
    };
    let columns = titles(&figures).chain(["barriers", "atomics"]);
    let rows = results.rows.iter().filter(|row| results.size > 0 && row.group != Group::Case);
    by_program(columns, rows.map(|row| (row, cells(row))))
}

fn machine_kinds(results: &Results) -> Table {
    let rows = results.rows.iter().filter_map(|row| {
        let kinds = row.simulated?.machine?.kinds.figures();
        Some((row, kinds.map(|(_, count)| count.to_string()).into()))
    });
    by_program(MachineCounts::default().figures().map(|(name, _)| name), rows)
}

fn failures(results: &Results) -> Table {
    let rows = results.rows.iter().filter_map(|row| Some((row, vec![row.failure.clone()?])));
    Table { labels: 4, ..by_program(["cause"], rows) }
}

fn by_kernel(results: &Results) -> Table {
    let (figures, mut rows) = (results.measured(&Figure::ALL), Vec::new());
    for variant in OURS {
        for kernel in results.distinct(|row| &row.kernel) {
            let pairs = results.pairs(variant, Variant::Baseline, |row| row.kernel == *kernel);
            if !pairs.is_empty() {
                let means = figures.iter().map(|figure| cells::ratio(figure.mean(&pairs)));
                rows.push(([variant.to_string(), kernel.clone()], means.collect()));
            }
        }
    }
    table(["variant", "kernel"], titles(&figures), rows)
}

/// The programs in which one of `variants` is notably worse than `against`.
fn above(results: &Results, variants: &[Variant], against: Variant, figures: &[Figure]) -> Table {
    let figures = results.measured(figures);
    let is_worse = |figure: Figure, (row, other): Pair| {
        figure.of(row).zip(figure.of(other)).is_some_and(|(own, other)| own > other * NOTABLY_WORSE)
    };
    let pairs = variants.iter().flat_map(|&variant| results.pairs(variant, against, |_| true));
    let rows = pairs.filter(|&pair| figures.iter().any(|&it| is_worse(it, pair))).map(|pair| {
        let shown = |&it: &Figure| is_worse(it, pair).then(|| cells::fraction(it, pair));
        (pair.0, figures.iter().map(|it| shown(it).unwrap_or_default()).collect())
    });
    by_program(titles(&figures), rows)
}
