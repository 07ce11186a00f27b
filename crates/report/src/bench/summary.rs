//! Ratios between the variants of a kernel, and their geometric means.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Results, Row, Variant};

/// A column of the summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    Registers,
    SharedBytes,
    StackBytes,
    Instructions,
    WarpInstructions,
    LinkSeconds,
}

impl Figure {
    pub const ALL: [Self; 6] = [
        Self::Registers,
        Self::SharedBytes,
        Self::StackBytes,
        Self::Instructions,
        Self::WarpInstructions,
        Self::LinkSeconds,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Registers => "registers",
            Self::SharedBytes => "shared memory",
            Self::StackBytes => "stack",
            Self::Instructions => "instructions",
            Self::WarpInstructions => "simulated",
            Self::LinkSeconds => "link time",
        }
    }

    pub fn of(self, row: &Row) -> Option<f64> {
        let count = match self {
            Self::Registers => row.footprint?.registers,
            Self::SharedBytes => row.footprint?.shared_bytes,
            Self::StackBytes => row.footprint?.stack_bytes,
            Self::Instructions => row.footprint?.instructions?,
            Self::WarpInstructions => row.simulated?.warp_instructions,
            Self::LinkSeconds => return row.link_seconds,
        };
        Some(count as f64)
    }

    /// The plain ratio, where there is one.
    pub fn ratio(self, (row, other): Pair) -> Option<f64> {
        Some(self.of(row)? / self.of(other)?).filter(|ratio| ratio.is_finite())
    }

    /// The geometric mean of the ratios. Counts are raised by one, since many are zero.
    pub fn mean(self, pairs: &[Pair]) -> Option<f64> {
        let offset = if self == Self::LinkSeconds { 0.0 } else { 1.0 };
        let log = |(row, other): &Pair| {
            Some(((self.of(row)? + offset) / (self.of(other)? + offset)).ln())
        };
        let logs: Vec<_> = pairs.iter().filter_map(log).collect();
        (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    }
}

/// A row, and the row of another variant that it is measured against.
pub type Pair<'a> = (&'a Row, &'a Row);

/// One variant's geometric means of ratios to the baseline.
#[derive(Debug, Serialize)]
pub struct Means {
    pub variant: Variant,
    /// Nothing for the means over all architectures.
    pub architecture: Option<String>,
    #[serde(flatten)]
    pub ratios: BTreeMap<Figure, f64>,
}

/// The variants that use this runtime.
pub const OURS: [Variant; 2] = [Variant::Stock, Variant::Cc];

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
        let rows = self.rows.iter().filter(|row| row.variant == variant && chosen(row));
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

    /// For each of our variants, the means over everything and then for each architecture.
    pub fn overall_means(&self) -> Vec<Means> {
        let mut scopes = vec![None];
        let architectures = self.distinct(|row| &row.architecture);
        if architectures.len() > 1 {
            scopes.extend(architectures.into_iter().map(Some));
        }
        let means = |variant, scope: Option<&String>| {
            let chosen = |row: &Row| scope.is_none_or(|name| *name == row.architecture);
            let pairs = self.pairs(variant, Variant::Baseline, chosen);
            let ratios =
                Figure::ALL.iter().filter_map(|&figure| Some((figure, figure.mean(&pairs)?)));
            let means = Means { variant, architecture: scope.cloned(), ratios: ratios.collect() };
            (!pairs.is_empty()).then_some(means)
        };
        let of_variant = |variant| scopes.iter().filter_map(move |&scope| means(variant, scope));
        OURS.into_iter().flat_map(of_variant).collect()
    }
}
