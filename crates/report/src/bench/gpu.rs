//! The tables of what ran on a GPU driver.

use std::collections::BTreeMap;

use super::{
    Group, Results, Variant,
    cells::{self, Table, by_program, table},
    figure::Figure,
};
use crate::layout::cell;

pub fn timed(results: &Results) -> Table {
    let rows = results.rows.iter().filter_map(|row| {
        let run = row.gpu?;
        let over = |variant| {
            let other = results.counterpart(row, variant).filter(|_| row.variant != variant);
            cells::ratio(other.and_then(|other| Figure::Microseconds.ratio((row, other))))
        };
        let (time, rate) = (run.microseconds, run.gigabytes_per_second);
        let size = cell(Some(run.size).filter(|&size| size > 0));
        let figures = [size, format!("{time:.1}"), format!("{rate:.1}")];
        Some((row, [&figures[..], &[Variant::Baseline, Variant::Bare].map(over)].concat()))
    });
    by_program(["size", "microseconds", "GB/s", "over baseline", "over twin"], rows)
}

pub fn cases(results: &Results) -> Table {
    let mut counts = BTreeMap::<_, [usize; 2]>::new();
    for row in results.rows.iter().filter(|row| row.group == Group::Case) {
        let counts = counts.entry((&row.architecture, row.variant)).or_default();
        counts[usize::from(row.failure.is_some())] += 1;
    }
    let rows = counts.into_iter().map(|((architecture, variant), counts)| {
        ([architecture.clone(), variant.to_string()], counts.map(|it| it.to_string()).into())
    });
    table(["arch", "variant"], ["passed", "failed"], rows)
}
