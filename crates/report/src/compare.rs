//! The differences between two documents of one kind.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{
    Document, Footprint, Kernel, Mode, Report, Timings,
    bench::{Counts, Results},
    names::demangle,
    profile, stored,
    threshold::{self, Threshold},
};

#[derive(Debug, Default, Serialize)]
pub struct Comparison {
    /// How many kernels, modules, stages or passes both sides have.
    pub compared: usize,
    pub changes: Vec<Change>,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub subject: String,
    pub figure: &'static str,
    pub before: f64,
    pub after: f64,
    pub over_threshold: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error("the first is {0} and the second is {1}; give two of one kind")]
    Kinds(&'static str, &'static str),
    #[error("they have no kernel, target or stage in common; were they built for the same GPU?")]
    NothingInCommon,
    #[error("nothing has the figure `{0}` on both sides, so its threshold could never fail")]
    FigureAbsent(&'static str),
    #[error(
        "{0} has `{1}` on one side only, so its threshold cannot be checked; `report` says why"
    )]
    FigureOneSided(String, &'static str),
}

/// A kernel, module, stage or pass with its figures.
struct Subject {
    /// Subjects of one group are paired in order, so that a kernel may move to another line.
    group: String,
    name: String,
    figures: Vec<(&'static str, f64)>,
}

pub fn compare(
    before: &Document,
    after: &Document,
    thresholds: &[Threshold],
) -> Result<Comparison, CompareError> {
    if before.kind() != after.kind() {
        return Err(CompareError::Kinds(before.kind(), after.kind()));
    }
    let mut groups = BTreeMap::<String, [Vec<Subject>; 2]>::new();
    for (side, document) in [before, after].into_iter().enumerate() {
        for subject in subjects(document) {
            groups.entry(subject.group.clone()).or_default()[side].push(subject);
        }
    }
    let mut comparison = Comparison::default();
    let mut unseen: Vec<_> = thresholds.iter().filter_map(|threshold| threshold.figure).collect();
    for [old, mut new] in groups.into_values() {
        let in_order = old.len() == new.len();
        for old in old {
            let Some(index) = new.iter().position(|new| in_order || new.name == old.name) else {
                comparison.removed.push(old.name);
                continue;
            };
            let new = new.remove(index);
            unseen.retain(|figure| old.figure(figure).and(new.figure(figure)).is_none());
            comparison.add_pair(&old, &new, thresholds)?;
        }
        comparison.added.extend(new.into_iter().map(|subject| subject.name));
    }
    match (comparison.compared, unseen.first()) {
        (0, _) => Err(CompareError::NothingInCommon),
        (_, Some(figure)) => Err(CompareError::FigureAbsent(figure)),
        _ => Ok(comparison),
    }
}

impl Comparison {
    pub fn failures(&self) -> usize {
        self.changes.iter().filter(|change| change.over_threshold).count()
    }

    pub fn to_json(&self) -> String {
        stored::to_json(stored::COMPARISON, self)
    }

