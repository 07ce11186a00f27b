//! Finds out that the device's state repeats.
//!
//! When no thread has changed memory for a while, a watch begins, in which each warp hashes its
//! state at its loops' latches. A warp that sees a state again is stuck until memory changes.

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

impl Watch {
    pub fn join(&mut self, period: Period) {
        if self.period != period.start {
            *self = Self { period: period.start, ..Self::default() };
        }
    }

    /// The lanes that have come back to a state, if the warp has run in this period.
    pub fn stuck_lanes(&self, period: Period) -> Option<Mask> {
        (self.period == period.start).then_some(self.stuck)
    }

    /// Whether some lanes are stuck, going by the warp's state now.
    #[cold]
    pub fn repeats<I: Iterator<Item = u64>>(
        &mut self,
        period: Period,
        mask: Mask,
        state: impl FnOnce() -> I,
    ) -> bool {
        if mask & !self.stuck == 0 {
            return true;
        } else if self.states.len() >= period.samples {
            return false;
        }
        let state = state().fold(0, |hash: u64, word| {
            (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        let repeats = self.states.contains(&state);
        if repeats {
            self.stuck |= mask;
            // The next lanes to run get as many samples.
            self.states.clear();
        } else {
            self.states.push(state);
        }
        repeats
    }
}
