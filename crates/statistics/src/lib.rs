//! What a simulated run executed and moved: the stored form of `--stats-json`. The simulator
//! fills it in, and `report` shows and compares it.

/// Defines structures of counts that can be added up.
macro_rules! sums {
    ($($(#[$outer:meta])* struct $name:ident { $($(#[$note:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$outer])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub struct $name { $($(#[$note])* pub $field: $type,)* }

        impl std::ops::AddAssign for $name {
            fn add_assign(&mut self, other: Self) {
                $(self.$field += other.$field;)*
            }
        }
    )*};
}

mod kernel;
mod profile;
mod traffic;

use serde::{Deserialize, Serialize};

pub use crate::{
    kernel::{KernelStatistics, MachineCounts},
    profile::{Access, Action, Costs, Counts, Function, Line, Memory, Profile, Shape},
    traffic::{Direction, Traffic, Transfer},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statistics {
    pub version: u32,
    pub architecture: String,
    /// 0 in a file that has no profile.
    #[serde(default)]
    pub warp_size: u32,
    /// With a profile only.
    #[serde(flatten)]
    pub traffic: Option<Traffic>,
    /// In order of name.
    pub kernels: Vec<KernelStatistics>,
}

impl Statistics {
    pub const VERSION: u32 = 1;
}
