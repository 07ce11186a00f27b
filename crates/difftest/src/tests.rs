//! The tester by itself, with tools that only pretend. `xtask/tests/cli/difftest.rs` has real ones.

use std::{cell::Cell, io};

use crate::{
    tree::{Clause, DIRECTIVES, Guard, Kind, Leaf, Statement},
    *,
};

const SCHEDULES: &[Schedule] = &[Schedule { seed: 1, checks_races: true, is_machine_code: false }];

fn in_c(seed: u64) -> Kernel {
    Kernel::generate(Language::C, seed)
}

fn kernels(seeds: std::ops::Range<u64>) -> Vec<Kernel> {
    seeds.map(in_c).collect()
}

fn text(kernel: &Kernel) -> String {
    sources("k", std::slice::from_ref(kernel)).into_iter().map(|it| it.text).collect()
}

fn build(link: Link, arch: &str) -> Build {
    Build { link, arch: arch.parse().unwrap(), level: "O2".parse().unwrap() }
}

#[test]
fn a_seed_decides_the_kernel_and_its_batch() {
    for seed in [0, 1, 2, u64::MAX - 1] {
        assert_eq!(text(&in_c(seed)), text(&in_c(seed)));
        assert_ne!(in_c(seed).root, in_c(seed + 1).root);
    }
    let choices = Choices {
        language: Language::C,
        links: vec![Link::Stock, Link::Cc],
        architectures: ["gfx90a", "sm_90"].map(|it| it.parse().unwrap()).into(),
        levels: ["O0", "O3g"].map(|it| it.parse().unwrap()).into(),
        batch_size: None,
        schedules: 2,
    };
    let batches = || Vec::from_iter(Batch::all(5..400, &choices));
    assert_eq!(batches(), batches());
    assert!(batches().into_iter().flat_map(|it| it.seeds).eq(5..400));
    let executors = |arch| {
        let schedules = batches()[0].schedules_for(build(Link::Cc, arch));
        Vec::from_iter(schedules.iter().map(|it| it.is_machine_code))
    };
    assert_eq!(executors("gfx90a"), [false, false, true]);
    assert_eq!(executors("sm_90"), [false, false]);
}

#[test]
fn a_fortran_local_that_is_made_outside_a_region_and_in_it_is_private_in_both() {
    let text = text(&Kernel::generate(Language::Fortran, 21_005_927));
    let lists = text.split(" private(").skip(1).filter_map(|rest| rest.split(')').next());
    assert_eq!(lists.filter(|list| list.split(", ").any(|name| name == "v3")).count(), 2, "{text}");
}

#[test]
fn every_building_block_is_generated_and_every_listed_feature() {
    let kernels = kernels(0..1500);
    let statements = Vec::from_iter(kernels.iter().flat_map(|it| it.root.all()));
    for (_, leaves) in DIRECTIVES {
        let is_it = |it: &&Statement| it.construct().is_some_and(|it| it.leaves == *leaves);
        assert!(statements.iter().any(is_it), "{leaves:?}");
    }
    let all = String::from_iter(kernels.iter().map(text));
    let words = "copyprivate( lastprivate( firstprivate( in_reduction( collapse(3) dist_schedule( \
        omp_set_lock omp_set_nest_lock omp_test_lock critical(name compare acq_rel acquire \
        _Float16 _Complex merge bind(teams) LEVEL_MINUS ordered nowait _part";
    words.split(' ').for_each(|word| assert!(all.contains(word), "{word}"));
    let build =
        |level: &str| Build { level: level.parse().unwrap(), ..build(Link::Stock, "gfx90a") };
    for feature in CC_ONLY {
        let has = |it: &Kernel| it.has(feature, build("O0")) || it.has(feature, build("O2g"));
        assert!(kernels.iter().any(has), "{}", feature.name);
        assert!(
            include_str!("../../../docs/difftest.md").contains(&format!("| `{}` |", feature.name))
        );
    }
}

/// The first kernel that `change` applies to, after it has.
fn changed(change: impl Fn(&mut Kernel) -> bool) -> Kernel {
    (0..).map(in_c).find_map(|mut it| change(&mut it).then_some(it)).unwrap()
}

#[test]
fn a_race_or_a_repeated_effect_is_not_valid() {
    let updates_first =
        |kernel: &Kernel| kernel.root.body.iter().any(|it| it.kind == Kind::Update(0));
    let is_league = |kernel: &Kernel| kernel.root.construct().unwrap().has(Leaf::Teams);
    let without_reduction = changed(|kernel| {
        let applies =
            updates_first(kernel) && is_league(kernel) && kernel.variables[0].guard.is_none();
        let Kind::Construct(root) = &mut kernel.root.kind else { return false };
        root.clauses.retain(|it| *it != Clause::Reduction(0));
        applies
    });
    let critical_across_teams = changed(|kernel| {
        let is_reduced = kernel.root.construct().unwrap().has_clause(Clause::Reduction(0));
        kernel.variables[0].guard = Some(Guard::Critical);
        updates_first(kernel) && is_league(kernel) && !is_reduced
    });
    let in_every_thread = changed(|kernel| {
        kernel.root.body =
            vec![Statement { id: 99, kind: Kind::Store, body: vec![], then: vec![] }];
        kernel.root.construct().unwrap().leaves == [Leaf::Target, Leaf::Parallel]
    });
    for kernel in [without_reduction, critical_across_teams, in_every_thread] {
        assert!(!kernel.is_valid(), "{kernel:?}");
    }
}

