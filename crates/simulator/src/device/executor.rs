//! What the device asks of whatever executes instructions.

use super::{
    launch::Launch,
    status::{Place, Status},
    turn::Turn,
};
use crate::{fault::Outcome, lanes::Mask};

/// The code of one module, in a form that can run.
pub trait Executor {
    /// A warp of these lanes, ready to run the first instruction of the launch's kernel.
    fn start_warp(&self, launch: &Launch, lanes: Mask) -> Box<dyn WarpState>;
}

/// A warp's registers, and where its lanes are in the code.
pub trait WarpState {
    /// Runs until no lane can, or [`Turn::issue`] refuses. It may stop sooner to let others run.
    /// A fault goes through [`Turn::locate`].
    fn run(&mut self, turn: Turn) -> Outcome<Status>;

    /// Lets the lanes go on that wait at a team barrier, and returns them.
    fn leave_barrier(&mut self) -> Mask;

    /// The lanes that have not exited are each in one place. The first place would run next.
    fn place(&self, index: usize) -> Option<Place<'_>>;
}

impl dyn WarpState {
    pub fn places(&self) -> impl Iterator<Item = Place<'_>> + Clone {
        (0..).map_while(|index| self.place(index))
    }
}