    fn add_pair(
        &mut self,
        old: &Subject,
        new: &Subject,
        thresholds: &[Threshold],
    ) -> Result<(), CompareError> {
        self.compared += 1;
        for &(figure, before) in &old.figures {
            let exceeded = |after| threshold::exceeded(thresholds, figure, before, after);
            match new.figure(figure) {
                Some(after) if after != before => {
                    let (subject, over_threshold) = (new.name.clone(), exceeded(after));
                    self.changes.push(Change { subject, figure, before, after, over_threshold });
                }
                // A missing disassembler must not turn a gate off. A failed run has its own figure.
                None if exceeded(f64::MAX) && new.figure("failures") != Some(1.0) => {
                    return Err(CompareError::FigureOneSided(new.name.clone(), figure));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Subject {
    fn new(name: String, figures: impl IntoIterator<Item = (&'static str, Option<u64>)>) -> Self {
        let known = figures.into_iter().filter_map(|(figure, value)| Some((figure, value? as f64)));
        Self { group: name.clone(), name, figures: known.collect() }
    }

    fn with(mut self, figure: &'static str, value: Option<f64>) -> Self {
        self.figures.extend(value.map(|value| (figure, value)));
        self
    }

    fn figure(&self, name: &str) -> Option<f64> {
        self.figures.iter().find(|(figure, _)| *figure == name).map(|&(_, value)| value)
    }
}

fn subjects(document: &Document) -> Vec<Subject> {
    match document {
        Document::Report(report) => report_subjects(report),
        Document::Timings(timings) => timing_subjects(timings),
        Document::Bench(results) => bench_subjects(results),
        Document::Statistics(run) => (profile::figures::of(run).into_iter())
            .map(|it| Subject { group: it.group, name: it.name, figures: it.values })
            .collect(),
    }
}

fn report_subjects(report: &Report) -> Vec<Subject> {
    let kernels = report.images.iter().flat_map(|image| {
        image.kernels.iter().map(|kernel| kernel_subject(&image.architecture, kernel))
    });
    let modules = report.runtimes.iter().map(|module| {
        Subject::new(module.triple.clone(), module.totals().map(|(name, n)| (name, Some(n))))
    });
    kernels.chain(modules).collect()
}

fn kernel_subject(architecture: &str, kernel: &Kernel) -> Subject {
    let (needs, counts) = (kernel.resources, kernel.instructions);
    let footprint = Footprint {
        registers: needs.registers,
        shared_bytes: needs.shared_bytes,
        stack_bytes: needs.stack_bytes,
        instructions: counts.map(|counts| counts.total),
    };
    let figures = footprint.figures().into_iter().chain([
        ("generic_mode", Some((kernel.mode == Mode::Generic).into())),
        ("serial", Some(kernel.serial.is_some().into())),
        ("hardware_barriers", needs.barriers),
        ("scalar_registers", needs.scalar_registers),
        ("spills", needs.spills),
        ("dynamic_stack", Some(needs.dynamic_stack.into())),
        ("code_bytes", Some(kernel.code_bytes)),
        ("packed", counts.map(|counts| counts.packed)),
        ("vector", counts.map(|counts| counts.vector)),
    ]);
    // The first release stored flang's names as they are in the image.
    let group = format!("{architecture} {}", demangle(&kernel.function));
    let name = kernel.line.map_or(group.clone(), |line| format!("{group}:{line}"));
    let subject = Subject::new(name, figures)
        .with("occupancy", kernel.occupancy.map(|occupancy| occupancy.percent()));
    Subject { group, ..subject }
}

fn timing_subjects(timings: &Timings) -> Vec<Subject> {
    let mut subjects = Vec::new();
    for stage in &timings.stages {
        let name = format!("{} {}", stage.target, stage.stage);
        subjects.extend(stage.passes.iter().map(|pass| {
            Subject::new(format!("{name} {}", pass.name), [])
                .with("pass_seconds", Some(pass.seconds))
        }));
        subjects.push(Subject::new(name, []).with("seconds", Some(stage.seconds)));
    }
    subjects
}

fn bench_subjects(results: &Results) -> Vec<Subject> {
    let executed = |counts: Counts| counts.figures().map(|(name, count)| (name, Some(count)));
    // A subject of its own, so that a file without these counts is still comparable.
    let of_machine = |name: &str, (size, counts): (Option<u32>, Option<Counts>)| {
        let run = counts?.machine?;
        let figures = [("warp_instructions", run.instructions), ("spills", run.kinds.spills)];
        let name = format!("{name} as machine code at size {}", size?);
        Some(Subject::new(name, figures.map(|(figure, count)| (figure, Some(count)))))
    };
    let mut subjects = Vec::new();
    for row in &results.rows {
        let name = format!("{} {} {}", row.kernel, row.architecture, row.variant);
        if let Some((size, counts)) = results.large_size.zip(row.simulated_large) {
            subjects.push(Subject::new(format!("{name} at size {size}"), executed(counts)));
        }
        let runs = [(Some(results.size), row.simulated), (results.large_size, row.simulated_large)];
        subjects.extend(runs.into_iter().filter_map(|run| of_machine(&name, run)));
        if let Some(run) = row.gpu {
            let subject = Subject::new(format!("{name} on the GPU at size {}", run.size), []);
            subjects.push(subject.with("microseconds", Some(run.microseconds)));
        }
        let footprint = row.footprint.into_iter().flat_map(|footprint| footprint.figures());
        let figures = footprint
            .chain(row.simulated.into_iter().flat_map(executed))
            .chain([("failures", Some(row.failure.is_some().into()))]);
        subjects.push(Subject::new(name, figures).with("link_seconds", row.link_seconds));
    }
    subjects
}
