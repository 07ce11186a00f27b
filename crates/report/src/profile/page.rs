//! A profile as one page, which has no script and loads nothing.

use minijinja::context;
use statistics::Statistics;

use super::{
    findings, listing, tables,
    words::{count, number, percent},
};
use crate::{layout::fill, names::kernel_label};

/// A kernel whose work shrinks at each step has thousands. The JSON has them all.
const MAX_SHAPES: usize = 24;

/// It reads the source files that the profile names.
pub fn page(program: &str, run: &Statistics) -> String {
    let findings = findings::of(run);
    let listings = listing::of(run, &findings);
    let findings = findings.iter().map(|finding| {
        let mut files = listings.iter().zip(1..);
        let anchor = files.find_map(|(it, file)| {
            Some(format!("f{file}-{}", listing::line_in(finding, &it.path)?))
        });
        context! { text => finding.text, advice => finding.advice, anchor }
    });
    let kernels = tables::costliest_first(run).into_iter().filter_map(|kernel| {
        let profile = kernel.profile.as_ref()?;
        let shapes = profile.shapes.iter().take(MAX_SHAPES).map(|shape| {
            let (teams, threads) = (
                count(shape.teams, "team", "teams"),
                count(shape.threads.into(), "thread", "threads"),
            );
            format!("{} of {teams} of {threads}", count(shape.launches, "launch", "launches"))
        });
        let (placed, unplaced): (Vec<_>, Vec<_>) =
            profile.lines.iter().partition(|line| line.line != 0);
        let hottest =
            placed.into_iter().max_by_key(|line| line.counts.warp_instructions).and_then(|line| {
                let file = listings.iter().position(|it| it.path == line.file)? + 1;
                Some(context! { anchor => format!("f{file}-{}", line.line), line => line.line })
            });
        let unplaced = unplaced.first().filter(|_| hottest.is_some()).map(|line| {
            let count = line.counts.warp_instructions;
            format!("{} ({})", number(count), percent(count, kernel.warp_instructions))
        });
        Some(context! {
            title => kernel_label(&kernel.name),
            symbol => kernel.name,
            more_shapes => profile.shapes.len().saturating_sub(MAX_SHAPES),
            shapes => shapes.collect::<Vec<_>>(),
            kinds => kernel.machine.map(tables::kinds),
            functions => tables::functions(kernel, profile, run),
            hottest,
            unplaced,
        })
    });
    let values = context! {
        program,
        caption => tables::caption(run),
        findings => findings.collect::<Vec<_>>(),
        overview => tables::kernels(run),
        traffic => run.traffic.as_ref().map(tables::traffic),
        transfers => run.traffic.as_ref().map(tables::transfers),
        kernels => kernels.collect::<Vec<_>>(),
        figures => tables::FIGURES,
        listings,
    };
    fill(include_str!("../../templates/profile.html"), values)
}
