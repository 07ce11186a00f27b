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
    /// The builds of [`spread`] that `Standard` has no time for.
    Rest,
    Full,
}

impl Matrix {
    /// `index` is the program's place in the list, by which the programs take turns.
    pub fn builds(self, program: &Program, index: usize) -> Vec<Build> {
        let mut builds = match self {
            Self::Full => every_build(program),
            Self::Rest => spread(program, index).rest,
            Self::Quick | Self::Standard => spread(program, index).first,
        };
        let more_archs = program.more_archs.iter().filter(|_| self != Self::Rest);
        builds.extend(more_archs.map(|&arch| build(arch.name, Way::Cc, LEVELS[index % 2])));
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
            Self::Standard | Self::Rest | Self::Full => 2,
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
            if program.is_fortran() && way == Way::Cc {
                builds.push(build(arch, way, FORTRAN_LEVELS[0]));
            }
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

/// A program's builds: those of the test command, and those that are left to CI.
struct Spread {
    first: Vec<Build>,
    rest: Vec<Build>,
}

fn spread(program: &Program, index: usize) -> Spread {
    let ways = if index % 4 < 2 { WAYS } else { [Way::Cc, Way::Stock] };
    let ways = ways.map(|way| if program.takes(way) { way } else { Way::Cc });
    if program.name.starts_with("idioms") {
        // The rewrites that an idiom is there for come with `cc` and optimization.
        Spread { first: ARCHS.map(|arch| build(arch, Way::Cc, LEVELS[1])).into(), rest: Vec::new() }
    } else if program.is_fortran() {
        spread_fortran(program, index)
    } else if program.is_a_sweep {
        spread_slow(index, ways, LEVELS)
    } else {
        spread_quick(index, ways)
    }
}

/// AMD's two GPUs swap from one program to the next.
fn gpus(index: usize) -> [&'static str; 3] {
    [ARCHS[index % 2], ARCHS[1 - index % 2], ARCHS[2]]
}

/// Each vendor gets both levels and both ways. The first builds are one for each GPU.
fn spread_quick(index: usize, [way, other_way]: [Way; 2]) -> Spread {
    let ([one, other, nvidia], [plain, optimized]) = (gpus(index), LEVELS);
    Spread {
        first: vec![
            build(one, way, plain),
            build(nvidia, way, optimized),
            build(other, other_way, optimized),
        ],
        rest: vec![build(nvidia, other_way, plain), build(one, way, optimized)],
    }
}

/// The same for a program that is slow to link, whose first builds are one for each vendor.
fn spread_slow(
    index: usize,
    [way, other_way]: [Way; 2],
    [plain, optimized]: [&'static [&'static str]; 2],
) -> Spread {
    let [one, other, nvidia] = gpus(index);
    let pair = vec![build(one, way, plain), build(nvidia, way, optimized)];
    let other_pair = vec![build(other, other_way, optimized), build(nvidia, other_way, plain)];
    let (first, rest) = if index % 8 < 4 { (pair, other_pair) } else { (other_pair, pair) };
    Spread { first, rest }
}

fn spread_fortran(program: &Program, index: usize) -> Spread {
    let mut spread = spread_slow(index, [Way::Cc; 2], FORTRAN_LEVELS);
    if program.takes(Way::Stock) {
        let levels = [LEVELS[1], LEVELS[0], LEVELS[index % 2]];
        let stock = gpus(index).into_iter().zip(levels);
        spread.rest.extend(stock.map(|(arch, flags)| build(arch, Way::Stock, flags)));
    }
    spread
}

fn family(arch: &str) -> Family {
    Arch::parse(arch).expect("LLVM 22 knows these").family
}

pub fn check_the_spread() -> Result<(), Failed> {
    for (index, is_a_sweep) in (0..8).flat_map(|index| [(index, false), (index, true)]) {
        let mut program = Program::default();
        program.is_a_sweep = is_a_sweep;
        let mut builds = Matrix::Standard.builds(&program, index);
        assert!(Family::ALL.iter().all(|&it| builds.iter().any(|build| build.arch.family == it)));
        assert!(LEVELS.iter().all(|&level| builds.iter().any(|build| build.flags == level)));
        builds.extend(Matrix::Rest.builds(&program, index));
        assert_eq!(builds.len(), if is_a_sweep { 4 } else { 5 });
        assert!(ARCHS.iter().all(|&arch| builds.iter().any(|build| build.arch.name == arch)));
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
