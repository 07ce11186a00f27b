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
        let (first, rest) = spread(program, index);
        let mut builds = match self {
            Self::Full => every_build(program),
            Self::Rest => rest,
            Self::Quick | Self::Standard => first,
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

/// Each vendor gets both levels and both ways. AMD's two GPUs share theirs, and swap from one program to the next.
/// The first list has a build for each GPU, or for each vendor if the program is slow to link.
fn spread(program: &Program, index: usize) -> (Vec<Build>, Vec<Build>) {
    let [one, other] = if index.is_multiple_of(2) { [0, 1] } else { [1, 0] }.map(|it| ARCHS[it]);
    let [way, other_way] = if index % 4 < 2 { WAYS } else { [Way::Cc, Way::Stock] };
    let nvidia = ARCHS[2];
    if program.name.starts_with("idioms") {
        // The rewrites that an idiom is there for come with `cc` and optimization.
        return (ARCHS.map(|arch| build(arch, Way::Cc, LEVELS[1])).into(), Vec::new());
    }
    let (levels, [way, other_way]) = if program.is_fortran() {
        (FORTRAN_LEVELS, [Way::Cc; 2])
    } else {
        (LEVELS, [way, other_way].map(|it| if program.takes(it) { it } else { Way::Cc }))
    };
    let [plain, optimized] = levels;
    let mut pairs = [
        [(one, way, plain), (nvidia, way, optimized)],
        [(other, other_way, optimized), (nvidia, other_way, plain)],
    ];
    let is_slow = program.is_a_sweep || program.is_fortran();
    pairs.rotate_left(usize::from(is_slow && index % 8 >= 4));
    let mut first = pairs.concat();
    let mut rest = first.split_off(if is_slow { 2 } else { 3 });
    if !is_slow {
        rest.push((one, way, optimized));
    } else if program.is_fortran() && program.takes(Way::Stock) {
        let stock = [(one, LEVELS[1]), (other, LEVELS[0]), (nvidia, LEVELS[index % 2])];
        rest.extend(stock.map(|(arch, flags)| (arch, Way::Stock, flags)));
    }
    let builds = |wanted: Vec<_>| {
        Vec::from_iter(wanted.into_iter().map(|(arch, way, flags)| build(arch, way, flags)))
    };
    (builds(first), builds(rest))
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
