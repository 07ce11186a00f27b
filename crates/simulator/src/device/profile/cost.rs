//! What one request of a warp costs.

use crate::lanes::{MAX_LANES, Mask, lanes, low_bits};

const SECTOR: u64 = 32;
const BANKS: u64 = 32;
const BANK_BYTES: u64 = 4;

/// Each lane's address.
pub type Places = [u64; MAX_LANES];

/// Sectors or passes, and the fewest that the same bytes could take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    pub actual: u64,
    pub ideal: u64,
}

/// For lanes that together touch one range.
pub fn sectors_of_range(start: u64, bytes: u64) -> Cost {
    Cost { actual: (start % SECTOR + bytes).div_ceil(SECTOR), ideal: bytes.div_ceil(SECTOR) }
}

pub fn sectors(places: &Places, mask: Mask, bytes: u64) -> Cost {
    let mut sorted = [0; MAX_LANES];
    let sorted = &mut sorted[..mask.count_ones() as usize];
    sorted.iter_mut().zip(lanes(mask)).for_each(|(to, lane)| *to = places[lane]);
    sorted.sort_unstable();
    let (mut count, mut used, mut end, mut next_sector) = (0, 0, 0, 0);
    for &start in &*sorted {
        let (new_start, new_end) = (start.max(end), start.saturating_add(bytes));
        let after = new_end.div_ceil(SECTOR);
        count += after - (start / SECTOR).max(next_sector);
        used += new_end - new_start;
        (end, next_sector) = (new_end, after);
    }
    Cost { actual: count, ideal: used.div_ceil(SECTOR) }
}

/// Shared memory serves as many lanes at a time as could fill its banks, and at most 32. Each such
/// group takes a pass for every different word that it wants from its busiest bank.
pub fn passes(places: &Places, mask: Mask, bytes: u64) -> Cost {
    let group = (BANKS * BANK_BYTES / bytes.max(BANK_BYTES).next_power_of_two()) as u32;
    let groups =
        (0..Mask::BITS).step_by(group as usize).map(|first| mask & low_bits(group) << first);
    let mut cost = Cost { actual: 0, ideal: 0 };
    for group in groups.filter(|&group| group != 0) {
        // An unaligned lane can reach into one more word.
        let (mut words, mut count) = ([0; 2 * BANKS as usize], 0);
        for start in lanes(group).map(|lane| places[lane]) {
            for word in start / BANK_BYTES..(start + bytes).div_ceil(BANK_BYTES) {
                words[count] = word;
                count += 1;
            }
        }
        words[..count].sort_unstable();
        let mut wanted = [0; BANKS as usize];
        words[..count]
            .chunk_by(|a, b| a == b)
            .for_each(|same| wanted[(same[0] % BANKS) as usize] += 1);
        cost.actual += wanted.into_iter().max().unwrap_or(0);
        cost.ideal += 1;
    }
    cost
}

/// The distance from one lane's address to the next, if three in four neighbours agree on it.
pub fn stride(places: &Places, mask: Mask) -> Option<i64> {
    let steps =
        || lanes(mask & mask >> 1).map(|lane| places[lane + 1].wrapping_sub(places[lane]) as i64);
    let mut vote = Vote::default();
    steps().for_each(|step| vote.cast(step, 1));
    let (agreeing, all) = (steps().filter(|&step| step == vote.leader).count(), steps().count());
    (all > 0 && 4 * agreeing >= 3 * all).then_some(vote.leader)
}

/// Boyer and Moore's way to find the value that most of a sequence has, if any does.
#[derive(Clone, Copy, Default)]
pub struct Vote<T> {
    pub leader: T,
    /// It is ahead of all others together by no more than this.
    pub lead: u64,
}

impl<T: PartialEq> Vote<T> {
    pub fn cast(&mut self, value: T, count: u64) {
        if value == self.leader {
            self.lead += count;
        } else if count > self.lead {
            *self = Self { leader: value, lead: count - self.lead };
        } else {
            self.lead -= count;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn strided(start: u64, step: u64) -> Places {
        std::array::from_fn(|lane| start + step * lane as u64)
    }

    #[test]
    fn sectors_are_those_of_the_bytes_one_by_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (mask, bytes, spread) =
                (random.u64(1..), random.u64(1..=16), 1 << random.u32(1..14));
            let places = std::array::from_fn(|_| random.u64(..spread));
            let all = BTreeSet::from_iter(
                lanes(mask).flat_map(|lane| places[lane]..places[lane] + bytes),
            );
            let actual = BTreeSet::from_iter(all.iter().map(|byte| byte / 32)).len() as u64;
            assert_eq!(
                sectors(&places, mask, bytes),
                Cost { actual, ideal: all.len().div_ceil(32) as u64 }
            );
            let start = places[0];
            assert_eq!(
                sectors(&strided(start, bytes), !0, bytes),
                sectors_of_range(start, 64 * bytes)
            );
        }
    }

    #[test]
    fn a_bank_takes_a_pass_for_each_different_word() {
        for (step, bytes, width, actual, ideal) in [
            (4, 4, 32, 1, 1),
            (0, 4, 32, 1, 1),
            (1, 1, 32, 1, 1),
            (8, 4, 32, 2, 1),
            (128, 4, 32, 32, 1),
            (132, 4, 32, 1, 1),
            (8, 4, 64, 4, 2),
            (8, 8, 32, 2, 2),
            (16, 8, 32, 4, 2),
            (16, 16, 64, 8, 8),
        ] {
            let cost = passes(&strided(0, step), low_bits(width), bytes);
            assert_eq!(cost, Cost { actual, ideal }, "{bytes} bytes every {step}");
        }
    }

    #[test]
    fn a_stride_survives_the_end_of_a_row() {
        let mut places = strided(4096, 1024);
        places[40..].copy_from_slice(&strided(4100, 1024)[..24]);
        assert_eq!(stride(&places, !0), Some(1024));
        assert_eq!(stride(&std::array::from_fn(|lane| (lane * lane) as u64), !0), None);
        assert_eq!(stride(&places, 0b101), None);
    }
}
