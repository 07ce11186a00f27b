//! What the program's copies moved. Those that libomptarget makes for itself are left out.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traffic {
    pub bytes_to_device: u64,
    pub bytes_from_device: u64,
    /// In order of direction, variable and place.
    pub transfers: Vec<Transfer>,
}

/// All the copies of one variable that one directive made in one direction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transfer {
    pub direction: Direction,
    /// As the clause spells it. The compiler records that, and the place, only with `-g`.
    pub variable: Option<String>,
    /// The directive's `FILE:LINE`.
    pub place: Option<String>,
    pub copies: u64,
    pub bytes: u64,
    /// The copies of what the other side had had already.
    pub unchanged_copies: u64,
    pub unchanged_bytes: u64,
    /// Those among them that had fewer than [`Self::MANY_BYTES`] each.
    #[serde(default)]
    pub small_unchanged_copies: u64,
    #[serde(default)]
    pub small_unchanged_bytes: u64,
}

impl Transfer {
    /// A smaller copy is of a few scalars, or of a descriptor that flang sends whatever the clause.
    pub const MANY_BYTES: u64 = 256;

    /// The unchanged copies that were not small, and their bytes.
    pub fn wasted(&self) -> (u64, u64) {
        (
            self.unchanged_copies.saturating_sub(self.small_unchanged_copies),
            self.unchanged_bytes.saturating_sub(self.small_unchanged_bytes),
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    ToDevice,
    FromDevice,
    /// Within one device, or from one to another.
    OnDevice,
}
