//! What went wrong on the device, and where.

use std::fmt;

use crate::lanes::{Mask, low_bits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Deadlock,
    Livelock,
    Budget,
    Trap,
    FalseAssumption,
    Unreachable,
    AlignedBarrier,
    InvalidBarrier,
    GlobalOutOfBounds,
    SharedOutOfBounds,
    PrivateOutOfBounds,
    UseAfterFree,
    InvalidFree,
    ConstantWritten,
    InvalidCall,
    StackOverflow,
    InvalidLaunch,
    DataRace,
    UnsetMemory,
    StaleCopy,
    MissingWait,
    Unsupported,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Deadlock => "deadlock",
            Self::Livelock => "livelock",
            Self::Budget => "instruction budget spent",
            Self::Trap => "trap",
            Self::FalseAssumption => "false assumption",
            Self::Unreachable => "unreachable code reached",
            Self::AlignedBarrier => "aligned barrier not reached by all threads",
            Self::InvalidBarrier => "invalid barrier",
            Self::GlobalOutOfBounds => "out-of-bounds global access",
            Self::SharedOutOfBounds => "out-of-bounds shared access",
            Self::PrivateOutOfBounds => "out-of-bounds private access",
            Self::UseAfterFree => "use after free",
            Self::InvalidFree => "invalid free",
            Self::ConstantWritten => "write to a constant",
            Self::InvalidCall => "invalid call",
            Self::StackOverflow => "stack overflow",
            Self::InvalidLaunch => "invalid launch",
            Self::DataRace => "data race",
            Self::UnsetMemory => "use of unset device memory",
            Self::StaleCopy => "stale device copy",
            Self::MissingWait => "missing wait",
            Self::Unsupported => "unsupported instruction",
        })
    }
}

pub type Outcome<T = ()> = Result<T, Box<Fault>>;

/// A fault that stopped the program. Its `Display` is the report for the user.
#[derive(Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub detail: String,
    /// The threads involved. There are none if the host was at fault.
    pub sites: Vec<Site>,
    /// The likely cure.
    pub help: Option<String>,
}

/// Some lanes of one warp, and where they are in the code.
#[derive(Debug)]
pub struct Site {
    pub kernel: String,
    pub team: u64,
    pub warp: usize,
    pub lanes: Mask,
    /// What they are doing there, if the fault does not say.
    pub activity: String,
    /// Functions and source lines, innermost first.
    pub trace: Vec<String>,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, detail: impl Into<String>) -> Box<Self> {
        Box::new(Self { kind, detail: detail.into(), sites: Vec::new(), help: None })
    }

    pub(crate) fn with_help(mut self: Box<Self>, help: Option<String>) -> Box<Self> {
        self.help = help;
        self
    }
}

const MAX_SITES: usize = 8;
const MAX_TRACE: usize = 16;

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.kind, self.detail)?;
        for site in self.sites.iter().take(MAX_SITES) {
            let Site { kernel, team, warp, lanes, activity, trace } = site;
            write!(formatter, "\n  kernel {kernel}, team {team}, warp {warp}, {}", Lanes(*lanes))?;
            if !activity.is_empty() {
                write!(formatter, ": {activity}")?;
            }
            for line in trace.iter().take(MAX_TRACE) {
                write!(formatter, "\n    {line}")?;
            }
        }
        if self.sites.len() > MAX_SITES {
            write!(formatter, "\n  and {} more", self.sites.len() - MAX_SITES)?;
        }
        if let Some(help) = &self.help {
            write!(formatter, "\n  help: {help}")?;
        }
        let mut lines = self.sites.iter().flat_map(|site| &site.trace).peekable();
        if lines.peek().is_some() && lines.all(|line| line.starts_with("in ")) {
            write!(
                formatter,
                "\n  compile with -g to see source lines and the names of variables"
            )?;
        }
        Ok(())
    }
}

impl std::error::Error for Fault {}

/// A mask as a list of ranges: `lanes 0-3, 7`.
struct Lanes(Mask);

impl fmt::Display for Lanes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut rest = self.0;
        let mut separator = if rest.is_power_of_two() { "lane " } else { "lanes " };
        while rest != 0 {
            let first = rest.trailing_zeros();
            let end = first + (rest >> first).trailing_ones();
            write!(formatter, "{separator}{first}")?;
            if end > first + 1 {
                write!(formatter, "-{}", end - 1)?;
            }
            rest &= !low_bits(end);
            separator = ", ";
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Lanes;

    #[test]
    fn lanes_are_listed_as_ranges() {
        assert_eq!(Lanes(1 << 63).to_string(), "lane 63");
        assert_eq!(Lanes(u64::MAX).to_string(), "lanes 0-63");
        assert_eq!(Lanes(0b1000_1111).to_string(), "lanes 0-3, 7");
    }
}
