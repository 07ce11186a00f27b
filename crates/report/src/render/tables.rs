//! The tables that the text and the page share.

use std::cmp::Reverse;

use crate::{
    Image, Kernel, Occupancy, RuntimeModule,
    layout::{Table, cell},
    remarks::Remark,
};

const LARGEST_FUNCTIONS: usize = 12;

pub fn code(image: &Image) -> Table {
    let row = |kernel: &Kernel| {
        let counts = kernel.instructions;
        vec![
            kernel.label(),
            kernel.code_bytes.to_string(),
            cell(counts.map(|counts| counts.total)),
            cell(counts.map(|counts| counts.packed)),
            cell(counts.map(|counts| counts.vector)),
            cell(counts.map(|counts| counts.stack)),
            cell(kernel.resources.barriers),
        ]
    };
    Table {
        header: vec![
            "kernel",
            "code B",
            "instructions",
            "packed",
            "vector",
            "stack accesses",
            "barriers",
        ],
        labels: 1,
        rows: image.kernels.iter().map(row).collect(),
    }
}

pub fn occupancy(occupancy: Occupancy) -> String {
    let limit = occupancy.limited_by.map(|limit| format!(" ({limit})"));
    format!("{:.0}%{}", occupancy.percent(), limit.unwrap_or_default())
}

pub fn runtime_totals(module: &RuntimeModule) -> Table {
    let (header, row) = module.totals().map(|(name, n)| (name, n.to_string())).into_iter().unzip();
    Table { header, labels: 0, rows: vec![row] }
}

/// The names and sizes of a module's largest functions.
pub fn largest_functions(module: &RuntimeModule) -> Vec<(String, u64)> {
    let mut sizes: Vec<_> =
        module.functions.iter().map(|f| (f.name.clone(), f.instructions)).collect();
    sizes.sort_by_key(|&(_, instructions)| Reverse(instructions));
    sizes.truncate(LARGEST_FUNCTIONS);
    sizes
}

/// The runtime's leftovers in a kernel, one a line, or what it means that there are none.
pub fn runtime_state(kernel: &Kernel) -> Vec<String> {
    let mut lines: Vec<_> = kernel.runtime_state.iter().map(ToString::to_string).collect();
    let named =
        kernel.runtime_state.iter().any(|part| part.kind == crate::RuntimeSymbolKind::Shared);
    let shared = kernel.resources.shared_bytes;
    if shared > 0 && !named {
        lines.push(format!(
            "{shared} B of shared memory, the runtime's or the program's (`cc` records names)"
        ));
    }
    lines
}

pub fn remark_heading(remark: &Remark) -> String {
    let place = remark.location.as_ref().map(|location| format!(" at {location}"));
    let outcome = if remark.missed { "missed" } else { "done" };
    format!("{} {outcome}{}", remark.id, place.unwrap_or_default())
}
