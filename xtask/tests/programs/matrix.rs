//! Which builds of a program are made.

use libtest_mimic::Failed;
use targets::{Arch, Family};

use crate::{
    build::{Build, Run, Way},
    program::Program,
};

/// Wave64, wave32 and NVPTX.
const ARCHS: [&str; 3] = ["gfx90a", "gfx1100", "sm_90"];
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
        let mut builds = Vec::new();
        for (place, name) in ARCHS.into_iter().enumerate() {
            let arch = Arch::parse(name).expect("LLVM 22 knows these");
            let mut add = |way, flags, checks_assumptions, runs| {
                builds.push(Build { arch, way, flags, checks_assumptions, runs });
            };
            if self == Self::Full {
                for way in WAYS.into_iter().filter(|&way| program.takes(way)) {
                    LEVELS.iter().for_each(|flags| add(way, flags, false, self.runs(program)));
                    add(way, &["-O2", "-g"], true, Self::Quick.runs(program));
                }
                // Without LTO an NVPTX image holds no IR for the simulator.
                if program.takes(Way::Stock) {
                    add(Way::Stock, &["-O0", "-g"], false, Vec::new());
                    add(Way::Stock, &["-O3"], false, Vec::new());
                }
                continue;
            }
            if program.is_fortran() {
                FORTRAN_LEVELS
                    .iter()
                    .for_each(|flags| add(Way::Cc, flags, false, self.runs(program)));
                if program.takes(Way::Stock) {
                    add(Way::Stock, LEVELS[(place + index) % 2], false, self.runs(program));
                }
                continue;
            }
            // A sweep is slow to link, so a vendor's GPUs share its two builds between them.
            let has_sibling = ARCHS.iter().filter(|it| family(it) == arch.family).count() > 1;
            let count = if program.is_a_sweep && has_sibling { 1 } else { 2 };
            for turn in place..place + count {
                let shift = if count == 1 { 0 } else { place };
                let (level, way) = ((turn + index) % 2, WAYS[(turn + shift + index / 2) % 2]);
                let way = if program.takes(way) { way } else { Way::Cc };
                add(way, LEVELS[level], false, self.runs(program));
            }
        }
        for &arch in &program.more_archs {
            let (flags, runs) = (LEVELS[index % 2], self.runs(program));
            builds.push(Build { arch, way: Way::Cc, flags, checks_assumptions: false, runs });
        }
        if self == Self::Quick { vec![builds.swap_remove(index % builds.len())] } else { builds }
    }

    fn runs(self, program: &Program) -> Vec<Run> {
        let last_seed = match self {
            Self::Quick => 1,
            Self::Standard => 2,
            Self::Full => 5,
        };
        let seeded = (1..=last_seed).map(|seed| Run { seed, checks_races: true, size: None });
        let large = Run { seed: 1, checks_races: false, size: Some(LARGE_SIZE) };
        seeded.chain((self == Self::Full && program.takes_a_size).then_some(large)).collect()
    }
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
        for family in Family::ALL {
            let own = || builds.iter().filter(|build| build.arch.family == family);
            assert!(WAYS.iter().all(|&way| own().any(|build| build.way == way)));
            assert!(LEVELS.iter().all(|&level| own().any(|build| build.flags == level)));
        }
    }
    Ok(())
}
