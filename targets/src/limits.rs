//! Why an architecture does not simply work, from `limits.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::Arch;

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    /// The reason why no program can be linked for it.
    Refused(String),
    /// What it takes besides the usual tools.
    Needs(String),
}

impl Arch {
    pub fn limit(self) -> Option<&'static Limit> {
        #[derive(Deserialize)]
        struct File {
            limit: Vec<Group>,
        }
        #[derive(Deserialize)]
        struct Group {
            architectures: Vec<Arch>,
            #[serde(flatten)]
            limit: Limit,
        }
        static FILE: LazyLock<File> = LazyLock::new(|| {
            toml::from_str(include_str!("../limits.toml")).expect("limits.toml is valid")
        });
        FILE.limit.iter().find(|group| group.architectures.contains(&self)).map(|it| &it.limit)
    }
}
