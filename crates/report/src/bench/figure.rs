//! The figures that variants are compared by, and the averages of their ratios.

use serde::Serialize;

use super::{Row, Variant};

/// A row, and the row of another variant that it is measured against.
pub type Pair<'a> = (&'a Row, &'a Row);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    Registers,
    SharedBytes,
    StackBytes,
    Instructions,
    WarpInstructions,
    LargeWarpInstructions,
    MachineInstructions,
    LargeMachineInstructions,
    LinkSeconds,
    /// On a GPU.
    Microseconds,
}

impl Figure {
    pub const ALL: [Self; 10] = [
        Self::Registers,
        Self::SharedBytes,
        Self::StackBytes,
        Self::Instructions,
        Self::WarpInstructions,
        Self::LargeWarpInstructions,
        Self::MachineInstructions,
        Self::LargeMachineInstructions,
        Self::LinkSeconds,
        Self::Microseconds,
    ];
    /// Those that are never zero, and that a twin can be held against.
    pub const WORK: [Self; 7] = [
        Self::Registers,
        Self::Instructions,
        Self::WarpInstructions,
        Self::LargeWarpInstructions,
        Self::MachineInstructions,
        Self::LargeMachineInstructions,
        Self::Microseconds,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Registers => "registers",
            Self::SharedBytes => "shared memory",
            Self::StackBytes => "stack",
            Self::Instructions => "instructions",
            Self::WarpInstructions => "simulated",
            Self::LargeWarpInstructions => "simulated, large",
            Self::MachineInstructions => "machine code",
            Self::LargeMachineInstructions => "machine code, large",
            Self::LinkSeconds => "link time",
            Self::Microseconds => "GPU time",
        }
    }

    pub fn of(self, row: &Row) -> Option<f64> {
        let count = match self {
            Self::Registers => row.footprint?.registers,
            Self::SharedBytes => row.footprint?.shared_bytes,
            Self::StackBytes => row.footprint?.stack_bytes,
            Self::Instructions => row.footprint?.instructions?,
            Self::WarpInstructions => row.simulated?.warp_instructions,
            Self::LargeWarpInstructions => row.simulated_large?.warp_instructions,
            Self::MachineInstructions => row.simulated?.machine?.instructions,
            Self::LargeMachineInstructions => row.simulated_large?.machine?.instructions,
            Self::LinkSeconds => return row.link_seconds,
            Self::Microseconds => return Some(row.gpu?.microseconds),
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

    /// The largest of the same ratios.
    pub fn worst(self, pairs: &[Pair]) -> Option<f64> {
        self.log_ratios(pairs).into_iter().max_by(f64::total_cmp).map(f64::exp)
    }

    /// Against the baseline, counts are raised by one, since memory is often zero.
    fn log_ratios(self, pairs: &[Pair]) -> Vec<f64> {
        let log = |(row, other): &Pair| {
            let is_time = matches!(self, Self::LinkSeconds | Self::Microseconds);
            let offset = f64::from(other.variant == Variant::Baseline && !is_time);
            Some(((self.of(row)? + offset) / (self.of(other)? + offset)).ln())
        };
        pairs.iter().filter_map(log).filter(|log| log.is_finite()).collect()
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
        assert_eq!(rounded(Figure::LinkSeconds.worst(&pairs)).unwrap(), "9.000");
        assert_eq!(Figure::Registers.median(&pairs), None);
    }
}
