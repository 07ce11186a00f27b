//! How far a run has come.

use std::sync::{Arc, Mutex};

/// Its clones all show the same run. The simulator updates it every few thousand instructions.
#[derive(Clone, Debug, Default)]
pub struct Meter(Arc<Mutex<Activity>>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Activity {
    /// The symbol of the oldest kernel that is under way, or none while the device is idle.
    pub kernel: Option<Arc<str>>,
    /// How many of that launch's teams have ended, and how many it has.
    pub ended_teams: u64,
    pub teams: u64,
    /// Since the start of the run.
    pub launches: u64,
    pub warp_instructions: u64,
}

impl Meter {
    pub fn read(&self) -> Activity {
        self.0.lock().expect("an update does not panic").clone()
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut Activity)) {
        change(&mut self.0.lock().expect("an update does not panic"));
    }
}
