//! An architecture with the modes that its code is built for: `gfx90a:xnack+`.

use std::{fmt, str::FromStr};

use crate::{Arch, UnknownName};

/// Whether each of an architecture's [modes](Arch::modes) is on, off, or left open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Modes {
    on: u8,
    off: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TargetId {
    pub arch: Arch,
    pub modes: Modes,
}

impl TargetId {
    /// Takes what `--offload-arch` does, in any letter case.
    pub fn parse(text: &str) -> Result<Self, UnknownName> {
        let mut parts = text.split(':');
        let arch = Arch::parse(parts.next().unwrap_or_default())?;
        let mut modes = Modes::default();
        for part in parts {
            let wrong = |help| UnknownName { kind: "target", name: text.to_owned(), help };
            let part = part.trim().to_ascii_lowercase();
            let name = part.strip_suffix(['+', '-']).unwrap_or(&part);
            let Some(index) = arch.modes().position(|mode| mode == name) else {
                let known = Vec::from_iter(arch.modes().map(|mode| format!("`{mode}`")));
                return Err(wrong(match known.is_empty() {
                    true => format!("{arch} has no modes, so write it alone"),
                    false => format!("{arch} has only {}", known.join(" and ")),
                }));
            };
            if name == part {
                return Err(wrong(format!("write `{name}+` or `{name}-`")));
            } else if (modes.on | modes.off) >> index & 1 != 0 {
                return Err(wrong(format!("it has `{name}` twice")));
            }
            *(if part.ends_with('+') { &mut modes.on } else { &mut modes.off }) |= 1 << index;
        }
        Ok(Self { arch, modes })
    }

    /// The modes that it names, and whether each is on.
    pub fn settings(self) -> impl Iterator<Item = (&'static str, bool)> {
        let Modes { on, off } = self.modes;
        let named = self.arch.modes().zip(0..).filter(move |(_, bit)| (on | off) >> bit & 1 != 0);
        named.map(move |(mode, bit)| (mode, on >> bit & 1 != 0))
    }

    /// The same as LLVM's target features: `+xnack`.
    pub fn features(self) -> Vec<String> {
        self.settings().map(|(mode, is_on)| format!("{}{mode}", sign(is_on))).collect()
    }

    /// Each way to set the modes that it leaves open, the one with all off first.
    pub fn completions(self) -> impl Iterator<Item = Self> {
        let (all, given) = ((1u8 << self.arch.modes().count()) - 1, self.modes);
        let fitting = (0..=all).filter(move |on| on & given.on == given.on && on & given.off == 0);
        fitting.map(move |on| Self { modes: Modes { on, off: all & !on }, ..self })
    }

    /// Whether one GPU can suit both.
    pub fn agrees_with(self, other: Self) -> bool {
        let (own, its) = (self.modes, other.modes);
        self.arch == other.arch && own.on & its.off == 0 && own.off & its.on == 0
    }
}

fn sign(is_on: bool) -> char {
    if is_on { '+' } else { '-' }
}

impl From<Arch> for TargetId {
    fn from(arch: Arch) -> Self {
        Self { arch, modes: Modes::default() }
    }
}

impl FromStr for TargetId {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        Self::parse(text)
    }
}

impl fmt::Display for TargetId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.arch)?;
        self.settings().try_for_each(|(mode, is_on)| write!(formatter, ":{mode}{}", sign(is_on)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(text: &str) -> TargetId {
        text.parse().unwrap()
    }

    #[test]
    fn modes_are_put_in_order_and_open_ones_can_be_either() {
        let both = id(" GFX90A:Xnack+:sramecc- ");
        assert_eq!(both.to_string(), "gfx90a:sramecc-:xnack+");
        assert_eq!(both.features(), ["-sramecc", "+xnack"]);
        let all = |text| Vec::from_iter(id(text).completions().map(|it| it.to_string()));
        assert_eq!(all("gfx90a:xnack+"), ["gfx90a:sramecc-:xnack+", "gfx90a:sramecc+:xnack+"]);
        assert_eq!(all("sm_90"), ["sm_90"]);
        assert!(both.agrees_with(id("gfx90a")) && !both.agrees_with(id("gfx90a:xnack-")));
    }

    #[test]
    fn a_wrong_mode_says_what_is_right() {
        for (text, help) in [
            ("gfx90a:xnack", "write `xnack+` or `xnack-`"),
            ("gfx90a:xnak+", "gfx90a has only `sramecc` and `xnack`"),
            ("gfx900:", "gfx900 has only `xnack`"),
            ("gfx90a:xnack+:xnack-", "it has `xnack` twice"),
            ("gfx1100:xnack+", "gfx1100 has no modes, so write it alone"),
        ] {
            let error = TargetId::parse(text).unwrap_err().to_string();
            assert_eq!(error, format!("unknown target `{text}`; {help}"));
        }
    }
}
