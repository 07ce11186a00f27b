//! Ratios between the variants of a kernel, and their geometric means and medians.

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

    /// The geometric mean of the ratios.
    pub fn mean(self, pairs: &[Pair]) -> Option<f64> {
        let logs = self.log_ratios(pairs);
        (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    }

    /// The median of the same ratios, which one extreme kernel cannot move. Of an even number, it
    /// is the geometric mean of the middle two.
    pub fn median(self, pairs: &[Pair]) -> Option<f64> {
        let mut logs = self.log_ratios(pairs);
        logs.sort_by(f64::total_cmp);
        let (upper, lower) = (logs.get(logs.len() / 2)?, logs[(logs.len() - 1) / 2]);
        Some(upper.midpoint(lower).exp())
    }

    /// Counts are raised by one, since many are zero.
    fn log_ratios(self, pairs: &[Pair]) -> Vec<f64> {
        let offset = if self == Self::LinkSeconds { 0.0 } else { 1.0 };
        let log = |(row, other): &Pair| {
            Some(((self.of(row)? + offset) / (self.of(other)? + offset)).ln())
        };
        pairs.iter().filter_map(log).collect()
    }
}

/// A row, and the row of another variant that it is measured against.
pub type Pair<'a> = (&'a Row, &'a Row);

/// One variant's geometric means and medians of ratios to the baseline.
#[derive(Debug, Serialize)]
pub struct Means {
    pub variant: Variant,
    /// Nothing for the means over all architectures.
    pub architecture: Option<String>,
    #[serde(flatten)]
    pub ratios: BTreeMap<Figure, f64>,
    pub medians: BTreeMap<Figure, f64>,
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
            let by = |average: fn(Figure, &[Pair]) -> Option<f64>| {
                Figure::ALL.iter().filter_map(|&it| Some((it, average(it, &pairs)?))).collect()
            };
            let (ratios, medians) = (by(Figure::mean), by(Figure::median));
            let means = Means { variant, architecture: scope.cloned(), ratios, medians };
            (!pairs.is_empty()).then_some(means)
        };
        let of_variant = |variant| scopes.iter().filter_map(move |&scope| means(variant, scope));
        OURS.into_iter().flat_map(of_variant).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_extreme_kernel_moves_the_mean_and_not_the_median() {
        let row = |seconds| Row { link_seconds: Some(seconds), ..Row::new("", "", Variant::Cc) };
        let (rows, baseline) = ([1.0, 0.001, 4.0, 9.0].map(row), row(1.0));
        let pairs = rows.each_ref().map(|row| (row, &baseline));
        let rounded = |value: Option<f64>| value.map(|value| format!("{value:.3}"));
        assert_eq!(rounded(Figure::LinkSeconds.mean(&pairs[..3])).unwrap(), "0.159");
        assert_eq!(rounded(Figure::LinkSeconds.median(&pairs[..3])).unwrap(), "1.000");
        assert_eq!(rounded(Figure::LinkSeconds.median(&pairs)).unwrap(), "2.000");
        assert_eq!(Figure::Registers.median(&pairs), None);
    }
}