#[test]
fn a_lock_is_kept_from_stock_clang_on_amdgpu_alone() {
    let only_locks = |it: &mut Kernel| {
        !it.suits(build(Link::Stock, "gfx90a"))
            && text(it).contains("omp_set_lock")
            && it.suits(build(Link::Stock, "sm_90"))
    };
    assert!(changed(only_locks).suits(build(Link::Cc, "gfx90a")));
}

/// Judges each kernel of a program from its text and the whole program's.
struct Pretend<F> {
    judge: F,
    builds: Cell<usize>,
}

impl<F: Fn(&str, &str) -> Option<Outcome>> Tools for Pretend<F> {
    type Program = Vec<Option<Outcome>>;

    fn build(&self, sources: &[Source], _: Build) -> io::Result<(Self::Program, Output)> {
        self.builds.set(self.builds.get() + 1);
        let all = &sources[0].text;
        let outcomes =
            Vec::from_iter(all.split("// Seed ").skip(1).map(|it| (self.judge)(it, all)));
        let stop = Some(Outcome::BuildCrash).filter(|it| outcomes.contains(&Some(*it)));
        Ok((outcomes, Output { stop, stdout: String::new(), stderr: String::new() }))
    }

    fn run(&self, program: &Self::Program, _: Schedule, first: usize) -> io::Result<Output> {
        let mut output = Output { stop: None, stdout: String::new(), stderr: String::new() };
        for (index, outcome) in program.iter().enumerate().skip(first) {
            match outcome {
                None => output.stdout += &format!("kernel {index}: PASS\n"),
                Some(Outcome::Mismatch) => {
                    output.stdout += &format!("v0 gives 1\nkernel {index}: FAIL\n")
                }
                stop => return Ok(Output { stop: *stop, ..output }),
            }
        }
        Ok(output)
    }
}

fn findings(tools: &impl Tools, kernels: &[Kernel]) -> Vec<Finding> {
    Trial { tools, build: build(Link::Cc, "sm_90"), schedules: SCHEDULES }
        .findings(kernels)
        .unwrap()
}

#[test]
fn one_failure_hides_no_other() {
    use Outcome::*;
    let planted = [(0, Race), (2, Mismatch), (3, BuildCrash), (4, Hang), (5, Trap), (7, Crash)];
    let judge = |kernel: &str, _: &str| {
        planted.iter().find(|(seed, _)| kernel.starts_with(&format!("{seed}\n"))).map(|it| it.1)
    };
    let found = findings(&Pretend { judge, builds: 0.into() }, &kernels(0..8));
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| (it.kernel().seed, it.failure.outcome))),
        planted
    );
}

#[test]
fn a_shrink_keeps_the_cause_and_little_else() {
    for outcome in [Outcome::Race, Outcome::BuildCrash] {
        let judge = |kernel: &str, _: &str| kernel.contains("copyprivate").then_some(outcome);
        let tools = Pretend { judge, builds: 0.into() };
        let found = findings(&tools, &kernels(0..200))
            .into_iter()
            .max_by_key(|it| it.kernel().size())
            .unwrap();
        let size = found.kernel().size();
        let shrunk = shrink(found, &tools, 100).unwrap();
        let text = text(shrunk.kernel());
        assert!(shrunk.kernels.len() == 1 && text.contains("copyprivate"), "{text}");
        assert!(shrunk.kernel().size() <= 4 && size > 8, "from {size} statements: {text}");
    }
}

#[test]
fn a_shrink_keeps_a_neighbour_that_the_failure_needs_and_ends_on_time() {
    let judge = |kernel: &str, all: &str| {
        (kernel.contains("omp barrier")
            && all.matches("omp barrier").count() > kernel.matches("omp barrier").count())
        .then_some(Outcome::Trap)
    };
    let tools = Pretend { judge, builds: 0.into() };
    let found = findings(&tools, &kernels(0..40)).remove(0);
    assert_eq!(shrink(found.clone(), &tools, 100).unwrap().kernels.len(), 2);
    tools.builds.set(0);
    assert_eq!(shrink(found, &tools, 3).unwrap().failure.outcome, Outcome::Trap);
    assert_eq!(tools.builds.get(), 3);
}
