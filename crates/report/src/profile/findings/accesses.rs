//! Findings about how a line uses memory.

use statistics::{Access, Action, Line, Memory};

use super::{Finding, Subject};
use crate::profile::words::{self, count, number, share};

/// Fewer atomic updates than this cost nothing that matters.
const MANY_UPDATES: u64 = 256;

impl Subject<'_> {
    fn accesses(&self) -> impl Iterator<Item = (&Line, &Access)> {
        self.profile.lines.iter().flat_map(|line| line.accesses.iter().map(move |it| (line, it)))
    }

    /// Those that cost at least twice what they might.
    fn wasteful(&self, memory: Memory) -> impl Iterator<Item = (&Line, &Access)> {
        self.accesses().filter(move |(_, it)| it.memory == memory && it.cost >= 2 * it.ideal_cost)
    }

    /// `line 40 reads with a stride of 1,024 bytes: 32 sectors a request where 4 would do`.
    fn describe(&self, line: &Line, access: &Access, object: &str, unit: &str) -> String {
        let verb = match access.action {
            Action::Read => "reads",
            Action::Write => "writes",
            Action::Update => "updates",
        };
        let how = match access.stride {
            Some(stride) => format!("with a stride of {}", words::bytes(stride.unsigned_abs())),
            None => "at scattered addresses".to_owned(),
        };
        let [cost, ideal] =
            [access.cost, access.ideal_cost].map(|it| share(it, access.requests).round());
        let subject = self.line_name(line).unwrap_or("it".into());
        format!("{subject} {verb} {object}{how}: {cost} {unit} a request where {ideal} would do")
    }
}

/// `grid.a` for `grid.a[0:n]`.
fn without_section(name: &str) -> &str {
    let start = name.find(':').and_then(|colon| name[..colon].rfind('['));
    &name[..start.unwrap_or(name.len())]
}

fn variable(access: &Access) -> String {
    access
        .variable
        .as_deref()
        .filter(|name| !name.starts_with(abi::entry::TEAM_VARIABLE))
        .map_or("the array".into(), |name| format!("`{}`", without_section(name)))
}

pub fn wasted_sectors(subject: &Subject) -> Vec<Finding> {
    let finding = |(line, access): (&Line, &Access)| {
        let variable = variable(access);
        let advice = match access.stride {
            Some(stride) if stride.unsigned_abs() <= 64 => format!(
                "Let neighbouring threads use neighbouring elements of {variable}; if it holds \
                 structures, give each member an array."
            ),
            Some(_) => format!(
                "Let neighbouring threads use neighbouring elements of {variable}: swap the loops \
                 or the array's dimensions, or collapse the loops."
            ),
            None => format!(
                "Order the work or {variable} so that neighbouring threads use nearby elements."
            ),
        };
        let weight = share(access.cost - access.ideal_cost, subject.total.costs.global_sectors);
        subject.finding(weight, Some(line), subject.describe(line, access, "", "sectors"), advice)
    };
    subject.wasteful(Memory::Global).map(finding).collect()
}

pub fn bank_conflicts(subject: &Subject) -> Vec<Finding> {
    let costs = subject.total.costs;
    let finding = |(line, access): (&Line, &Access)| {
        let text =
            subject.describe(line, access, "shared memory ", "passes") + ", for bank conflicts";
        let advice = format!(
            "Pad each row of {} by one element, or let neighbouring threads use neighbouring elements.",
            variable(access)
        );
        let all = costs.shared_requests + costs.bank_conflicts + costs.global_requests;
        subject.finding(share(access.cost - access.ideal_cost, all), Some(line), text, advice)
    };
    subject.wasteful(Memory::Shared).map(finding).collect()
}

pub fn contended_atomics(subject: &Subject) -> Vec<Finding> {
    let is_contended = |(_, it): &(&Line, &Access)| {
        it.action == Action::Update && it.stride == Some(0) && it.lanes >= MANY_UPDATES
    };
    let finding = |(line, access): (&Line, &Access)| {
        let text = format!(
            "{} makes {}, and the {} lanes of a request take turns at one address",
            subject.line_name(line).unwrap_or("it".into()),
            count(access.lanes, "atomic update", "atomic updates"),
            number(access.lanes / access.requests),
        );
        let what =
            access.variable.as_ref().map(|name| format!(" for `{name}`")).unwrap_or_default();
        let waits = access.lanes - access.requests;
        let weight = share(waits, subject.total.warp_instructions + waits);
        subject.finding(
            weight,
            Some(line),
            text,
            format!("Use a `reduction` clause{what}, if the old values are not needed."),
        )
    };
    subject.accesses().filter(is_contended).map(finding).collect()
}
