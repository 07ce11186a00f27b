//! The caller's place among those that share a loop.

use super::partition::Worker;
use crate::{arch, team::Team};

/// The caller's team as one of the league that shares a `distribute` loop.
pub fn this_team() -> Worker {
    Worker { number: arch::block_id(), count: arch::grid_size() }
}

pub fn this_thread(team: Team) -> Worker {
    Worker { number: team.thread_number(), count: team.size() }
}
