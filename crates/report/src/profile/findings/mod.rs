//! The few things in a profile that are worth a programmer's time.

mod accesses;
mod execution;
mod transfers;

use statistics::{Counts, KernelStatistics, Line, Profile, Statistics};

use super::{tables, words};
use crate::names::kernel_label;

/// A finding concerns at least this share of the run's instructions, sectors or bytes.
const SIGNIFICANT: f64 = 0.03;
const MOST_OF_A_KIND: usize = 3;
const MOST: usize = 8;

pub struct Finding {
    pub text: String,
    pub advice: String,
    /// The file and the line that it is about.
    pub place: Option<(String, u32)>,
    /// The share of the run's instructions, sectors or bytes that is at stake.
    weight: f64,
}

/// A kernel, within its run.
struct Subject<'a> {
    run: &'a Statistics,
    total: Counts,
    has_several_files: bool,
    kernel: &'a KernelStatistics,
    profile: &'a Profile,
}

type Rule = fn(&Subject) -> Vec<Finding>;

const RULES: [Rule; 8] = [
    accesses::wasted_sectors,
    accesses::bank_conflicts,
    accesses::contended_atomics,
    execution::idle_lanes,
    execution::few_teams,
    execution::runtime,
    execution::barriers,
    execution::spills,
];

/// The weightiest first.
pub fn of(run: &Statistics) -> Vec<Finding> {
    let profiled = run.kernels.iter().filter_map(|kernel| Some((kernel, kernel.profile.as_ref()?)));
    let mut lines = profiled.clone().flat_map(|(_, it)| &it.lines).filter(|line| line.line != 0);
    let has_several_files = lines.next().is_some_and(|first| lines.any(|it| it.file != first.file));
    let total = tables::total(run);
    let subjects = Vec::from_iter(profiled.map(|(kernel, profile)| Subject {
        run,
        total,
        has_several_files,
        kernel,
        profile,
    }));
    let kinds = RULES.into_iter().map(|rule| subjects.iter().flat_map(rule).collect());
    let kinds = kinds.chain(run.traffic.iter().map(transfers::unchanged));
    weightiest(kinds.flat_map(|kind| weightiest(kind, MOST_OF_A_KIND)).collect(), MOST)
}

fn weightiest(mut findings: Vec<Finding>, most: usize) -> Vec<Finding> {
    findings.retain(|finding| finding.weight >= SIGNIFICANT);
    findings.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    findings.truncate(most);
    findings
}

impl Subject<'_> {
    /// `line 40`, or nothing for code that has no line.
    fn line_name(&self, line: &Line) -> Option<String> {
        (line.line != 0).then(|| match self.has_several_files {
            true => format!("line {} of {}", line.line, words::file_name(&line.file)),
            false => format!("line {}", line.line),
        })
    }

    /// `, most of all on line 40`, for the line that has the most of something.
    fn worst_line(&self, amount: impl Fn(&Counts) -> u64) -> (String, Option<&Line>) {
        let worst = self.profile.lines.iter().max_by_key(|line| amount(&line.counts));
        let name = worst.and_then(|line| self.line_name(line));
        (name.map(|name| format!(", most of all on {name}")).unwrap_or_default(), worst)
    }

    fn share_of_instructions(&self, instructions: u64) -> f64 {
        words::share(instructions, self.total.warp_instructions)
    }

    fn finding(
        &self,
        weight: f64,
        line: Option<&Line>,
        text: String,
        advice: impl Into<String>,
    ) -> Finding {
        Finding {
            text: format!("{}: {text}", kernel_label(&self.kernel.name)),
            advice: advice.into(),
            place: line.filter(|line| line.line != 0).map(|line| (line.file.clone(), line.line)),
            weight,
        }
    }
}
