//! Which builds of a program are made, and how each is run.

use std::fmt;

use targets::Arch;

use crate::program::Program;

/// Wave64, wave32 and NVPTX.
const ARCHS: [&str; 3] = ["gfx90a", "gfx1100", "sm_90"];
const LARGE_SIZE: u32 = 65536;

#[derive(Clone, Copy, PartialEq)]
pub enum Matrix {
    Quick,
    Standard,
    Full,
}

pub struct Build {
    pub arch: Arch,
    pub flags: &'static [&'static str],
    /// Whether it links the `--debug` runtime.
    pub checks_assumptions: bool,
    /// Empty if it is only linked, which is then done without `-foffload-lto`.
    pub runs: Vec<Run>,
}

#[derive(Debug)]
pub struct Run {
    pub seed: u32,
    pub checks_races: bool,
    pub size: Option<u32>,
}

impl Matrix {
    /// `index` is the program's place in the list, which spreads the quick builds over all kinds.
    pub fn builds(self, program: &Program, index: usize) -> Vec<Build> {
        let last_seed = match self {
            Self::Quick => 1,
            Self::Standard => 2,
            Self::Full => 5,
        };
        let seeded = |last| (1..=last).map(|seed| Run { seed, checks_races: true, size: None });
        let mut builds = Vec::new();
        for (place, name) in ARCHS.into_iter().enumerate() {
            let mut add = |flags, checks_assumptions, runs| {
                let arch = Arch::parse(name).expect("LLVM 22 knows these");
                builds.push(Build { arch, flags, checks_assumptions, runs });
            };
            for (level, flags) in [&["-O0"][..], &["-O3"]].into_iter().enumerate() {
                // These are slow to link, so each GPU gets one level, and the programs alternate.
                let takes_turns = self == Self::Standard && program.is_a_sweep;
                if takes_turns && (index + place + level) % 2 == 1 {
                    continue;
                }
                let large = Run { seed: 1, checks_races: false, size: Some(LARGE_SIZE) };
                let large = (self == Self::Full && program.takes_a_size).then_some(large);
                add(flags, false, seeded(last_seed).chain(large).collect());
            }
            if self == Self::Full {
                add(&["-O2", "-g"], true, seeded(1).collect());
                // Without LTO an NVPTX image holds no IR for the simulator.
                add(&["-O0", "-g"], false, Vec::new());
                add(&["-O3"], false, Vec::new());
            }
        }
        if self == Self::Quick { vec![builds.swap_remove(index % builds.len())] } else { builds }
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.arch.name)?;
        for flag in self.flags {
            f.write_str(flag)?;
        }
        f.write_str(if self.checks_assumptions { "-debug" } else { "" })?;
        f.write_str(if self.runs.is_empty() { "-link-only" } else { "" })
    }
}
