//! A whole run: tests a range of seeds, keeps each finding as files, and shrinks some.

use std::{
    collections::BTreeMap,
    io,
    ops::Range,
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use rayon::prelude::*;
use serde::Serialize;

use crate::{
    Batch, Build, Choices, Feature, Finding, Kernel, Simulated, Trial, batch, shrink, sources,
};

/// Most shrinks need a fifth of this; one that must keep neighbours can need all.
const BUILDS_FOR_A_SHRINK: usize = 100;
const LINES_OF_A_MESSAGE: usize = 24;

pub struct Campaign<'a> {
    pub tools: &'a Simulated<'a>,
    pub choices: &'a Choices,
    /// Kernels with these are kept from `cc` too.
    pub without: &'a [&'a Feature],
    pub most_shrinks: usize,
    /// The programs to work on at once, or 0 for one on each core.
    pub jobs: usize,
    /// Where the findings go.
    pub folder: &'a Path,
    pub report: &'a (dyn Fn(Progress) + Sync),
}

pub enum Progress<'a> {
    Tested { batch: &'a Batch, kernels_so_far: u64 },
    Kept(Kept),
}

/// A finding that has been written.
#[derive(Serialize)]
pub struct Kept {
    pub seed: u64,
    pub build: String,
    pub outcome: String,
    pub headline: String,
    pub is_shrunk: bool,
    pub file: PathBuf,
    pub command: String,
}

#[derive(Default, Serialize)]
pub struct Summary {
    pub is_clean: bool,
    pub links: BTreeMap<String, Totals>,
    /// The CPU time of the builds that succeeded, without the shrinks'.
    #[serde(skip)]
    pub build_time: Duration,
}

#[derive(Default, Serialize)]
pub struct Totals {
    pub passed: usize,
    /// By outcome.
    pub failed: BTreeMap<String, usize>,
    pub left_out: usize,
}

impl Campaign<'_> {
    pub fn run(&self, seeds: Range<u64>) -> io::Result<Summary> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs)
            .build()
            .map_err(io::Error::other)?;
        let state = Mutex::new((Summary::default(), Vec::new(), 0));
        let lock = || state.lock().expect("counting does not panic");
        let test = |batch: Batch| {
            for &build in &batch.builds {
                let (tested, left_out, findings) = self.test(&batch, build)?;
                let (summary, faults, _) = &mut *lock();
                let totals = summary.links.entry(build.link.to_string()).or_default();
                totals.passed += tested.saturating_sub(findings.len());
                totals.left_out += left_out;
                for finding in &findings {
                    *totals.failed.entry(finding.failure.outcome.to_string()).or_default() += 1;
                }
                faults.extend(findings.into_iter().filter(Finding::is_a_fault));
            }
            let (_, _, done) = &mut *lock();
            *done += batch.seeds.end - batch.seeds.start;
            (self.report)(Progress::Tested { batch: &batch, kernels_so_far: *done });
            io::Result::Ok(())
        };
        pool.install(|| Batch::all(seeds, self.choices).par_bridge().try_for_each(test))?;

        let (summary, faults, _) = std::mem::take(&mut *lock());
        let summary =
            Summary { is_clean: faults.is_empty(), build_time: self.tools.build_time(), ..summary };
        let shrink = |finding| self.keep(&shrink(finding, self.tools, BUILDS_FOR_A_SHRINK)?, true);
        pool.install(|| {
            most_telling(faults).take(self.most_shrinks).par_bridge().try_for_each(shrink)
        })?;
        Ok(summary)
    }

    /// The numbers of kernels that were tested and left out, and the findings. Those are written at
    /// once, in case the run is cut short.
    fn test(&self, batch: &Batch, build: Build) -> io::Result<(usize, usize, Vec<Finding>)> {
        let is_wanted = |it: &Kernel| {
            it.suits(build) && !self.without.iter().any(|feature| it.has(feature, build))
        };
        let (kernels, left_out): (Vec<_>, Vec<_>) =
            batch.kernels(self.choices.language).into_iter().partition(is_wanted);
        let (tested, mut findings) = (kernels.len(), Vec::new());
        for program in batch::programs(kernels) {
            findings.extend(
                Trial { tools: self.tools, build, schedules: &batch.schedules_for(build) }
                    .findings(&program)?,
            );
        }
        findings.iter().try_for_each(|finding| self.keep(finding, false))?;
        Ok((tested, left_out.len(), findings))
    }

    fn keep(&self, finding: &Finding, is_shrunk: bool) -> io::Result<()> {
        let Finding { build, failure, culprit, kernels } = finding;
        let (seed, outcome) = (finding.kernel().seed, failure.outcome.to_string());
        let mut sources =
            sources(&format!("{seed}-{build}{}", if is_shrunk { "-shrunk" } else { "" }), kernels);
        let command = self.tools.reproduction(finding, &sources);
        let head = format!(
            "A {outcome} in kernel{culprit}, from seed {seed}. In this folder:\n  {command}\n\n"
        );
        let lines =
            head.lines().chain(failure.message.lines().take(LINES_OF_A_MESSAGE)).chain([""]);
        let mark = self.choices.language.comment();
        // A backslash at the end of a comment would take in the next line.
        let comment =
            |line: &str| format!("{mark} {line}").trim_end_matches([' ', '\\']).to_owned() + "\n";
        sources[0].text.insert_str(0, &String::from_iter(lines.map(comment)));
        fs_err::create_dir_all(self.folder)?;
        for source in &sources {
            driver::write_whole(&self.folder.join(&source.name), &source.text)
                .map_err(io::Error::other)?;
        }
        let (build, headline, file) =
            (build.to_string(), failure.headline().into(), self.folder.join(&sources[0].name));
        (self.report)(Progress::Kept(Kept {
            seed,
            build,
            outcome,
            headline,
            is_shrunk,
            file,
            command,
        }));
        Ok(())
    }
}

/// The smallest of each set of findings that look alike, then the second smallest, and so on.
fn most_telling(mut findings: Vec<Finding>) -> impl Iterator<Item = Finding> {
    findings.retain(|it| !it.failure.is_a_slow_build());
    findings.sort_by_cached_key(|it| (it.kernel().size(), it.kernel().seed, it.build.to_string()));
    let mut seen = BTreeMap::new();
    let mut rank = |it: &Finding| {
        let words = it.failure.headline().replace(|letter: char| !letter.is_alphabetic(), "");
        *seen.entry((it.failure.outcome, words)).and_modify(|earlier| *earlier += 1).or_insert(0)
    };
    let mut ranked = Vec::from_iter(findings.into_iter().map(|it| (rank(&it), it)));
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, finding)| finding)
}
