//! Which builds of a program are made.

use libtest_mimic::Failed;
use targets::{Arch, Family};

use crate::{
    build::{Build, Run, Way},
    program::Program,
};

/// Wave64, wave32 and NVPTX.
const ARCHS: [&str; 3] = ["gfx942", "gfx1100", "sm_90"];
/// The others whose machine code can run.
const MORE_ARCHS: [&str; 3] = ["gfx90a", "gfx950", "gfx1201"];
const LEVELS: [&[&str]; 2] = [&["-O0"], &["-O3"]];
/// flang calls its library at one and not at the other, and its debug information has faults.
const FORTRAN_LEVELS: [&[&str]; 2] = [&["-O0", "-g"], &["-O3"]];
const WAYS: [Way; 2] = [Way::Stock, Way::Cc];
const LARGE_SIZE: u32 = 65536;

#[derive(Clone, Copy, PartialEq)]
pub enum Matrix {
    Quick,
    Standard,
    Full,
}

impl Matrix {
    /// `index` is the program's place in the list, by which the programs take turns.
    pub fn builds(self, program: &Program, index: usize) -> Vec<Build> {
        let mut builds = match self {
            Self::Full => every_build(program),
            Self::Quick | Self::Standard => spread(program, index),
        };
        builds.extend(
            program.more_archs.iter().map(|&arch| build(arch.name, Way::Cc, LEVELS[index % 2])),
        );
        if self == Self::Quick {
            builds = vec![builds.swap_remove(index % builds.len())];
        }
        builds
            .into_iter()
            .map(|build| Build { runs: self.runs(program, &build), ..build })
            .collect()
    }

    fn runs(self, program: &Program, build: &Build) -> Vec<Run> {
        let has_machine_code = simulator::runs_machine_code(build.arch);
        let last_seed = match self {
            Self::Full if !build.checks_assumptions && ARCHS.contains(&build.arch.name) => 5,
            Self::Quick => 1 + u32::from(has_machine_code),
            Self::Standard | Self::Full => 2,
        };
        let run = |seed: u32, size: Option<u32>| {
            let is_machine_code = has_machine_code && seed.is_multiple_of(2);
            Run { seed, checks_races: size.is_none(), is_machine_code, size }
        };
        let mut runs = Vec::from_iter((1..=last_seed).map(|seed| run(seed, None)));
        if last_seed == 5 && program.takes_a_size {
            runs.extend(
                (1..=1 + u32::from(has_machine_code)).map(|seed| run(seed, Some(LARGE_SIZE))),
            );
        }
        runs.retain(|run| build.has_ir || run.is_machine_code);
        runs
    }
}

fn build(arch: &str, way: Way, flags: &'static [&'static str]) -> Build {
    let arch = Arch::parse(arch).expect("LLVM 22 knows these");
    Build { arch, way, flags, checks_assumptions: false, has_ir: true, runs: Vec::new() }
}

fn every_build(program: &Program) -> Vec<Build> {
    let mut builds = Vec::new();
    for way in WAYS.into_iter().filter(|&way| program.takes(way)) {
        for arch in ARCHS {
            builds.extend(LEVELS.map(|flags| build(arch, way, flags)));
            builds.push(Build { checks_assumptions: true, ..build(arch, way, &["-O2", "-g"]) });
            // Without LTO an NVPTX image holds no IR for the simulator, and is only linked.
            if way == Way::Stock {
                let levels: [&[&str]; 2] = [&["-O0", "-g"], &["-O3"]];
                builds
                    .extend(levels.map(|flags| Build { has_ir: false, ..build(arch, way, flags) }));
            }
        }
        let all = ARCHS.into_iter().chain(MORE_ARCHS).filter(|it| family(it) == Family::Amdgpu);
        builds.extend(all.map(|arch| build(arch, way, &["-O2"])));
    }
    builds
}

/// The two ways take turns over the GPUs and the levels.
fn spread(program: &Program, index: usize) -> Vec<Build> {
    let mut builds = Vec::new();
    for (place, arch) in ARCHS.into_iter().enumerate() {
        // The rewrites that an idiom is there for come with `cc` and optimization.
        if program.name.starts_with("idioms") {
            builds.push(build(arch, Way::Cc, &["-O3"]));
        } else if program.is_fortran() {
            builds.extend(FORTRAN_LEVELS.map(|flags| build(arch, Way::Cc, flags)));
            let stock = build(arch, Way::Stock, LEVELS[(place + index) % 2]);
            builds.extend(program.takes(Way::Stock).then_some(stock));
        } else {
            // A sweep is slow to link, so a vendor's GPUs share its two builds between them.
            let has_sibling = ARCHS.iter().filter(|it| family(it) == family(arch)).count() > 1;
            let count = if program.is_a_sweep && has_sibling { 1 } else { 2 };
            for turn in place..place + count {
                let shift = if count == 1 { 0 } else { place };
                let (level, way) = ((turn + index) % 2, WAYS[(turn + shift + index / 2) % 2]);
                builds.push(build(
                    arch,
                    if program.takes(way) { way } else { Way::Cc },
                    LEVELS[level],
                ));
            }
        }
    }
    builds
}

fn family(arch: &str) -> Family {
    Arch::parse(arch).expect("LLVM 22 knows these").family
}

pub fn check_the_spread() -> Result<(), Failed> {
    for (index, is_a_sweep) in (0..4).flat_map(|index| [(index, false), (index, true)]) {
        let mut program = Program::default();
        program.is_a_sweep = is_a_sweep;
        let builds = Matrix::Standard.builds(&program, index);
        assert_eq!(builds.len(), if is_a_sweep { 4 } else { 6 });
        for build in builds.iter().filter(|build| build.arch.family == Family::Amdgpu) {
            assert!(build.runs.iter().map(|run| run.is_machine_code).eq([false, true]));
        }
        for family in Family::ALL {
            let own = || builds.iter().filter(|build| build.arch.family == family);
            assert!(WAYS.iter().all(|&way| own().any(|build| build.way == way)));
            assert!(LEVELS.iter().all(|&level| own().any(|build| build.flags == level)));
        }
    }
    Ok(())
}
