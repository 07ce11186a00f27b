//! Which warp runs next, and for how long.

use std::collections::VecDeque;

/// A warp, by its team's slot and its index there.
pub type WarpId = (usize, usize);

/// Without a seed: the instructions in a turn, and the teams of a launch that run at once.
const TURN: u64 = 256;
const RESIDENCY: u64 = 8;

pub struct Schedule {
    ready: VecDeque<WarpId>,
    random: Option<fastrand::Rng>,
    /// Decides which warps are slow.
    salt: u64,
}

impl Schedule {
    pub fn new(seed: Option<u64>) -> Self {
        Self { ready: VecDeque::new(), random: seed.map(fastrand::Rng::with_seed), salt: 0 }
    }

    pub fn add(&mut self, warp: WarpId) {
        self.ready.push_back(warp);
    }

    /// How many teams of a new launch run at once.
    pub fn plan_launch(&mut self) -> u64 {
        let Some(random) = &mut self.random else { return RESIDENCY };
        self.salt = random.u64(..);
        random.u64(2..=2 * RESIDENCY)
    }

    /// A warp and the length of its turn.
    pub fn next(&mut self) -> Option<(WarpId, u64)> {
        let Some(random) = self.random.as_mut().filter(|_| !self.ready.is_empty()) else {
            return Some((self.ready.pop_front()?, TURN));
        };
        let warp @ (team, index) = self.ready.swap_remove_back(random.usize(..self.ready.len()))?;
        // Turns span three orders of magnitude, and one warp in four stays slow: races need both
        // a switch between two instructions and a warp that lags far behind.
        let is_slow = fastrand::Rng::with_seed(self.salt ^ (team << 8 | index) as u64).u8(..4) == 0;
        let longest = 1 << random.u32(..if is_slow { 6 } else { 11 });
        Some((warp, random.u64(1..=longest)))
    }
}
