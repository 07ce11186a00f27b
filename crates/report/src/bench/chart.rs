//! The benchmark's chart: for each kernel, bars for the ratios to a reference.

use minijinja::{Value, context};

use super::{
    Results, Row, Variant,
    summary::{Figure, OURS},
};
use crate::layout::fill;

const PANELS: [(Figure, &str); 3] = [
    (Figure::Registers, "Registers"),
    (Figure::Instructions, "Static instructions"),
    (Figure::WarpInstructions, "Simulated warp instructions"),
];
/// Longer bars are cut here; their label keeps the true figure.
const LONGEST_BAR: f64 = 1.25;

/// An SVG of ratios to the baseline, or to stock clang's link where the run had no baseline.
pub fn chart(results: &Results) -> String {
    let has = |variant| results.rows.iter().any(|row| row.variant == variant);
    let reference = if has(Variant::Baseline) { Variant::Baseline } else { Variant::Stock };
    let shown = |variant: &Variant| *variant != reference && has(*variant);
    let variants: Vec<_> = OURS.into_iter().chain([Variant::Bare]).filter(shown).collect();

    let group = |label: &str, kernel: Option<&String>| {
        let chosen = |row: &Row| kernel.is_none_or(|name| *name == row.kernel);
        // The twins cover only some kernels, so their mean would not be comparable.
        let comparable = variants.iter().filter(|&&v| kernel.is_some() || v != Variant::Bare);
        let bars = comparable.filter_map(|&variant| {
            let pairs = results.pairs(variant, reference, chosen);
            let ratios = PANELS.map(|(figure, _)| figure.mean(&pairs).map(bar));
            (!pairs.is_empty()).then(|| context! { variant, ratios })
        });
        context! { label, total => kernel.is_none(), bars => bars.collect::<Vec<_>>() }
    };
    let kernels = results.distinct(|row| &row.kernel).into_iter();
    let mut groups = vec![group("geometric mean", None)];
    groups.extend(kernels.map(|kernel| group(kernel, Some(kernel))));
    let values = context! {
        reference,
        variants,
        groups,
        panels => PANELS.map(|(_, title)| title),
        architectures => results.distinct(|row| &row.architecture),
        size => results.size,
    };
    fill(include_str!("../../templates/bench.svg"), values)
}

fn bar(ratio: f64) -> Value {
    context! { length => ratio.min(LONGEST_BAR), text => format!("{ratio:.2}") }
}
