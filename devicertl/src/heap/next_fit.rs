//! Next fit: chooses where the search for a free run starts.
//!
//! Every request draws a ticket that follows the one before it, so that concurrent requests try
//! different granules and nearly always succeed at once. Tickets wrap in a window of about twice
//! the live granules, which keeps small blocks low in the heap and the rest free for large ones.

/// The smallest window, in granules.
const LEAST_WINDOW: u32 = 1 << 13;
/// From this many granules on, a block takes the lowest place that fits.
const LARGE: u32 = 1 << 11;

/// The next ticket (high half) and the live granules (low half), so that one atomic addition
/// moves both. They only steer the search: no value of theirs makes it wrong.
#[derive(Clone, Copy)]
pub struct NextFit(pub u64);

impl NextFit {
    /// What to add on a request for `count` granules.
    pub fn request(count: u32) -> u64 {
        Self::skip(count) | u64::from(count)
    }

    /// What to add when `count` granules go back, or were refused.
    pub fn give_back(count: u32) -> u64 {
        u64::from(count).wrapping_neg()
    }

    /// What to add so that later requests skip `distance` granules that proved taken.
    pub fn skip(distance: u32) -> u64 {
        u64::from(distance) << 32
    }

    /// Where a request for `count` granules starts to search, below 2^30.
    pub fn hint(self, count: u32) -> u32 {
        let (ticket, live) = ((self.0 >> 32) as u32, self.0 as u32);
        let window = live.clamp(LEAST_WINDOW / 2, 1 << 28);
        let window_mask = u32::MAX >> (window.leading_zeros() - 1);
        if count < LARGE { ticket & window_mask } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn successive_requests_do_not_overlap_while_the_heap_grows() {
        let (mut next_fit, mut end) = (NextFit(0), 0);
        for count in (1..LARGE).step_by(7) {
            assert_eq!(next_fit.hint(count), end);
            next_fit.0 += NextFit::request(count);
            end += count;
        }
    }

    #[test]
    fn short_lived_blocks_stay_low_in_the_heap() {
        let mut next_fit = NextFit(u64::MAX << 40);
        for _ in 0..100_000 {
            assert!(next_fit.hint(129) < 2 * LEAST_WINDOW);
            next_fit.0 = next_fit.0.wrapping_add(NextFit::request(129));
            next_fit.0 = next_fit.0.wrapping_add(NextFit::give_back(129));
        }
        assert_eq!(next_fit.0 as u32, 0);
    }
}
