//! The benchmark's chart: for each kernel, bars for the ratios to a reference.

use minijinja::context;

use super::{
    Results, Row, Variant,
    figure::{Figure, Pair},
    summary::WITH_RUNTIME,
};
use crate::layout::fill;

/// An SVG of ratios to the twins. A run that has none is held against the baseline, or else against
/// stock clang's link.
pub fn chart(results: &Results) -> String {
    let against = |reference| {
        let others = WITH_RUNTIME.into_iter().filter(move |&variant| variant != reference);
        others.filter(move |&variant| !results.pairs(variant, reference, |_| true).is_empty())
    };
    let reference =
        [Variant::Bare, Variant::Baseline].into_iter().find(|&it| against(it).next().is_some());
    let reference = reference.unwrap_or(Variant::Stock);
    let variants = Vec::from_iter(against(reference));
    let simulated = |size| format!("Simulated instructions, size {size}");
    let mut panels = vec![
        (Figure::Registers, "Registers".to_owned()),
        (Figure::WarpInstructions, simulated(results.size)),
    ];
    match results.large_size {
        Some(size) => panels.push((Figure::LargeWarpInstructions, simulated(size))),
        None => panels.insert(1, (Figure::Instructions, "Static instructions".to_owned())),
    }
    let (figure, size) = match results.large_size {
        Some(size) => (Figure::LargeMachineInstructions, size),
        None => (Figure::MachineInstructions, results.size),
    };
    panels.push((figure, format!("AMD's machine code, size {size}")));
    panels.push((Figure::Microseconds, "Time on the GPU driver".to_owned()));
    panels.retain(|(figure, _)| !results.measured(&[*figure]).is_empty());

    let pairs_of = |kernel: Option<&String>| -> Vec<(Variant, Vec<Pair>)> {
        let chosen = |row: &Row| kernel.is_none_or(|name| *name == row.kernel);
        let pairs = variants.iter().map(|&it| (it, results.pairs(it, reference, chosen)));
        pairs.filter(|(_, pairs)| !pairs.is_empty()).collect()
    };
    let kernels = results.distinct(|row| &row.kernel).into_iter().map(Some);
    let mut groups = Vec::from_iter([None].into_iter().chain(kernels).map(|it| (it, pairs_of(it))));
    groups.retain(|(_, bars)| !bars.is_empty());
    let scales = Vec::from_iter(panels.iter().map(|(figure, _)| {
        let bars = groups.iter().flat_map(|(_, bars)| bars);
        Scale::around(bars.filter_map(|(_, pairs)| figure.mean(pairs)))
    }));

    let bar = |(variant, pairs): &(Variant, Vec<Pair>)| {
        let ratios = panels.iter().zip(&scales).map(|((figure, _), scale)| {
            let ratio = figure.mean(pairs)?;
            Some(context! { end => scale.place(ratio), text => format!("{ratio:.2}") })
        });
        context! { variant, ratios => Vec::from_iter(ratios) }
    };
    let groups = groups.iter().map(|(kernel, bars)| {
        let label = kernel.map_or("geometric mean", String::as_str);
        context! { label, total => kernel.is_none(), bars => Vec::from_iter(bars.iter().map(bar)) }
    });
    let panels = panels.iter().zip(&scales);
    let panels = panels.map(|((_, title), scale)| context! { title, one => scale.place(1.0) });
    let values = context! {
        reference,
        is_timed => !results.measured(&[Figure::Microseconds]).is_empty(),
        variants,
        groups => Vec::from_iter(groups),
        panels => Vec::from_iter(panels),
        architectures => results.distinct(|row| &row.architecture),
    };
    fill(include_str!("../../templates/bench.svg"), values)
}

/// A logarithmic axis, since a kernel that works on one lane costs tens of times what its twin does.
struct Scale {
    low: f64,
    high: f64,
}

impl Scale {
    fn around(ratios: impl Iterator<Item = f64>) -> Self {
        let widen = |Self { low, high }, it: f64| Self { low: low.min(it), high: high.max(it) };
        ratios.fold(Self { low: 0.8, high: 2.0 }, widen)
    }

    /// From 0 to 1.
    fn place(&self, ratio: f64) -> f64 {
        (ratio / self.low).log(self.high / self.low)
    }
}
