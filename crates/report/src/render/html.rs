//! A report as one page, which has no script and loads nothing.

use minijinja::{Value, context};
use serde::Serialize;

use super::{overview, tables};
use crate::{Image, Kernel, Report, RuntimeModule, layout::fill, remarks::Remark};

#[derive(Serialize)]
struct Chart {
    title: &'static str,
    bars: Vec<Bar>,
}

#[derive(Serialize)]
struct Bar {
    label: String,
    text: String,
    percent: f64,
}

impl Chart {
    /// Bars that are scaled to the longest.
    fn of(title: &'static str, values: Vec<(String, u64)>) -> Self {
        let longest = values.iter().map(|&(_, value)| value).max().unwrap_or(0).max(1);
        let bar = |(label, value): (String, u64)| Bar {
            label,
            text: value.to_string(),
            percent: 100.0 * value as f64 / longest as f64,
        };
        Self { title, bars: values.into_iter().map(bar).collect() }
    }
}

pub fn html(report: &Report) -> String {
    let images = report.images.iter().map(image_section);
    let sections: Vec<_> = images.chain(report.runtimes.iter().map(runtime_section)).collect();
    let values = context! {
        source => report.source,
        notes => report.notes,
        overview => overview::table(report),
        order => overview::ORDER,
        serial => overview::serial_kernels(report),
        sections,
    };
    fill(include_str!("../../templates/report.html"), values)
}

fn image_section(image: &Image) -> Value {
    let chart = |title, figure: fn(&Kernel) -> Option<u64>| {
        let values =
            image.kernels.iter().filter_map(|kernel| Some((kernel.label(), figure(kernel)?)));
        Chart::of(title, values.collect())
    };
    let occupancies = image.kernels.iter().filter_map(|kernel| {
        let occupancy = kernel.occupancy?;
        let (text, percent) = (tables::occupancy(occupancy), occupancy.percent());
        Some(Bar { label: kernel.label(), text, percent })
    });
    let charts = [
        Chart { title: "Occupancy, and what limits it", bars: occupancies.collect() },
        chart("Registers", |kernel| Some(kernel.resources.registers)),
        chart("Shared memory, bytes", |kernel| Some(kernel.resources.shared_bytes)),
        chart("Instructions", |kernel| Some(kernel.instructions?.total)),
    ];
    let kernels = image.kernels.iter().map(|kernel| {
        context! {
            title => kernel.label(),
            symbol => kernel.symbol,
            state_title => "Left of the runtime",
            state => tables::runtime_state(kernel),
            remarks => remarks(&kernel.remarks),
        }
    });
    let whole = (!image.remarks.is_empty())
        .then(|| context! { title => "The whole image", remarks => remarks(&image.remarks) });
    context! {
        title => image.architecture,
        tables => [tables::code(image)],
        charts,
        details => kernels.chain(whole).collect::<Vec<_>>(),
    }
}

fn remarks(remarks: &[Remark]) -> Vec<Value> {
    let with_heading = |remark| context! { heading => tables::remark_heading(remark), remark };
    remarks.iter().map(with_heading).collect()
}

fn runtime_section(module: &RuntimeModule) -> Value {
    let state: Vec<_> = module.variables.iter().map(ToString::to_string).collect();
    context! {
        title => module.triple,
        tables => [tables::runtime_totals(module)],
        charts => [Chart::of("Largest functions, IR instructions", tables::largest_functions(module))],
        details => [context! { title => "State", state_title => "Variables", state }],
    }
}
