//! What the benchmark's tables are made of.

use std::collections::BTreeMap;

use super::{
    Means, Row,
    figure::{Figure, Pair},
};
use crate::layout::{self, cell};

pub type Table = layout::Table<String>;

/// A table whose first columns are the `labels`, and whose rows are their cells and the others.
pub fn table<const LABELS: usize>(
    labels: [&str; LABELS],
    columns: impl IntoIterator<Item = impl Into<String>>,
    rows: impl IntoIterator<Item = ([String; LABELS], Vec<String>)>,
) -> Table {
    let header = labels.into_iter().map(Into::into).chain(columns.into_iter().map(Into::into));
    let rows = rows.into_iter().map(|(labels, cells)| labels.into_iter().chain(cells).collect());
    Table { header: header.collect(), labels: LABELS, rows: rows.collect() }
}

/// A table whose rows start with the kernel, the architecture and the variant.
pub fn by_program<'a>(
    columns: impl IntoIterator<Item = &'static str>,
    rows: impl Iterator<Item = (&'a Row, Vec<String>)>,
) -> Table {
    let labels =
        |row: &Row| [row.kernel.clone(), row.architecture.clone(), row.variant.to_string()];
    table(["kernel", "arch", "variant"], columns, rows.map(|(row, cells)| (labels(row), cells)))
}

/// Each geometric mean, with another figure of the same ratios in brackets.
pub fn of_means(
    means: &[Means],
    figures: &[Figure],
    bracketed: fn(&Means) -> &BTreeMap<Figure, f64>,
) -> Table {
    let rows = means.iter().map(|means| {
        let both = |figure: &Figure| {
            let (mean, other) = (means.ratios.get(figure)?, bracketed(means).get(figure)?);
            Some(format!("{mean:.2} ({other:.2})"))
        };
        let scope = means.architecture.clone().unwrap_or_else(|| "all".to_owned());
        let cells = [means.programs.to_string()].into_iter();
        let cells = cells.chain(figures.iter().map(|figure| cell(both(figure))));
        ([means.variant.to_string(), scope], cells.collect())
    });
    table(["variant", "arch"], ["passed"].into_iter().chain(titles(figures)), rows)
}

pub fn titles(figures: &[Figure]) -> impl Iterator<Item = &'static str> {
    figures.iter().map(|figure| figure.title())
}

pub fn ratio(ratio: Option<f64>) -> String {
    cell(ratio.map(|ratio| format!("{ratio:.2}")))
}

/// Such as `19/16 = 1.19`.
pub fn fraction(figure: Figure, pair: Pair) -> String {
    let values = figure.of(pair.0).zip(figure.of(pair.1));
    cell(values.map(|(own, other)| format!("{own}/{other} = {}", ratio(figure.ratio(pair)))))
}
