//! One build of a program, and how it is run.

use std::fmt;

use targets::Arch;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    /// clang's own link, with the runtime's config file.
    Stock,
    Cc,
}

pub struct Build {
    pub arch: Arch,
    pub way: Way,
    pub flags: &'static [&'static str],
    /// Whether it links the `--debug` runtime.
    pub checks_assumptions: bool,
    pub has_ir: bool,
    /// Empty if it is only linked.
    pub runs: Vec<Run>,
}

#[derive(Debug)]
pub struct Run {
    pub seed: u32,
    pub checks_races: bool,
    pub is_machine_code: bool,
    pub size: Option<u32>,
}

/// Such as `gfx90a-O3-stock` or `sm_90-O2-g-cc-debug`.
impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.arch.name, self.flags.concat())?;
        f.write_str(if self.way == Way::Cc { "-cc" } else { "-stock" })?;
        f.write_str(if self.checks_assumptions { "-debug" } else { "" })?;
        f.write_str(if self.has_ir { "" } else { "-no-ir" })
    }
}
