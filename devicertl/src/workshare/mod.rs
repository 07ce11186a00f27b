//! Worksharing loops and `distribute`.

pub mod callback_loop;
pub mod counter;
pub mod dispatch;
pub mod doacross;
pub mod partition;
pub mod static_loop;

use crate::{arch, team::Team};
use partition::Worker;

/// The caller's team as one of the league that shares a `distribute` loop.
pub fn this_team() -> Worker {
    Worker { number: arch::block_id(), count: arch::grid_size() }
}

pub fn this_thread(team: Team) -> Worker {
    Worker { number: team.thread_number(), count: team.size() }
}
