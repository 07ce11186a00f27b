//! What a family and an architecture can do, from `capabilities.toml`.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use crate::{Arch, Family};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Capabilities {
    pub address_spaces: AddressSpaces,
    pub scopes: Scopes,
    /// The hardware barriers that a team can tell apart.
    pub barriers: u32,
    /// The first architecture, in the family's list, whose lanes make progress on their own.
    independent_threads_from: Option<String>,
}

/// LLVM's numbers for them. A pointer in address space 0 can point anywhere.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddressSpaces {
    pub global: u32,
    pub shared: u32,
    pub constant: u32,
    pub private: u32,
}

/// LLVM's `syncscope` names.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scopes {
    pub team: String,
    pub device: String,
}

impl Family {
    pub fn capabilities(self) -> &'static Capabilities {
        #[derive(Deserialize)]
        struct File {
            #[serde(rename = "version")]
            _version: u32,
            #[serde(flatten)]
            families: BTreeMap<Family, Capabilities>,
        }
        static FILE: LazyLock<File> = LazyLock::new(|| {
            toml::from_str(include_str!("../capabilities.toml")).expect("the file is valid")
        });
        &FILE.families[&self]
    }
}

impl Arch {
    pub fn capabilities(self) -> &'static Capabilities {
        self.family.capabilities()
    }

    /// Whether the lanes of a warp share one program counter, so that none can wait for another.
    pub fn runs_in_lockstep(self) -> bool {
        !self.is_at_least(self.capabilities().independent_threads_from.as_deref())
    }

    /// Whether `first` is this architecture or precedes it in the family's list.
    fn is_at_least(self, first: Option<&str>) -> bool {
        let family = Self::all().filter(|arch| arch.family == self.family);
        family.skip_while(|arch| Some(arch.name) != first).any(|arch| arch == self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_are_independent_only_from_volta_on() {
        let in_lockstep = |name| Arch::parse(name).unwrap().runs_in_lockstep();
        assert_eq!(["gfx90a", "gfx1201", "sm_62"].map(in_lockstep), [true; 3]);
        assert_eq!(["sm_70", "sm_120"].map(in_lockstep), [false; 2]);
    }
}
