//! Ratios between the variants of a kernel, and their geometric means and medians.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    Group, Results, Row, Variant,
    figure::{Figure, Pair},
};

/// One variant's ratios to another, over many programs.
#[derive(Debug, Serialize)]
pub struct Means {
    pub variant: Variant,
    /// Nothing for the means over all architectures.
    pub architecture: Option<String>,
    /// The pairs of a program and an architecture in which both sides passed.
    pub programs: usize,
    #[serde(flatten)]
    pub ratios: BTreeMap<Figure, f64>,
    pub medians: BTreeMap<Figure, f64>,
    pub worst: BTreeMap<Figure, f64>,
}

/// The variants that use this runtime.
pub const OURS: [Variant; 2] = [Variant::Stock, Variant::Cc];
/// The variants that are written in OpenMP.
pub const WITH_RUNTIME: [Variant; 3] = [Variant::Baseline, Variant::Stock, Variant::Cc];

impl Results {
    pub(super) fn counterpart(&self, row: &Row, variant: Variant) -> Option<&Row> {
        let wanted = (&row.kernel, &row.architecture, variant);
        self.rows.iter().find(|other| (&other.kernel, &other.architecture, other.variant) == wanted)
    }

    /// The chosen rows of `variant` that have a counterpart in `against`.
    pub(super) fn pairs(
        &self,
        variant: Variant,
        against: Variant,
        chosen: impl Fn(&Row) -> bool,
    ) -> Vec<Pair<'_>> {
        let rows = self
            .rows
            .iter()
            .filter(|row| row.variant == variant && row.group != Group::Case && chosen(row));
        rows.filter_map(|row| Some((row, self.counterpart(row, against)?))).collect()
    }

    /// The distinct values of a field, in the order of the rows.
    pub(super) fn distinct(&self, field: fn(&Row) -> &String) -> Vec<&String> {
        let mut values = Vec::new();
        for value in self.rows.iter().map(field) {
            if !values.contains(&value) {
                values.push(value);
            }
        }
        values
    }

    /// Those of `figures` that some row has.
    pub(super) fn measured(&self, figures: &[Figure]) -> Vec<Figure> {
        let is_measured = |figure: &Figure| self.rows.iter().any(|row| figure.of(row).is_some());
        figures.iter().copied().filter(is_measured).collect()
    }

    /// The kernels' ratios to the baseline. The idioms would swamp them, and are left out.
    pub fn overall_means(&self) -> Vec<Means> {
        self.means(&OURS, Variant::Baseline, &Figure::ALL, |row| row.group == Group::Kernel)
    }

    /// The ratios of all programs that have a twin to that twin, the baseline's too.
    pub fn twin_means(&self) -> Vec<Means> {
        self.means(&WITH_RUNTIME, Variant::Bare, &Figure::WORK, |_| true)
    }

    /// For each variant, the means over everything and then for each architecture.
    fn means(
        &self,
        variants: &[Variant],
        against: Variant,
        figures: &[Figure],
        counts: fn(&Row) -> bool,
    ) -> Vec<Means> {
        let mut scopes = vec![None];
        let architectures = self.distinct(|row| &row.architecture);
        if architectures.len() > 1 {
            scopes.extend(architectures.into_iter().map(Some));
        }
        let means = |variant, scope: Option<&String>| {
            let is_in_scope = |row: &Row| scope.is_none_or(|name| *name == row.architecture);
            let pairs = self.pairs(variant, against, |row| counts(row) && is_in_scope(row));
            let by = |average: fn(Figure, &[Pair]) -> Option<f64>| {
                figures.iter().filter_map(|&it| Some((it, average(it, &pairs)?))).collect()
            };
            let passed = |(row, other): &&Pair| row.failure.is_none() && other.failure.is_none();
            (!pairs.is_empty()).then(|| Means {
                variant,
                architecture: scope.cloned(),
                programs: pairs.iter().filter(passed).count(),
                ratios: by(Figure::mean),
                medians: by(Figure::median),
                worst: by(Figure::worst),
            })
        };
        let of_variant = |&variant| scopes.iter().filter_map(move |&scope| means(variant, scope));
        variants.iter().flat_map(of_variant).collect()
    }
}
