//! Reduces a finding to a small program that fails in the same way.

use std::{cell::Cell, io, slice};

use crate::{Failure, Finding, Kernel, Schedule, Tools, Trial, edit::Edit};

/// A failure that depends on timing comes and goes as the code changes, so it gets several runs.
const SCHEDULES: u64 = 4;
/// Most of a small build is starting the compiler, so this many candidates share one.
const CANDIDATES_IN_A_PROGRAM: usize = 24;

struct Shrinker<'a, T> {
    trial: Trial<'a, T>,
    best: Finding,
    builds_left: Cell<usize>,
}

/// The smallest finding with the same build and outcome that `most_builds` builds come upon.
pub fn shrink(finding: Finding, tools: &impl Tools, most_builds: usize) -> io::Result<Finding> {
    let schedules = finding.failure.schedule.iter().flat_map(|first| {
        (0..SCHEDULES).map(|index| Schedule { seed: first.seed + index, ..*first })
    });
    let trial = Trial { tools, build: finding.build, schedules: &Vec::from_iter(schedules) };
    let mut shrinker = Shrinker { trial, best: finding, builds_left: most_builds.into() };
    shrinker.drop_neighbours()?;
    if shrinker.best.failure.schedule.is_some() && shrinker.best.kernels.len() == 1 {
        while shrinker.edit_side_by_side()? {}
    }
    while shrinker.edit_one_by_one()? {}
    shrinker.drop_neighbours()?;
    Ok(shrinker.best)
}

impl<T: Tools> Shrinker<'_, T> {
    /// For each kernel of one program, its failure if that is like the finding's.
    fn like_failures(&self, kernels: &[Kernel]) -> io::Result<Vec<Option<Failure>>> {
        let mut failures = vec![None; kernels.len()];
        if let Some(left) = self.builds_left.get().checked_sub(1) {
            self.builds_left.set(left);
            failures =
                self.trial.failures(kernels)?.unwrap_or_else(|it| vec![Some(it); kernels.len()]);
        }
        let is_like = |it: &Failure| it.outcome == self.best.failure.outcome;
        Ok(failures.into_iter().map(|it| it.filter(is_like)).collect())
    }

    /// Makes this program the best one if it fails.
    fn adopt(&mut self, kernels: Vec<Kernel>, culprit: usize) -> io::Result<bool> {
        let Some(failure) = self.like_failures(&kernels)?.swap_remove(culprit) else {
            return Ok(false);
        };
        self.best = Finding { kernels, culprit, failure, build: self.best.build };
        Ok(true)
    }

    /// Kernels in one image change each other's optimization, so a failure may need some to stay.
    fn drop_neighbours(&mut self) -> io::Result<()> {
        let mut run = self.best.kernels.len();
        while run > 0 && self.best.kernels.len() > 1 {
            let mut start = 0;
            while start < self.best.kernels.len() {
                let Finding { kernels, culprit, .. } = &self.best;
                let stays =
                    |index: &usize| index == culprit || !(start..start + run).contains(index);
                let kept = Vec::from_iter((0..kernels.len()).filter(stays));
                let culprit = kept.iter().filter(|index| *index < culprit).count();
                let fewer = Vec::from_iter(kept.iter().map(|index| kernels[*index].clone()));
                if fewer.len() == kernels.len() || !self.adopt(fewer, culprit)? {
                    start += run;
                }
            }
            run /= 2;
        }
        Ok(())
    }

    /// An edit must not turn the finding into a known fault of stock clang.
    fn edited(&self, kernel: &Kernel, edit: Edit) -> Option<Kernel> {
        kernel.edited(edit).filter(|it| it.suits(self.best.build))
    }

    /// Which of these fail as the finding does when they share programs.
    fn which_fail(&self, candidates: &[Kernel]) -> io::Result<Vec<bool>> {
        let mut fails = Vec::new();
        for kernels in candidates.chunks(CANDIDATES_IN_A_PROGRAM) {
            fails.extend(self.like_failures(kernels)?.iter().map(Option::is_some));
        }
        Ok(fails)
    }

    /// Tries each edit by itself, and then ever more of the good ones together, in a few builds.
    fn edit_side_by_side(&mut self) -> io::Result<bool> {
        let kernel = self.best.kernel();
        let (edits, singly): (Vec<_>, Vec<_>) = kernel
            .edits()
            .into_iter()
            .filter_map(|edit| Some((edit, self.edited(kernel, edit)?)))
            .unzip();
        let mut jointly = Vec::new();
        for (edit, _) in
            edits.into_iter().zip(self.which_fail(&singly)?).filter(|(_, fails)| *fails)
        {
            jointly.extend(self.edited(jointly.last().unwrap_or(kernel), edit));
        }
        match self.which_fail(&jointly)?.iter().rposition(|fails| *fails) {
            Some(last) => self.adopt(slice::from_ref(&jointly[last]).into(), 0),
            None => Ok(false),
        }
    }

    /// Tries each edit of each kernel in a build of its own.
    fn edit_one_by_one(&mut self) -> io::Result<bool> {
        let mut has_changed = false;
        for index in 0..self.best.kernels.len() {
            for edit in self.best.kernels[index].edits() {
                if let Some(kernel) = self.edited(&self.best.kernels[index], edit) {
                    let mut kernels = self.best.kernels.clone();
                    kernels[index] = kernel;
                    has_changed |= self.adopt(kernels, self.best.culprit)?;
                }
            }
        }
        Ok(has_changed)
    }
}
