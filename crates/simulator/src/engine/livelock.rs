//! Finds out that the device's state repeats.
//!
//! When no thread has changed memory for a while, a watch begins, in which each warp hashes its
//! state at its loops' latches. A warp that sees a state again is stuck until memory changes.

use super::{turn::Turn, warp::Warp};
use crate::lanes::Mask;

/// The instructions without a change before the first watch. Later ones come ever more rarely.
const FIRST_PATIENCE: u64 = 1 << 18;

/// One period of watching.
#[derive(Clone, Copy)]
pub struct Period {
    /// When it began, which tells it from the others.
    start: u64,
    /// How many different states each warp may note.
    samples: usize,
}

/// Decides when to watch.
#[derive(Default)]
pub struct Timer {
    changes: u64,
    quiet_since: u64,
    periods: u32,
}

impl Timer {
    pub fn update(&mut self, period: &mut Option<Period>, changes: u64, clock: u64) {
        if changes != self.changes {
            (self.changes, self.quiet_since, self.periods, *period) = (changes, clock, 0, None);
        } else if clock - self.quiet_since > FIRST_PATIENCE << (2 * self.periods) {
            *period = Some(Period { start: clock, samples: 4 << (2 * self.periods.min(4)) });
            self.periods += 1;
        }
    }
}

/// What one warp has seen in a period.
#[derive(Default)]
pub struct Watch {
    period: u64,
    states: Vec<u64>,
    stuck: Mask,
}

impl Warp {
    pub fn join_watch(&mut self, period: Period) {
        if self.watch.period != period.start {
            self.watch = Watch { period: period.start, ..Watch::default() };
        }
    }

    /// Whether it has gone round in circles, or waited, for the whole period.
    pub fn is_stuck(&self, period: Period, lockstep: bool) -> bool {
        if self.watch.period != period.start || self.live == 0 {
            return !self.can_run(lockstep);
        }
        let mut ready = self.groups.iter().filter(|group| group.is_ready());
        self.watch.stuck != 0
            && (lockstep || ready.all(|group| group.mask & !self.watch.stuck == 0))
    }
}

impl Turn<'_> {
    pub fn repeats_itself(&mut self) -> bool {
        if self.group.mask & !self.warp.watch.stuck == 0 {
            return true;
        } else if self
            .device
            .watch
            .is_none_or(|period| self.warp.watch.states.len() >= period.samples)
        {
            return false;
        }
        let groups = self.warp.groups.iter().chain([&self.group]);
        let places = groups.flat_map(|group| group.path().map(u64::from).chain([group.mask]));
        let registers =
            &self.registers[..self.group.frame.end_row as usize * self.device.warp_size];
        let values = registers.iter().map(|value| value.get());
        let state = (places.chain(values).chain(self.warp.private.words().iter().copied()))
            .fold(0, |hash: u64, word| {
                (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            });
        let watch = &mut self.warp.watch;
        let repeats = watch.states.contains(&state);
        if repeats {
            watch.stuck |= self.group.mask;
            // The next group to run gets as many samples.
            watch.states.clear();
        } else {
            watch.states.push(state);
        }
        repeats
    }
}
