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
    let mut touched = Units::default();
    for start in lanes(mask).map(|lane| places[lane]) {
        let bits = low_bits(bytes as u32) << (start % SECTOR);
        touched.add(start / SECTOR, bits as u32);
        if bits >> SECTOR != 0 {
            touched.add(start / SECTOR + 1, (bits >> SECTOR) as u32);
        }
    }
    let used = touched.parts[..touched.count]
        .chunks(2)
        .map(|two| (u64::from(two[0]) << 32 | u64::from(*two.get(1).unwrap_or(&0))).count_ones());
    Cost { actual: touched.count as u64, ideal: u64::from(used.sum::<u32>()).div_ceil(SECTOR) }
}

/// The different sectors or words of one request. Sorting them would take several times as long.
struct Units {
    /// A hash table of places in the lists, counted from 1.
    slots: [u8; 512],
    numbers: [u64; 2 * MAX_LANES],
    /// A bit for each byte that is wanted.
    parts: [u32; 2 * MAX_LANES],
    count: usize,
}

impl Default for Units {
    fn default() -> Self {
        Self { slots: [0; _], numbers: [0; _], parts: [0; _], count: 0 }
    }
}

impl Units {
    /// Returns whether it is new.
    #[inline]
    fn add(&mut self, number: u64, parts: u32) -> bool {
        let mut slot = (number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55) as usize;
        while let Some(at) = usize::from(self.slots[slot]).checked_sub(1) {
            if self.numbers[at] == number {
                self.parts[at] |= parts;
                return false;
            }
            slot = (slot + 1) % self.slots.len();
        }
        (self.numbers[self.count], self.parts[self.count]) = (number, parts);
        self.count += 1;
        self.slots[slot] = self.count as u8;
        true
    }
}

/// Shared memory serves as many lanes at a time as could fill its banks, and at most 32. Each such
/// group takes a pass for every different word that it wants from its busiest bank.
pub fn passes(places: &Places, mask: Mask, bytes: u64) -> Cost {
    let group = (BANKS * BANK_BYTES / bytes.max(BANK_BYTES).next_power_of_two()) as u32;
    let groups =
        (0..Mask::BITS).step_by(group as usize).map(|first| mask & low_bits(group) << first);
    let mut cost = Cost { actual: 0, ideal: 0 };
    for group in groups.filter(|&group| group != 0) {
        let (mut words, mut wanted) = (Units::default(), [0u8; BANKS as usize]);
        for start in lanes(group).map(|lane| places[lane]) {
            for word in start / BANK_BYTES..(start + bytes).div_ceil(BANK_BYTES) {
                wanted[(word % BANKS) as usize] += u8::from(words.add(word, 0));
            }
        }
        cost.actual += u64::from(wanted.into_iter().max().unwrap_or(0));
        cost.ideal += 1;
    }
    cost
}

/// The distance from one lane's address to the next, if three in four neighbours agree on it.
pub fn stride(places: &Places, mask: Mask) -> Option<i64> {
    let pairs = Some(mask & mask >> 1).filter(|&pairs| pairs != 0)?;
    let step = |lane: usize| places[lane + 1].wrapping_sub(places[lane]) as i64;
    let allowed = pairs.count_ones() as usize / 4;
    let is_agreed =
        |&stride: &i64| lanes(pairs).filter(|&lane| step(lane) != stride).nth(allowed).is_none();
    // A row may end at either of these, but hardly at both.
    [pairs.trailing_zeros(), pairs.ilog2()]
        .into_iter()
        .map(|lane| step(lane as usize))
        .find(is_agreed)
}

/// Boyer and Moore's way to find the stride that most requests have, if any does.
#[derive(Clone, Copy, Default)]
pub struct Vote {
    leader: Option<i64>,
    lead: u64,
    voters: u64,
}

impl Vote {
    pub fn cast(&mut self, stride: Option<i64>) {
        self.voters += 1;
        if self.lead == 0 {
            self.leader = stride;
        }
        self.lead = if stride == self.leader { self.lead + 1 } else { self.lead - 1 };
    }

    pub fn winner(self) -> Option<i64> {
        self.leader.filter(|_| 2 * self.lead >= self.voters)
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
