//! The tables that hold OpenMP against the hand-written twins.

use super::{
    Results, Row, Variant,
    cells::{self, Table, by_program, table, titles},
    figure::Figure,
    summary::WITH_RUNTIME,
};
use crate::layout::cell;

/// Both sides of every ratio.
pub fn fractions(results: &Results) -> Table {
    let figures = results.measured(&Figure::WORK);
    let is_large = results.large_size.is_some();
    let warps = |row: &Row| if is_large { row.simulated_large } else { row.simulated }?.warps;
    let has_warps = results.rows.iter().any(|row| warps(row).is_some());
    let rows = results.rows.iter().filter(|row| row.variant != Variant::Bare).filter_map(|row| {
        let pair = (row, results.counterpart(row, Variant::Bare)?);
        let fractions = figures.iter().map(|&figure| cells::fraction(figure, pair));
        let launched = warps(row).zip(warps(pair.1)).map(|(own, twin)| format!("{own}/{twin}"));
        Some((row, fractions.chain(has_warps.then(|| cell(launched))).collect()))
    });
    by_program(titles(&figures).chain(has_warps.then_some("warps launched")), rows)
}

/// The variants that have a ratio to some twin.
pub fn variants(results: &Results) -> Vec<Variant> {
    let has_twin = |&it: &Variant| !results.pairs(it, Variant::Bare, |_| true).is_empty();
    WITH_RUNTIME.into_iter().filter(has_twin).collect()
}

/// One figure's ratios: a row for each program, a column for each architecture, and in each cell
/// the [`variants`].
pub fn by_architecture(results: &Results, figure: Figure) -> Table {
    let (variants, mut architectures) =
        (variants(results), results.distinct(|row| &row.architecture));
    let measured = || results.rows.iter().filter(|row| figure.of(row).is_some());
    architectures.retain(|name| measured().any(|row| row.architecture == **name));
    let rows = results.distinct(|row| &row.kernel).into_iter().filter_map(|kernel| {
        let ratios_on = |architecture: &&String| {
            let ratio_of = |&variant| {
                let pairs = results.pairs(variant, Variant::Bare, |row| {
                    (&row.kernel, &row.architecture) == (kernel, architecture)
                });
                figure.ratio(*pairs.first()?)
            };
            Vec::from_iter(variants.iter().map(ratio_of))
        };
        let ratios = Vec::from_iter(architectures.iter().map(ratios_on));
        let text = |all: &Vec<_>| Vec::from_iter(all.iter().copied().map(cells::ratio)).join(" / ");
        let has_any = ratios.iter().flatten().any(Option::is_some);
        has_any.then(|| ([kernel.clone()], ratios.iter().map(text).collect()))
    });
    table(["kernel"], architectures.iter().copied(), rows)
}

pub fn headline(results: &Results) -> Table {
    cells::of_means(&results.twin_means(), &results.measured(&Figure::WORK), |means| &means.worst)
}
