//! The file that a bundle's `run.sh` writes, and the table that it prints.
//!
//! Rows are tab-separated. `# KEY: VALUE` describes the run, and `#> TEXT` the failure above it.

use std::collections::HashSet;

use super::{GpuRun, Group, Results, Row};
use crate::{Fault, stored::VERSION};

const FORMAT: &str = "devicertl-results";
const PART: &str = "results file";
/// The tables look each row's counterparts up among all the others.
const MAX_ROWS: usize = 10_000;

impl Results {
    /// Whether a file that starts so is one.
    pub(crate) fn is_from_gpu(start: &str) -> bool {
        let start = start.trim_start();
        is_header(start) || start.trim_start_matches(['#', ' ']).starts_with(FORMAT)
    }

    pub(crate) fn from_gpu(text: &str) -> Result<Self, Fault> {
        let mut results = Self { compiler: "an unknown compiler".into(), ..Self::default() };
        let (mut size, mut is_whole, mut explains, mut seen) = (0, true, false, HashSet::new());
        let mut machine = Vec::new();
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            let damaged = |what: &str| Fault::damaged(PART, format_args!("line {number} {what}"));
            if let Some(text) = line.strip_prefix("#>") {
                // The first such line is the cause, and the others are the program's output.
                let failure = results.rows.last_mut().and_then(|row| row.failure.as_mut());
                if let Some(failure) = failure.filter(|_| std::mem::take(&mut explains)) {
                    *failure += &format!(":{text}");
                }
            } else if let Some(comment) = line.strip_prefix('#').map(str::trim) {
                match comment.split_once(' ').unwrap_or((comment, "")) {
                    (FORMAT, version) => {
                        let found =
                            version.parse().map_err(|_| damaged("has no version number"))?;
                        if found > VERSION {
                            return Err(Fault::TooNew {
                                format: FORMAT,
                                found,
                                supported: VERSION,
                            });
                        }
                        is_whole = false;
                    }
                    ("end", _) => is_whole = true,
                    ("compiler:", name) => results.compiler = name.into(),
                    ("size:", text) => size = text.parse().map_err(|_| damaged("has no size"))?,
                    ("gpu:" | "system:" | "launcher:", _) => machine.push(comment),
                    _ => {}
                }
            } else if !line.is_empty() && !is_header(line) {
                let row =
                    row(line, size).ok_or_else(|| damaged("is not a row that run.sh writes"))?;
                if !seen.insert((row.kernel.clone(), row.architecture.clone(), row.variant)) {
                    return Err(damaged("repeats a program"));
                } else if seen.len() > MAX_ROWS {
                    return Err(Fault::TooMany { what: "rows", limit: MAX_ROWS });
                }
                results.rows.push(row);
                explains = true;
            }
        }
        if !is_whole || results.rows.is_empty() {
            return Err(Fault::damaged(PART, "it ends too early"));
        }
        if !machine.iter().any(|line| line.starts_with("gpu:")) {
            machine.insert(0, "gpu: not named");
        }
        results.machines.push(machine.join("; "));
        Ok(results)
    }
}

fn is_header(line: &str) -> bool {
    let mut titles = line.split('\t').map(str::trim);
    ["kernel", "arch"]
        .iter()
        .all(|it| titles.next().is_some_and(|title| title.eq_ignore_ascii_case(it)))
}

fn row(line: &str, size: u32) -> Option<Row> {
    let fields = Vec::from_iter(line.split('\t').map(str::trim));
    let (&[kernel, architecture, variant, result], rest) = fields.split_first_chunk()?;
    let mut row = Row::new(kernel, architecture, variant.parse().ok()?);
    let number = |text: &str| text.parse::<f64>().ok().filter(|it| it.is_finite() && *it >= 0.0);
    match (&*result.to_ascii_uppercase(), rest) {
        ("FAIL", _) => row.failure = Some("failed on the GPU".into()),
        ("SKIP", _) => row.failure = Some("not run on the GPU, for lack of time".into()),
        // The printed table has no groups, and only a case passes without a time.
        ("PASS", [] | ["-", ..]) => row.group = Group::Case,
        ("PASS", [time, rate, ..]) => {
            let (microseconds, gigabytes_per_second) = (number(time)?, number(rate)?);
            row.gpu = Some(GpuRun { size, microseconds, gigabytes_per_second });
        }
        _ => return None,
    }
    match rest.get(2).map(|group| group.to_ascii_lowercase()).as_deref() {
        Some("idiom") => row.group = Group::Idiom,
        Some("case") => row.group = Group::Case,
        _ => {}
    }
    Some(row)
}
