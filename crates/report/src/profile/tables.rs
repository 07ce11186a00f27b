//! The tables that the text and the page share.

use std::cmp::Reverse;

use statistics::{
    Counts, Direction, KernelStatistics, MachineCounts, Profile, Statistics, Traffic,
};

use super::words::{self, number, percent};
use crate::{
    layout::Table,
    names::{demangle, kernel_label},
};

pub const FIGURES: [&str; 10] = [
    "instructions",
    "share",
    "lanes",
    "runtime",
    "flops",
    "requests",
    "sectors",
    "conflicts",
    "atomics",
    "barriers",
];

pub fn costliest_first(run: &Statistics) -> Vec<&KernelStatistics> {
    let mut kernels = Vec::from_iter(&run.kernels);
    kernels.sort_by_key(|kernel| Reverse(kernel.warp_instructions));
    kernels
}

pub fn total(run: &Statistics) -> Counts {
    let mut total = Counts::default();
    run.kernels.iter().for_each(|kernel| total += kernel.counts());
    total
}

/// A cell for each of [`FIGURES`]. The share is of `whole` instructions.
pub fn cells(counts: Counts, whole: u64, run: &Statistics) -> [String; 10] {
    // Machine code does not show what has been inlined from the runtime.
    let is_unknown = counts.costs.runtime_instructions == 0 && is_machine_code(run);
    let Counts { warp_instructions, atomics, barriers, costs } = counts;
    [
        number(warp_instructions),
        percent(warp_instructions, whole),
        percent(costs.lane_instructions, warp_instructions * u64::from(run.warp_size)),
        percent(costs.runtime_instructions, if is_unknown { 0 } else { warp_instructions }),
        number(costs.float_operations),
        number(costs.global_requests),
        number(costs.global_sectors),
        number(costs.bank_conflicts),
        number(atomics),
        number(barriers),
    ]
}

/// The commonest shape, with a `+` if there are others.
fn shape(kernel: &KernelStatistics) -> String {
    let shapes = kernel.profile.as_ref().map_or(&[][..], |profile| &profile.shapes);
    let more = if shapes.len() > 1 { " +" } else { "" };
    let commonest = shapes.iter().max_by_key(|shape| (shape.launches, shape.teams));
    commonest.map(|it| format!("{} x {}{more}", number(it.teams), it.threads)).unwrap_or_default()
}

/// Its last row is the total.
pub fn kernels(run: &Statistics) -> Table {
    let total = total(run);
    let row = |name, launches, shape, counts| {
        let figures = cells(counts, total.warp_instructions, run);
        [name, number(launches), shape].into_iter().chain(figures).collect()
    };
    let each = costliest_first(run).into_iter();
    let each = each.map(|it| row(kernel_label(&it.name), it.launches, shape(it), it.counts()));
    let launches = run.kernels.iter().map(|kernel| kernel.launches).sum();
    Table {
        header: [&["kernel", "launches", "teams x threads"][..], &FIGURES].concat(),
        labels: 1,
        rows: each.chain([row("total".into(), launches, String::new(), total)]).collect(),
    }
}

pub fn functions(kernel: &KernelStatistics, profile: &Profile, run: &Statistics) -> Table {
    let mut functions = Vec::from_iter(&profile.functions);
    functions.sort_by_key(|function| Reverse(function.counts.warp_instructions));
    let rows = functions.into_iter().map(|function| {
        let name = if function.name == kernel.name {
            "the region itself".into()
        } else {
            demangle(&function.name)
        };
        [name].into_iter().chain(cells(function.counts, kernel.warp_instructions, run)).collect()
    });
    Table { header: [&["function"][..], &FIGURES].concat(), labels: 1, rows: rows.collect() }
}

/// `1,200 vector, 300 scalar`, and so on.
pub fn kinds(counts: MachineCounts) -> String {
    let each = counts
        .figures()
        .map(|(kind, count)| format!("{} {}", number(count), kind.replace('_', " ")));
    each.join(", ")
}

pub fn transfers(traffic: &Traffic) -> Table {
    let mut transfers = Vec::from_iter(&traffic.transfers);
    transfers.sort_by_key(|transfer| Reverse(transfer.bytes));
    let rows = transfers.into_iter().map(|transfer| {
        let direction = match transfer.direction {
            Direction::ToDevice => "to the device",
            Direction::FromDevice => "from the device",
            Direction::OnDevice => "within or between devices",
        };
        let counts =
            [transfer.copies, transfer.bytes, transfer.unchanged_copies, transfer.unchanged_bytes];
        let variable = transfer.variable.as_deref().unwrap_or("(no name)").to_owned();
        let place = transfer.place.as_deref().map_or("-".to_owned(), words::place);
        [variable, direction.to_owned(), place].into_iter().chain(counts.map(number)).collect()
    });
    Table {
        header: vec![
            "variable",
            "direction",
            "directive",
            "copies",
            "bytes",
            "unchanged copies",
            "unchanged bytes",
        ],
        labels: 3,
        rows: rows.collect(),
    }
}

/// All that was moved, in a sentence.
pub fn traffic(traffic: &Traffic) -> String {
    let unchanged = match traffic.transfers.iter().map(|it| it.unchanged_bytes).sum() {
        0 => String::new(),
        bytes => format!("; of both together, {} were unchanged", number(bytes)),
    };
    let (to, from) = (words::bytes(traffic.bytes_to_device), number(traffic.bytes_from_device));
    format!("{to} went to the device and {from} came back{unchanged}.")
}

fn is_machine_code(run: &Statistics) -> bool {
    run.kernels.iter().any(|kernel| kernel.machine.is_some())
}

pub fn has_lines(run: &Statistics) -> bool {
    let mut lines = run.kernels.iter().flat_map(|kernel| &kernel.profile).flat_map(|it| &it.lines);
    lines.any(|line| line.line != 0)
}

/// What the instructions are, and that they say nothing of time.
pub fn caption(run: &Statistics) -> String {
    let level = if is_machine_code(run) { "machine" } else { "IR" };
    format!(
        "{}: {level} instructions for each warp of {} lanes, not times",
        run.architecture, run.warp_size
    )
}
