//! Which kernels share a program, and how it is built and run.

use std::{fmt, ops::Range, str::FromStr};

use fastrand::Rng;
use targets::Arch;

use crate::{
    Kernel, Language,
    generate::{one_of, weighted},
    tree::Statement,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Build {
    pub link: Link,
    pub arch: Arch,
    pub level: Level,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Stock,
    Cc,
}

/// An optimization level, with or without debug information: `O2` or `O2g`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    pub optimization: u8,
    pub has_debug_info: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    pub seed: u64,
    pub checks_races: bool,
    pub is_machine_code: bool,
}

/// What batches choose from. No list is empty.
pub struct Choices {
    pub language: Language,
    pub links: Vec<Link>,
    pub architectures: Vec<Arch>,
    pub levels: Vec<Level>,
    /// The kernels in a batch, if that is not to vary.
    pub batch_size: Option<u64>,
    /// The runs of each program. The first one checks for races.
    pub schedules: usize,
}

/// Kernels that are built together, with a build for each link.
#[derive(Debug, PartialEq)]
pub struct Batch {
    pub seeds: Range<u64>,
    pub builds: Vec<Build>,
    pub schedules: Vec<Schedule>,
}

/// Weights and sizes. Large batches cost least for each kernel, but a kernel that is nearly alone
/// is optimized further, because the runtime's functions have few callers.
const SIZES: &[(u32, u64)] = &[(1, 1), (1, 3), (1, 10), (5, 24)];

impl Batch {
    /// A range that no earlier run is likely to have used.
    pub fn fresh_seeds(count: u32) -> Range<u64> {
        let first = fastrand::u64(1_000_000..1_000_000_000_000);
        first..first + u64::from(count)
    }

    pub fn kernels(&self, language: Language) -> Vec<Kernel> {
        self.seeds.clone().map(|seed| Kernel::generate(language, seed)).collect()
    }

    /// Where a build's machine code can run, the first schedule is repeated on that, last. So a
    /// failure there is one that the IR does not have.
    pub fn schedules_for(&self, build: Build) -> Vec<Schedule> {
        let first = self.schedules.first().filter(|_| simulator::runs_machine_code(build.arch));
        let again = first.map(|first| Schedule { is_machine_code: true, ..*first });
        self.schedules.iter().copied().chain(again).collect()
    }

    /// The same seeds and choices always give the same batches.
    pub fn all(seeds: Range<u64>, choices: &Choices) -> impl Iterator<Item = Self> {
        let mut next = seeds.start;
        std::iter::from_fn(move || {
            // Not the stream of the first kernel, or some kernels would never meet some builds.
            let rng = &mut Rng::with_seed(!next);
            let size = choices.batch_size.unwrap_or(weighted(rng, SIZES));
            let seeds = next..next.saturating_add(size).min(seeds.end);
            next = seeds.end;
            let schedule = |index| Schedule {
                seed: rng.u64(..1000),
                checks_races: index == 0,
                is_machine_code: false,
            };
            let schedules = (0..choices.schedules).map(schedule).collect();
            let build = |&link| Build {
                link,
                arch: one_of(rng, &choices.architectures),
                level: one_of(rng, &choices.levels),
            };
            (!seeds.is_empty()).then(|| Self {
                seeds,
                builds: choices.links.iter().map(build).collect(),
                schedules,
            })
        })
    }
}

/// Parts a batch's kernels into programs. Tasks and nested regions keep team state from folding, and
/// OpenMPOpt's time then grows steeply with the rest of the image, so they get small programs.
pub fn programs(kernels: Vec<Kernel>) -> Vec<Vec<Kernel>> {
    let keeps_state =
        |it: &Kernel| it.nests_regions() || it.root.all().into_iter().any(Statement::starts_task);
    let (costly, rest): (Vec<_>, Vec<_>) = kernels.into_iter().partition(keeps_state);
    [rest].into_iter().chain(costly.chunks(3).map(Vec::from)).filter(|it| !it.is_empty()).collect()
}

impl Level {
    pub fn flags(self) -> Vec<String> {
        let debug = self.has_debug_info.then(|| "-g".to_owned());
        [format!("-O{}", self.optimization)].into_iter().chain(debug).collect()
    }
}

impl FromStr for Level {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_bytes() {
            [b'o', digit @ b'0'..=b'3', rest @ ..] if matches!(rest, b"" | b"g") => {
                Ok(Self { optimization: digit - b'0', has_debug_info: !rest.is_empty() })
            }
            _ => Err("a level is O0, O1, O2 or O3, followed by g for debug information"),
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "O{}{}", self.optimization, if self.has_debug_info { "g" } else { "" })
    }
}

impl FromStr for Link {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_named = |link: &Self| link.to_string().eq_ignore_ascii_case(text);
        [Self::Stock, Self::Cc].into_iter().find(is_named).ok_or("a link is stock or cc")
    }
}

impl fmt::Display for Link {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if *self == Self::Stock { "stock" } else { "cc" })
    }
}

impl fmt::Display for Build {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{}-{}", self.link, self.arch.name, self.level)
    }
}
