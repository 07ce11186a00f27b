//! Findings about where a kernel's instructions go.

use statistics::Counts;
use targets::Arch;

use super::{Finding, Subject};
use crate::profile::words::{count, number, percent, share};

/// A warp that runs this long has work that more teams could share.
const LONG_WARP: u64 = 2000;
/// A barrier this often, in instructions, leaves little between two waits.
const BARRIER_DISTANCE: u64 = 25;

pub fn idle_lanes(subject: &Subject) -> Vec<Finding> {
    let (instructions, lanes) =
        (subject.kernel.warp_instructions, subject.profile.costs.lane_instructions);
    let width = u64::from(subject.run.warp_size);
    let threads =
        subject.profile.shapes.iter().map(|shape| shape.threads.into()).max().unwrap_or(width);
    let idle = |counts: &Counts, width: u64| {
        (counts.warp_instructions * width).saturating_sub(counts.costs.lane_instructions)
    };
    let weight =
        subject.share_of_instructions(idle(&subject.kernel.counts(), width) / width.max(1));
    let active = percent(lanes, instructions * width);
    let (worst, line) = subject.worst_line(|counts| idle(counts, width.min(threads)));
    let (line, text, advice) = match share(lanes, instructions) {
        // The runtime's start and end have all lanes, and a short kernel's mean shows that.
        mean if mean < 0.1 * width as f64 => (
            line,
            format!("mostly one lane of a warp works, so {active} of the lanes are active{worst}"),
            "Put the work in a `parallel for`, as in `teams distribute parallel for`, and keep it \
             out of `critical`, `single` and `ordered`.",
        ),
        mean if mean < 0.7 * width.min(threads) as f64 => (
            line,
            format!("lanes diverge or have no work, so {active} of them are active{worst}"),
            "Let neighbouring threads take the same branches and equally many iterations.",
        ),
        _ if 2 * threads < width => (
            None,
            format!(
                "a team has {threads} threads and a warp {width} lanes, so {active} of them are active"
            ),
            "Make `thread_limit` and `num_threads` multiples of the warp's size.",
        ),
        _ => return Vec::new(),
    };
    vec![subject.finding(weight, line, text, advice)]
}

pub fn few_teams(subject: &Subject) -> Vec<Finding> {
    let kernel = subject.kernel;
    let units = Arch::parse(&subject.run.architecture)
        .map_or(0, |arch| arch.typical_gpu().compute_units.into());
    let teams = subject.profile.shapes.iter().map(|shape| shape.teams).max().unwrap_or(units);
    let is_long = kernel.warp_instructions >= LONG_WARP * kernel.warps;
    let finding = || {
        let text = format!(
            "it has {} for a GPU of {units} compute units, and each warp executes {} instructions",
            count(teams, "team", "teams"),
            number(kernel.warp_instructions / kernel.warps.max(1)),
        );
        let advice = "Spread the work with `teams distribute`, `collapse` or a larger `num_teams`, unless \
                      real inputs give it more teams.";
        let weight =
            subject.share_of_instructions(kernel.warp_instructions) * share(units - teams, units);
        subject.finding(weight, None, text, advice)
    };
    Vec::from_iter((is_long && 4 * teams < units).then(finding))
}

pub fn runtime(subject: &Subject) -> Vec<Finding> {
    let (own, all) = (subject.profile.costs.runtime_instructions, subject.kernel.warp_instructions);
    let finding = || {
        let (worst, line) = subject.worst_line(|counts| counts.costs.runtime_instructions);
        let text =
            format!("the OpenMP runtime takes {} of its instructions{worst}", percent(own, all));
        let advice = "Give each thread more work for each construct, combine the directives, and link \
                      with `devicertl cc -- -O2`; `report` shows what is left of the runtime.";
        subject.finding(subject.share_of_instructions(own), line, text, advice)
    };
    Vec::from_iter((2 * own > all).then(finding))
}

pub fn barriers(subject: &Subject) -> Vec<Finding> {
    let kernel = subject.kernel;
    let is_dense = kernel.barriers * BARRIER_DISTANCE > kernel.warp_instructions;
    let finding = || {
        let (worst, line) = subject.worst_line(|counts| counts.barriers);
        let distance = kernel.warp_instructions / kernel.barriers;
        let text = format!("a warp meets a barrier every {distance} instructions{worst}");
        let advice = "Merge parallel regions, move them out of loops, or add `nowait`; `devicertl cc` \
                      removes some that stock clang leaves.";
        subject.finding(
            subject.share_of_instructions(kernel.warp_instructions) / 2.0,
            line,
            text,
            advice,
        )
    };
    // A few at the start and the end are part of any kernel.
    Vec::from_iter((is_dense && kernel.barriers > 16 * kernel.warps).then(finding))
}

pub fn spills(subject: &Subject) -> Vec<Finding> {
    let finding = |spills| {
        let text = format!(
            "{} of its instructions spill registers",
            percent(spills, subject.kernel.warp_instructions)
        );
        let advice =
            "Split the kernel, or lower `thread_limit` so that each thread gets more registers.";
        subject.finding(subject.share_of_instructions(spills), None, text, advice)
    };
    Vec::from_iter(subject.kernel.machine.map(|counts| finding(counts.spills)))
}
