//! One GPU architecture.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Family, UnknownName};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Arch {
    pub family: Family,
    /// As LLVM spells it: `gfx90a`, `sm_90`.
    pub name: &'static str,
    pub wave_size: u32,
}

impl Arch {
    pub fn all() -> impl Iterator<Item = Self> {
        Family::ALL.into_iter().flat_map(|family| {
            family.description().architectures.iter().flat_map(move |group| {
                group.names.iter().map(move |name| Self {
                    family,
                    name,
                    wave_size: group.wave_size,
                })
            })
        })
    }

    /// Takes a name or an alias, in any letter case.
    pub fn parse(name: &str) -> Result<Self, UnknownName> {
        let spelling = name.trim().to_ascii_lowercase();
        let alias =
            Family::ALL.iter().find_map(|family| family.description().aliases.get(&spelling));
        Self::all().find(|arch| arch.name == alias.unwrap_or(&spelling)).ok_or_else(|| {
            let help = match crate::nearest(name, Self::all().map(|arch| arch.name)) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => "AMD's are named like `gfx90a`, and NVIDIA's like `sm_90`".to_owned(),
            };
            UnknownName { kind: "architecture", name: name.to_owned(), help }
        })
    }
}

impl FromStr for Arch {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        Self::parse(name)
    }
}

/// Takes the family's name or its triple, in any letter case.
impl FromStr for Family {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        let spelling = name.trim().to_ascii_lowercase();
        let named = Self::ALL.into_iter().find(|family| family.name() == spelling);
        named.or_else(|| Self::of_triple(&spelling)).ok_or_else(|| {
            let help = match (Arch::parse(name), crate::nearest(name, Self::ALL.map(Self::name))) {
                (Ok(arch), _) => {
                    format!("use `{}`, whose one build serves {arch}", arch.family)
                }
                (_, Some(nearest)) => format!("did you mean `{nearest}`?"),
                _ => "the targets are `amdgpu` and `nvptx`".to_owned(),
            };
            UnknownName { kind: "target", name: name.to_owned(), help }
        })
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}

impl Serialize for Arch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Arch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
