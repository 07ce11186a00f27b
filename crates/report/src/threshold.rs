//! How much worse a figure may get before `compare` fails.

use std::str::FromStr;

/// Figures that are better when lower. A threshold that names none applies to all of these.
pub const COSTS: &[&str] = &[
    "registers",
    "scalar_registers",
    "spills",
    "shared_bytes",
    "stack_bytes",
    "dynamic_stack",
    "generic_mode",
    "instructions",
    "code_bytes",
    "global_bytes",
    "bitcode_bytes",
    "warp_instructions",
    "barriers",
    "shuffles",
    "atomics",
    "fences",
    "launches",
    "global_accesses",
    "shared_accesses",
    "private_accesses",
    "runtime_instructions",
    "float_operations",
    "global_requests",
    "global_sectors",
    "bank_conflicts",
    "bytes_to_device",
    "bytes_from_device",
    "unchanged_bytes",
    "failures",
    "seconds",
];
/// Costs that count only when named: they vary from run to run, or older files do not have them.
const OPTIONAL_COSTS: &[&str] =
    &["pass_seconds", "link_seconds", "microseconds", "serial", "hardware_barriers"];
/// Figures that are better when higher. They too count only when named.
const BENEFITS: &[&str] = &["occupancy", "packed", "vector", "exports", "active_lanes"];

/// `[FIGURE=]AMOUNT[%]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Threshold {
    pub figure: Option<&'static str>,
    amount: f64,
    relative: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum ThresholdError {
    #[error("there is no figure `{given}`; the nearest is `{nearest}`")]
    Figure { given: String, nearest: &'static str },
    #[error("`{0}` is not an amount; write a number that is not negative, such as 4 or 5%")]
    Amount(String),
}

impl FromStr for Threshold {
    type Err = ThresholdError;

    fn from_str(text: &str) -> Result<Self, ThresholdError> {
        let (figure, amount) = match text.split_once('=') {
            Some((name, amount)) => (Some(figure_named(name)?), amount.trim()),
            None => (None, text.trim()),
        };
        let number = amount.strip_suffix('%').unwrap_or(amount).trim().parse::<f64>().ok();
        let number = number.filter(|number| number.is_finite() && *number >= 0.0);
        let relative = amount.ends_with('%');
        let amount = number.ok_or_else(|| ThresholdError::Amount(amount.to_owned()))?;
        Ok(Self { figure, amount, relative })
    }
}

fn figure_named(name: &str) -> Result<&'static str, ThresholdError> {
    let given = name.trim().to_lowercase().replace('-', "_");
    let figures = COSTS.iter().chain(OPTIONAL_COSTS).chain(BENEFITS).copied();
    let nearest = figures.min_by_key(|figure| strsim::levenshtein(figure, &given));
    let nearest = nearest.expect("there are figures");
    if nearest == given { Ok(nearest) } else { Err(ThresholdError::Figure { given, nearest }) }
}

/// Whether a change breaks its threshold: the last that names the figure, else the last general one.
pub fn exceeded(thresholds: &[Threshold], figure: &str, before: f64, after: f64) -> bool {
    let named = thresholds.iter().rfind(|threshold| threshold.figure == Some(figure));
    let general = thresholds.iter().rfind(|threshold| threshold.figure.is_none());
    named.or(general.filter(|_| COSTS.contains(&figure))).is_some_and(|threshold| {
        let worse_by = if BENEFITS.contains(&figure) { before - after } else { after - before };
        if threshold.relative {
            worse_by * 100.0 > before * threshold.amount
        } else {
            worse_by > threshold.amount
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thresholds_trip_only_past_their_amount_and_in_the_bad_direction() {
        for (given, figure, before, after, fails) in [
            ("5%", "registers", 100.0, 105.0, false),
            ("5%", "registers", 100.0, 106.0, true),
            ("5%", "registers", 100.0, 50.0, false),
            ("500%", "stack_bytes", 0.0, 4.0, true),
            ("0 Shared-Bytes=16", "shared_bytes", 0.0, 16.0, false),
            ("shared_bytes=16 0", "registers", 8.0, 9.0, true),
            ("registers=0", "instructions", 8.0, 90.0, false),
            ("0", "packed", 8.0, 0.0, false),
            ("packed=0", "packed", 8.0, 0.0, true),
            ("occupancy=10", "occupancy", 50.0, 100.0, false),
        ] {
            let thresholds: Vec<_> = given.split(' ').map(|text| text.parse().unwrap()).collect();
            assert_eq!(exceeded(&thresholds, figure, before, after), fails, "{given} {figure}");
        }
    }

    #[test]
    fn a_threshold_that_could_never_trip_is_refused() {
        for text in ["", "NaN", "inf%", "-1", "registers=", "registers", "=5"] {
            assert!(text.parse::<Threshold>().is_err(), "{text}");
        }
    }
}
